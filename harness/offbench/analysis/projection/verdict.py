"""One large GPU or several small ones? The model's answer, and the link that would change it."""

import math
from dataclasses import replace

from offbench.analysis.projection import model
from offbench.analysis.projection.inputs import Inputs
from offbench.words import number, percent

SEVERAL = 4
NEARLY = 0.8  # of the large GPU's speed. Adding each panel to C keeps even a perfect link from 1.
_SLOWEST, _FASTEST = 1.0, 1e15  # bytes a second: the ends of the search
_HALVINGS = 40


def link_needed(shape: model.Shape, real_type: str, gpus: int, machine: model.Machine) -> float:
    """The GB/s from which that many small GPUs nearly match the large one, or infinity."""

    def is_enough(speed: float) -> bool:
        linked = replace(machine, link_bytes_per_second=speed)
        return model.project(shape, real_type, gpus, linked).as_parts >= NEARLY

    low, high = _SLOWEST, _FASTEST
    if not is_enough(high):
        return math.inf
    for _ in range(_HALVINGS):
        middle = math.sqrt(low * high)
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high / 1e9


def verdict(shape: model.Shape, real_type: str, inputs: Inputs) -> str:
    """Empty without a kernel's speed."""
    if not (machine := inputs.machine()):
        return ""
    if inputs.is_of_a_cpu:
        return "None for GPUs, since the kernel's speed is a CPU's. Give --gflops, or a GPU's run."
    small = f"{SEVERAL} GPUs of a quarter the size"
    needed = link_needed(shape, real_type, SEVERAL, machine)
    share = model.project(shape, real_type, SEVERAL, machine).as_parts
    if inputs.bandwidth:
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
