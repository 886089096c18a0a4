"""What the harness asks the programs: all that it knows of one comes from the program itself."""

import contextlib
import csv
import functools
import io
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from offbench.analysis.programs import DEVICE_TIME
from offbench.results.row import Row
from offbench.run.process import Process

EXIT_USAGE = 2
DESCRIBE_SECONDS = 20  # whatever hung a case may hang the question about it too
# LLVM's runtime takes a second to open each GPU before main, whether or not it will use one.
WITHOUT_GPUS = {"CUDA_VISIBLE_DEVICES": ""}
# Inside a step of srun, a whole application would take itself for one of that step's ranks.
ALONE = {"OFFBENCH_ALONE": "1"}
_WITHOUT_DEVICES = WITHOUT_GPUS | ALONE | {"OMP_TARGET_OFFLOAD": "DISABLED"}
# Runtimes and launchers may print lines of their own around it.
_OBJECT = re.compile(r"^\{$.*?^\}$", re.MULTILINE | re.DOTALL)
_KEY_COLUMNS = ("benchmark", "variant", "type", "size", "params", "device")


class QueryError(Exception):
    """A program failed to answer a question about itself."""


@dataclass(frozen=True)
class OpenMPDevice:
    """`number` is what `--device` takes."""

    number: str
    kind: str
    name: str = ""
    uuid: str = ""


@dataclass(frozen=True)
class DescribedCase:
    """`key` is what its rows share. `units` has each of their metrics, if all are known."""

    key: Row
    given_size: str
    units: dict[str, str]


@dataclass(frozen=True)
class Description:
    """The answer to `--describe`, which is empty where the program gave none."""

    record: dict[str, Any] = field(default_factory=dict)  # all but the cases
    variants: dict[str, bool] = field(default_factory=dict)  # whether each is for the host only
    flags: list[str] = field(default_factory=list)
    cases: list[DescribedCase] = field(default_factory=list)
    refusal: str = ""  # why it does not take the arguments


def _description(record: dict[str, Any]) -> Description:
    variants = {variant["name"]: variant for variant in record["variants"]}
    units = {metric["name"]: metric["unit"] for metric in record["metrics"]}
    # With a metric that is no variant's, a case writes rows that only running it can name.
    # The time on the device is no such metric: where it is taken, it only adds to the case's own.
    named = {name for variant in variants.values() for name in variant["metrics"]}
    complete = set(units) - {DEVICE_TIME} == named - {DEVICE_TIME}
    cases = []
    for case in record.pop("cases"):
        variant = variants[case["variant"]]
        key = Row(**{c: case[c] for c in _KEY_COLUMNS}, reference=variant["label"], status="")
        own = {name: units[name] for name in variant["metrics"] if complete}
        cases.append(DescribedCase(key, case["given_size"], own))
    on_host = {name: variant["on_host"] for name, variant in variants.items()}
    return Description(record, on_host, [flag["name"] for flag in record["flags"]], cases)


@functools.cache
def describe(*command: str, env: tuple[tuple[str, str], ...] | None = None) -> Description:
    """What the command would measure. It sees no device, unless it has an `env` of its own."""
    added = _WITHOUT_DEVICES if env is None else ALONE | dict(env)
    query = Process([*command, "--describe"], added, DESCRIBE_SECONDS)
    if (found := _OBJECT.search(query.output())) and query.code == 0:
        with contextlib.suppress(ValueError, LookupError, TypeError):
            return _description(json.loads(found[0]))
    return Description(refusal=query.cause if query.code == EXIT_USAGE else "")


def ask(program: Path, *flags: str, env: dict[str, str] = _WITHOUT_DEVICES) -> str:
    query = Process([str(program), *flags], env)
    text = query.output()
    if query.code != 0:
        raise QueryError(f"{program.name} {flags[0]} failed: {query.ending}")
    return text


def devices(program: Path) -> list[OpenMPDevice]:
    """The devices that the program's runtime sees, and the host last."""
    text = ask(program, "--list-devices", "--csv", "-", env={})
    try:
        return [
            OpenMPDevice(row["device"], row["device_kind"], row["device_name"], row["device_uuid"])
            for row in csv.DictReader(io.StringIO(text[text.index("device,") :], newline=""))
        ]
    except (KeyError, ValueError, csv.Error):
        raise QueryError(f"{program.name} --list-devices printed {text[:200]!r}") from None
