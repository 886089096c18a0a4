"""`offbench scaling`."""

import argparse
from pathlib import Path

from offbench import arguments
from offbench.analysis.projection import model, slabs
from offbench.analysis.sizes import dimensions, size_label
from offbench.errors import UsageError
from offbench.findings import figures
from offbench.findings.projection import AS_IN_MPI_MATMUL, Inputs, inputs_of
from offbench.report.content import Block, Items, Paragraph
from offbench.report.sections import projection
from offbench.scaling import applications
from offbench.words import listed

FIGURES = {
    "gflops": "one GPU's kernel speed, in GFLOP/s",
    "latency": "a link's latency, in microseconds",
    "bandwidth": "a link's bandwidth, in GB/s",
    "memory": "a GPU's memory bandwidth, in GB/s",
}


_positive = arguments.number(lambda value: 1e-9 <= value <= 1e12, "a number from 1e-9 to 1e12")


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


def _refusal(missing: list[str], args: argparse.Namespace) -> UsageError:
    link = f"mpi-exchange's {args.variant or ' or '.join(AS_IN_MPI_MATMUL)} pair"
    rows = listed(f"matmul in {args.type}" if name == "gflops" else link for name in missing)
    return UsageError(
        f"the model needs ok rows of {rows}, and found none. "
        f"Name a run that has them, or give --{', --'.join(missing)}."
    )


def main(args: argparse.Namespace) -> int:
    from offbench.analysis.runs import read
    from offbench.output.text import terminal

    found = figures([row for run in args.runs for row in read(run).rows])
    measured = inputs_of(found, args.type, [args.variant] if args.variant else AS_IN_MPI_MATMUL)
    inputs = measured.given({name: value for name in FIGURES if (value := getattr(args, name))})
    # Where ranks shared a GPU, the table says what link they would need, so none has to be known.
    machine, missing = inputs.machine(), [] if inputs.no_link else inputs.link_lacks
    solves = applications.measured(found)
    document = _of_summa(args, inputs, machine) if machine and not missing else []
    if not document and (not solves or inputs.link_lacks):
        raise _refusal(inputs.link_lacks if solves else ["gflops"] * (not machine) + missing, args)
    if solves and inputs.link_lacks:
        document.append(Paragraph(f"For {listed(solves)}, give --latency and --bandwidth."))
    for name, (rate, launching) in () if inputs.link_lacks else solves.items():
        link = slabs.Link(inputs.values["latency"] / 1e6, inputs.values["bandwidth"] * 1e9)
        document += applications.document(name, rate, launching, link)
    print("".join(terminal().render(document)).rstrip())
    return 0


def _of_summa(args: argparse.Namespace, inputs: Inputs, machine: model.Machine) -> list[Block]:
    size = size_label("x".join(map(str, args.size)))
    title = f"PROJECTION, not a measurement: SUMMA at {size} in {args.type}, from"
    table = projection.speeds_table if "bandwidth" in inputs.values else projection.links_table
    return [
        Items(title, [("-", source) for source in projection.sources(inputs)]),
        table(args.size, args.type, machine),
        Paragraph(f"Verdict: {projection.verdict(args.size, args.type, inputs)}"),
    ]
