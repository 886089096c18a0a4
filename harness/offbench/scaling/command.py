"""`offbench scaling`."""

import argparse
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

from offbench.analysis.projection import model, table
from offbench.analysis.projection.inputs import AS_IN_MPI_MATMUL, Input, Inputs, inputs_of
from offbench.analysis.projection.verdict import verdict
from offbench.analysis.sizes import dimensions, size_label
from offbench.errors import UsageError
from offbench.findings import figures
from offbench.words import printable

WIDEST = 200  # so that a narrow terminal cuts no figure short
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
        "--size", type=_shape, default=str(table.SIDE), help="N or MxNxK (default: %(default)s)"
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
    replaced: dict[str, Any] = {k: Input(v, "given") for k, v in given.items() if v}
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
    from rich.console import Console
    from rich.table import Column, Table

    inputs = _inputs(args)
    machine = inputs.machine()
    if not machine or not (inputs.no_link or (inputs.latency and inputs.bandwidth)):
        raise _refusal(inputs, args)
    size = size_label("x".join(map(str, args.size)))
    print(f"PROJECTION, not a measurement: SUMMA at {size} in {args.type}, from")
    for line in inputs.lines():
        print("  " + printable(line))
    header, rows, legend = (
        (table.HEADER, table.projected_rows, table.LEGEND)
        if inputs.bandwidth
        else (table.NEEDS_HEADER, table.needed_rows, table.NEEDS_LEGEND)
    )
    grid = Table(*(Column(name, justify="right") for name in header), box=None, pad_edge=False)
    for row in rows(args.size, args.type, machine):
        grid.add_row(*row)
    Console(width=WIDEST).print("", grid)
    print(f"\n{textwrap.fill(legend, 80)}")
    print(f"\nVerdict: {verdict(args.size, args.type, inputs)}")
    return 0
