"""What footprint's readings say of memory that the program never asked for."""

from collections.abc import Collection, Iterator, Sequence

from offbench.findings import Figure, by_place, select
from offbench.report.content import Advice, Question, costliest
from offbench.words import joined

RUNTIMES = {"device": "OpenMP", "openacc": "OpenACC"}
_HIDE = "Show each process one GPU, with CUDA_VISIBLE_DEVICES or bind-gpu."


def _held(found: Sequence[Figure], step: str, variants: Collection[str]) -> list[Figure]:
    """On the process's own GPU, the most first."""
    on_gpus = select(found, metric="device_mib", device_kind="gpu")
    readings = (figure for figure in on_gpus if figure.row.variant in variants)
    own = (f for f in readings if f.param("own") and f.param("step") == step and f.value >= 1)
    return sorted(own, key=lambda figure: -figure.value)


def _mib(figure: Figure) -> str:
    return f"{figure.value:,.0f} MiB" + " of the card's total" * ("card's total" in figure.row.note)


def _whose(figure: Figure) -> str:
    row = figure.row
    ranks = f"one of {row.ranks} ranks" * (row.ranks > 1)
    return joined(row.config, "OpenACC" * (row.variant == "openacc"), ranks, by=", ")


def _strays(own: Sequence[Figure]) -> Iterator[Advice]:
    for needed in _held(own, "unmapped", ["device"])[:1]:
        for stray in select(own, variant="device", metric="stray_mib"):
            yield Advice(
                1 + stray.value / needed.value,
                f"Under {stray.row.config}, a process holds {stray.value:,.0f} MiB on GPUs that it "
                "never uses.",
                "Its runtime opens a context on each GPU that it sees.",
                _HIDE,
            )


def advice(found: Sequence[Figure]) -> list[Advice]:
    return costliest(each for own in by_place(found).values() for each in _strays(own))


def answers(found: Sequence[Figure]) -> dict[Question, str]:
    early, kept = (_held(found, step, RUNTIMES) for step in ("start", "unmapped"))
    said = {}
    for figure in (early or kept)[:1]:
        when = "before main starts" if early else "with no data mapped"
        context = f"The runtime opens it: up to {_mib(figure)} {when} ({_whose(figure)})."
        said[Question.UNASKED_MEMORY] = joined(context, _HIDE)
    for figure in kept[:1]:
        said[Question.FREEING] = (
            f"The runtime keeps its context and stacks: up to {_mib(figure)} in footprint with no "
            f"data mapped ({_whose(figure)})."
        )
    return said
