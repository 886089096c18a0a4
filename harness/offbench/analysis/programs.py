"""What the programs said of themselves, as run.json keeps it, and what holds where it does not."""

import contextlib
import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

DEVICE_TIME = "device_us"  # the metric that the driver adds to a benchmark's own

_RATE = re.compile(r".*(/s|/sec|flops|bps|lups|hz)")
_COST = re.compile(r"([nuµm]?s|b|bytes|[kmg]i?b|cycles|m?j)(/[^/]+)?")
_TIME = re.compile(r"([nuµm]?s)(/[^/]+)?")


@functools.cache
def _by_unit(unit: str) -> bool | None:
    return True if _RATE.fullmatch(unit) else False if _COST.fullmatch(unit) else None


def is_rate(unit: str) -> bool:
    return bool(_by_unit(unit.lower()))


def time_unit(unit: str) -> str:
    """`us` for `us` or `µs/cell`, and nothing for what is no time."""
    match = None if is_rate(unit) else _TIME.fullmatch(unit.lower())
    return match[1].replace("µ", "u") if match else ""


def is_rate_or_time(unit: str) -> bool:
    return is_rate(unit) or bool(time_unit(unit))


@dataclass(frozen=True)
class Declared:
    """One program's variants and metrics, each in its own order."""

    variants: Sequence[str] = ()
    references: Mapping[str, str] = field(default_factory=dict)  # each one's label, by variant
    better: Mapping[str, str] = field(default_factory=dict)  # `higher` or `lower`, by metric

    def higher_is_better(self, metric: str, unit: str) -> bool | None:
        """As declared. Else True for a rate, False for a cost, and None for any other unit."""
        return {"higher": True, "lower": False}.get(
            self.better.get(metric, ""), _by_unit(unit.lower())
        )


# Results of 0.1.0 have no `reference` column, and their run.json describes no program.
_AS_IN_0_1_0 = {
    "matmul": Declared(
        variants=(
            *("host-serial", "host-naive", "host-tuned", "openblas", "target-only", "teams-only"),
            *("naive", "collapse", "loop", "nested", "simd", "shared", "blocked", "tuned"),
        ),
        references={"openblas": "OpenBLAS", "cublas": "cuBLAS"},
    ),
    "stream": Declared(references={"device-copy": "the driver"}),
    "transfer": Declared(references={f"driver-{m}": "the driver" for m in ("pageable", "pinned")}),
    "overhead": Declared(references={"driver-launch": "the driver"}),
}


def declared_in(description: Mapping[str, Any]) -> dict[str, Declared]:
    """By benchmark. What can't be made out costs only the order and the directions."""
    found = dict(_AS_IN_0_1_0)
    programs = description.get("programs")
    for name, said in programs.items() if isinstance(programs, dict) else ():
        with contextlib.suppress(AttributeError, KeyError, TypeError):
            found[said.get("name", name)] = Declared(
                [str(variant["name"]) for variant in said["variants"]],
                {v["name"]: str(v["label"]) for v in said["variants"] if v.get("label")},
                {metric["name"]: str(metric["better"]) for metric in said["metrics"]},
            )
    return found
