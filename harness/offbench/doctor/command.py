"""`offbench doctor`: every built config on this node, or the user's own program."""

import argparse
import json
import math
import re
from pathlib import Path

from offbench import arguments
from offbench.doctor.diagnosis import Diagnosis
from offbench.errors import DeviceUnavailableError, UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="an executable or shared library, which is read and not run "
        "(default: probe this node with every built config)",
    )
    parser.add_argument(
        "--arch", type=_sm, help="judge FILE for a node with this GPU, such as sm_90"
    )
    parser.add_argument(
        "--config", action="append", default=[], help="probe with only this config; repeatable"
    )
    parser.add_argument(
        "--time-limit",
        type=arguments.number(lambda value: 0 < value < math.inf, "a positive number of seconds"),
        metavar="S",
        help="how long to wait for the driver",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def _sm(text: str) -> int:
    match = re.fullmatch(r"sm_([3-9]\d|[12]\d\d)[af]?", text, re.ASCII)
    if not match:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not one NVIDIA architecture, such as sm_90. On the GPU node, "
            "`nvidia-smi --query-gpu=compute_cap --format=csv` prints 9.0 for that"
        )
    return int(match[1])


def main(args: argparse.Namespace) -> int:
    limit = ["--time-limit", str(args.time_limit)] if args.time_limit else []
    diagnosis = _of_configs(args, limit) if args.file is None else _of_file(args, limit)
    return 0 if diagnosis.outcome.verdict == "ok" else DeviceUnavailableError.exit_code


def _of_file(args: argparse.Namespace, limit: list[str]) -> Diagnosis:
    from offbench.doctor import application, node, regions
    from offbench.output.text import terminal

    if args.config:
        raise UsageError("--config picks offbench's own builds, so it does not go with FILE")
    target = args.arch or (lambda libcuda: node.survey(libcuda, *limit))
    diagnosis = application.diagnose(Path(args.file), target)
    if args.json:
        print(json.dumps(diagnosis.as_json(), indent=2))
    else:
        kernels = terminal(colour=False).render(regions.document(diagnosis.regions or []))
        print(diagnosis.as_text("".join(kernels)), end="")
    return diagnosis


def _of_configs(args: argparse.Namespace, limit: list[str]) -> Diagnosis:
    """Returns the diagnosis that speaks for the node: of a config that works, if there is one."""
    from offbench.doctor import node

    if args.arch:
        raise UsageError("--arch needs a FILE, as in `offbench doctor ./app --arch sm_90`")
    found: dict[str, Diagnosis] = {}
    # One at a time, because a GPU in exclusive mode takes only one process.
    for build in node.doctors(args.config):
        found[build.config] = node.diagnose(build, *limit)
        if not args.json:
            print(found[build.config].as_text(), flush=True)
    best = found[min(found, key=lambda c: (found[c].outcome.verdict != "ok", "nvptx" not in c))]
    if args.json:
        configs = {config: diagnosis.as_json() for config, diagnosis in found.items()}
        print(json.dumps(best.as_json() | {"configs": configs}, indent=2))
    else:
        width = max(map(len, found))
        print("Summary")
        for config, diagnosis in found.items():
            print(f"  {config:<{width}}  {diagnosis.outcome.verdict}")
    return best
