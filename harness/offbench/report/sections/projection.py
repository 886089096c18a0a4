"""The projection to many GPUs as a table and a verdict, for `scaling` and the report."""

import math

from offbench.analysis.cases import where
from offbench.analysis.projection import model
from offbench.analysis.projection.ranks import sharing
from offbench.analysis.sizes import size_label
from offbench.findings import Figure
from offbench.findings.projection import NEARLY, Inputs, link_needed
from offbench.report.content import Table
from offbench.words import joined, number, percent

SIDE = 32768  # in f64, the three matrices take 24 GiB, which one large GPU holds
SEVERAL = 4  # the small GPUs that the verdict sets against a large one
UNITS = {"gflops": "GFLOP/s", "latency": "us", "bandwidth": "GB/s", "memory": "GB/s"}


def _source(figure: Figure | None) -> str:
    if not figure:
        return "given"
    row = figure.row
    case = joined(row.benchmark, row.variant, row.type, size_label(row.size))
    return joined(case, where(figure.place), row.param("transport"), sharing([row]), by=", ")


def sources(inputs: Inputs) -> list[str]:
    """Each input with where it came from, and why any is missing."""
    said = [
        f"{name.replace('gflops', 'kernel')} {number(value)} {unit} "
        f"({_source(inputs.sources.get(name))})"
        for name, unit in UNITS.items()
        if (value := inputs.values.get(name))
    ]
    if inputs.no_link and (lacks := " or ".join(inputs.link_lacks)):
        said.append(f"no {lacks}: {inputs.no_link}, so their messages crossed no link")
    return said


def speeds_table(shape: model.Shape, real_type: str, machine: model.Machine) -> Table:
    header = ("GPUs", "Grid", "TFLOP/s", "Strong", "Weak", "Small GPUs")
    rows = [
        [
            f"{p.gpus:,}",
            "{}x{}".format(*p.grid),
            number(p.flops / 1e12),
            *(f"{share:.1%}" for share in (p.strong, p.weak, p.as_parts)),
        ]
        for p in (model.project(shape, real_type, gpus, machine) for gpus in model.GPU_COUNTS)
    ]
    caption = (
        "Strong and weak are shares of perfect scaling; in weak scaling each GPU has the whole "
        "size. For “Small GPUs”, the measured GPU is divided into that many equal ones, with a "
        "link each: the column is their speed together, as a share of the undivided GPU's."
    )
    return Table("", header, rows, caption, numeric=header)


def links_table(shape: model.Shape, real_type: str, machine: model.Machine) -> Table:
    """The link that each number of GPUs would need, for a machine whose own is not known."""
    header = ("GPUs", "Grid", "Link, GB/s")
    needs = {gpus: link_needed(shape, real_type, gpus, machine) for gpus in model.GPU_COUNTS[1:]}
    rows = [
        [
            f"{gpus:,}",
            "{}x{}".format(*model.grid_for(shape, gpus)),
            number(needed) if math.isfinite(needed) else "none is enough",
        ]
        for gpus, needed in needs.items()
    ]
    caption = (
        "The measured GPU is divided into that many equal ones. With a link of that speed each, "
        f"they reach {NEARLY:.0%} of its speed together. --latency and --bandwidth project a link "
        "of yours."
    )
    return Table("", header, rows, caption, numeric=header)


def verdict(shape: model.Shape, real_type: str, inputs: Inputs) -> str:
    """One large GPU or several small ones? Empty without a kernel's speed."""
    if not (machine := inputs.machine()):
        return ""
    if (kernel := inputs.sources.get("gflops")) and kernel.place.kind != "gpu":
        return "None for GPUs, since the kernel's speed is a CPU's. Give --gflops, or a GPU's run."
    small = f"{SEVERAL} GPUs of a quarter the size"
    needed = link_needed(shape, real_type, SEVERAL, machine)
    share = model.project(shape, real_type, SEVERAL, machine).as_parts
    if "bandwidth" in inputs.values:
        reach = f"over this link, {small} reach {percent(share)} of its speed"
        if share >= NEARLY:
            return f"One large GPU is faster, but several come close: {reach}."
        remedy = f", and would need {number(needed)} GB/s for {NEARLY:.0%}"
        return f"One large GPU: {reach}{remedy * math.isfinite(needed)}."
    if math.isinf(needed):
        return f"One large GPU: over no link do {small} reach {NEARLY:.0%} of its speed."
    return (
        f"It depends on the link: {small} reach {NEARLY:.0%} of a large one's speed at "
        f"{number(needed)} GB/s and {percent(share)} at best, but no link was measured."
    )
