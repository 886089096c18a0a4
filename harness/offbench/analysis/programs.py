"""What each program declared through `--describe`, and what stands in for that in older results."""

import contextlib
import functools
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

DEVICE_TIME = "device_us"  # the metric that the driver adds to a benchmark's own
PLAIN, STANDARD, TUNED = SCORED_ROLES = ("plain", "standard", "tuned")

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
    roles: Mapping[str, str] = field(default_factory=dict)  # by variant
    libraries: Collection[str] = ()  # the references that are a vendor's code
    whole: str = (
        ""  # the variant of which the others are parts, and so no rivals, in a run of `time`
    )

    def role(self, variant: str) -> str:
        """As declared. A variant that declares none may be named for one."""
        return self.roles.get(variant) or (variant if variant in SCORED_ROLES else "")

    def higher_is_better(self, metric: str, unit: str) -> bool | None:
        """As declared. Else True for a rate, False for a cost, and None for any other unit."""
        return {"higher": True, "lower": False}.get(
            self.better.get(metric, ""), _by_unit(unit.lower())
        )


Programs = Mapping[str, Declared]  # by benchmark

_NOTHING = Declared()
_DRIVER_COPIES = ("driver-pageable", "driver-pinned")
# A lone CSV and a run of 0.1.0 describe no program, and the rows of 0.1.0 name no reference. Later
# runs may describe their variants without `role` and `library`.
_STORED = {
    "matmul": Declared(
        variants=(
            *("host-serial", "host-naive", "host-tuned", "openblas", "target-only", "teams-only"),
            *("naive", "collapse", "loop", "nested", "simd", "shared", "blocked", "tuned"),
        ),
        references={"openblas": "OpenBLAS", "cublas": "cuBLAS"},
        roles={
            "collapse": PLAIN,
            **dict.fromkeys(("target-only", "teams-only", "naive", "loop", "nested"), STANDARD),
            **dict.fromkeys(("simd", "shared", "blocked"), STANDARD),
        },
        libraries=("openblas", "cublas"),
    ),
    "stream": Declared(references={"device-copy": "the driver"}, libraries=("device-copy",)),
    "transfer": Declared(
        references=dict.fromkeys(_DRIVER_COPIES, "the driver"), libraries=_DRIVER_COPIES
    ),
    "overhead": Declared(references={"driver-launch": "the driver"}, libraries=("driver-launch",)),
    "batched": Declared(libraries=("cublas",)),
    "spmv": Declared(libraries=("cusparse",)),
    **dict.fromkeys(("histogram", "reduce", "scan"), Declared(libraries=("cub",))),
}


def declared_for(benchmark: str, programs: Programs) -> Declared:
    return programs.get(benchmark) or _STORED.get(benchmark, _NOTHING)


def _declared(said: Mapping[str, Any], stored: Declared) -> Declared:
    variants = {str(variant["name"]): variant for variant in said["variants"]}
    return Declared(
        list(variants),
        {name: str(v["label"]) for name, v in variants.items() if v.get("label")},
        {metric["name"]: str(metric["better"]) for metric in said["metrics"]},
        {name: str(v.get("role", stored.role(name))) for name, v in variants.items()},
        {name for name, v in variants.items() if v.get("library", name in stored.libraries)},
        str(said.get("whole", "")),
    )


def declared_in(description: Mapping[str, Any]) -> Programs:
    """The programs of a run.json, but for any whose description can't be made out."""
    found = {}
    programs = description.get("programs")
    for name, said in programs.items() if isinstance(programs, dict) else ():
        with contextlib.suppress(AttributeError, KeyError, TypeError):
            benchmark = said.get("name", name)
            found[benchmark] = _declared(said, declared_for(benchmark, {}))
    return found
