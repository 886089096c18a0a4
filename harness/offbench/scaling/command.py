"""`offbench scaling`."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from offbench.analysis.projection import model
from offbench.analysis.sizes import dimensions, size_label
from offbench.errors import UsageError
from offbench.findings import figures
from offbench.findings.projection import AS_IN_MPI_MATMUL, Input, Inputs, inputs_of
from offbench.report.content import Block, Items, Paragraph
from offbench.report.sections import projection

FIGURES = {
    "gflops": "one GPU's kernel speed, in GFLOP/s",
    "latency": "a link's latency, in microseconds",
    "bandwidth": "a link's bandwidth, in GB/s",
    "memory": "a GPU's memory bandwidth, in GB/s",
}


def _positive(text: str) -> float:
    try:
        if 1e-9 <= float(text) <= 1e12:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1e-9 to 1e12")


def _shape(text: str) -> model.Shape:
    shape = dimensions(text)
    if not shape or 0 in shape:
        raise argparse.ArgumentTypeError(f"{text!r} is not N or MxNxK, in whole numbers from 1")
    return shape


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", type=Path, metavar="RUN", help="run folders or CSVs")
    parser.add_argument(
        "--size",
        type=_shape,
        default=str(projection.SIDE),
        help="N or MxNxK (default: %(default)s)",
    )
    parser.add_argument("--type", choices=list(model.ELEMENT_BYTES), default="f64")
    parser.add_argument(
        "--variant",
        metavar="NAME",
        help="mpi-exchange's variant (default: pinned, as in mpi-matmul, else staged)",
    )
    for name, meaning in FIGURES.items():
        parser.add_argument(
            f"--{name}", type=_positive, metavar="X", help=f"{meaning}, in place of the run's"
        )


def _inputs(args: argparse.Namespace) -> Inputs:
    from offbench.analysis.runs import read

    found = figures([row for run in args.runs for row in read(run).rows])
    measured = inputs_of(found, args.type, [args.variant] if args.variant else AS_IN_MPI_MATMUL)
    given = {name: getattr(args, name) for name in FIGURES}
    inputs = replace(measured, is_of_a_cpu=measured.is_of_a_cpu and not args.gflops)
    replaced: dict[str, Any] = {k: Input(v) for k, v in given.items() if v}
    return replace(inputs, **replaced)


def _refusal(inputs: Inputs, args: argparse.Namespace) -> UsageError:
    variant = args.variant or " or ".join(AS_IN_MPI_MATMUL)
    rows = {
        "gflops": f"matmul in {args.type}",
        "latency": f"mpi-exchange's {variant} pair",
        "bandwidth": f"mpi-exchange's {variant} pair",
    }
    needed = ["gflops"] if inputs.no_link else rows
    missing = [name for name in needed if not getattr(inputs, name)]
    return UsageError(
        f"the model needs ok rows of {' and '.join(dict.fromkeys(rows[name] for name in missing))}"
        f", and found none. Name a run that has them, or give --{', --'.join(missing)}."
    )


def main(args: argparse.Namespace) -> int:
    from offbench.output.text import terminal

    inputs = _inputs(args)
    machine = inputs.machine()
    if not machine or not (inputs.no_link or (inputs.latency and inputs.bandwidth)):
        raise _refusal(inputs, args)
    size = size_label("x".join(map(str, args.size)))
    title = f"PROJECTION, not a measurement: SUMMA at {size} in {args.type}, from"
    table = projection.speeds_table if inputs.bandwidth else projection.links_table
    document: list[Block] = [
        Items(title, [("-", source) for source in projection.sources(inputs)]),
        table(args.size, args.type, machine),
        Paragraph(f"Verdict: {projection.verdict(args.size, args.type, inputs)}"),
    ]
    print("".join(terminal().render(document)).rstrip())
    return 0
