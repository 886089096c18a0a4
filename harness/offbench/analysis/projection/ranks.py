"""Whether the ranks behind an MPI program's row had a GPU each."""

from collections.abc import Iterable

from offbench.results.row import Row


def has_own_gpus(row: Row) -> bool:
    """Whether each rank had a GPU to itself. Only such rows say anything of scaling."""
    return row.device_kind == "gpu" and row.param("gpus") == str(row.ranks)


def sharing(rows: Iterable[Row]) -> str:
    """Such as `ranks share a GPU`, or nothing where no ranks of these rows share anything."""
    shared = [row for row in rows if row.ranks > 1 and not has_own_gpus(row)]
    if not shared:
        return ""
    if shared[0].device_kind != "gpu":
        return "ranks run on the CPU"
    known = any(row.param("gpus") for row in shared)
    return "ranks share a GPU" if known else "ranks' GPUs could not be told apart"
