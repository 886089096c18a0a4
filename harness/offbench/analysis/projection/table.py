"""The projection as text, for the terminal and the report alike."""

import math

from offbench.analysis.projection import model
from offbench.analysis.projection.verdict import NEARLY, link_needed
from offbench.words import number

SIDE = 32768  # in f64, the three matrices take 24 GiB, which one large GPU holds
HEADER = ("GPUs", "Grid", "TFLOP/s", "Strong", "Weak", "Small GPUs")
LEGEND = (
    "Strong and weak are shares of perfect scaling; in weak scaling each GPU has the whole size. "
    "For “Small GPUs”, the measured GPU is divided into that many equal ones, with a link each: "
    "the column is their speed together, as a share of the undivided GPU's."
)
NEEDS_HEADER = ("GPUs", "Grid", "Link, GB/s")
NEEDS_LEGEND = (
    "The measured GPU is divided into that many equal ones. With a link of that speed each, they "
    f"reach {NEARLY:.0%} of its speed together. --latency and --bandwidth project a link of yours."
)


def projected_rows(shape: model.Shape, real_type: str, machine: model.Machine) -> list[list[str]]:
    projections = (model.project(shape, real_type, gpus, machine) for gpus in model.GPU_COUNTS)
    return [
        [
            f"{p.gpus:,}",
            f"{p.grid[0]}x{p.grid[1]}",
            number(p.flops / 1e12),
            *(f"{share:.1%}" for share in (p.strong, p.weak, p.as_parts)),
        ]
        for p in projections
    ]


def needed_rows(shape: model.Shape, real_type: str, machine: model.Machine) -> list[list[str]]:
    """For a machine whose link is not known."""
    needs = {gpus: link_needed(shape, real_type, gpus, machine) for gpus in model.GPU_COUNTS[1:]}
    return [
        [
            f"{gpus:,}",
            "{}x{}".format(*model.grid_for(shape, gpus)),
            number(needed) if math.isfinite(needed) else "none is enough",
        ]
        for gpus, needed in needs.items()
    ]
