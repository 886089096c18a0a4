"""The summary of a trace, as a document for the terminal."""

import shlex
import signal
from collections.abc import Iterator, Sequence

from offbench.report.content import Block, Heading, Items, Paragraph, Table
from offbench.trace.findings.finding import TraceFinding
from offbench.trace.kinds import OF_CHECK
from offbench.trace.records.division import PARTS, Division
from offbench.trace.records.ledger import text
from offbench.trace.records.memory import Holding
from offbench.trace.records.regions import Region
from offbench.trace.report import TraceReport
from offbench.words import bytes_text, counted, first_few, percent, seconds_text

_MOST_REGIONS, _MOST_HOLDINGS, _MOST_FINDINGS = 10, 8, 10
_REGION_COLUMNS = (
    "region",
    "construct",
    "share",
    "calls",
    "on device",
    "on host",
    "where",
    "teams×threads",
    "host time",
    "GPU time",
    "registers",
    "stack",
    "to device",
    "from device",
    "arrays",
)
_PARTS = ("peak", "context", "stacks", "mapped", "pool")


def document(report: TraceReport) -> Iterator[Block]:
    yield Heading(f"offbench trace: {shlex.join(report.words)}", 1)
    yield Paragraph(_ending(report))
    yield _time_table(report.time)
    regions = report.regions.longest_first()
    rows = [_region_row(region, report.time) for region in regions[:_MOST_REGIONS]]
    yield Table("", _REGION_COLUMNS, rows, numeric=_REGION_COLUMNS[2:-1])
    if rest := regions[_MOST_REGIONS:]:
        share = percent(report.time.share(sum(region.seconds for region in rest)))
        yield Paragraph(f"  --json also has {counted(len(rest), 'shorter region')}, with {share}.")
    holdings = sorted(report.holdings, key=lambda each: each.peak, reverse=True)
    rows = list(map(_holding_row, holdings[:_MOST_HOLDINGS]))
    yield Table("", ("memory of", "on", *_PARTS), rows, numeric=_PARTS)
    yield from _rest(holdings, _MOST_HOLDINGS, "smaller peak")
    yield Heading("Findings" if report.findings else "No findings in what could be seen")
    for finding in report.findings[:_MOST_FINDINGS]:
        said = [(f"{finding.kind}:", finding.text), ("Fix:", finding.fix)]
        if finding.kind not in ("crash", *OF_CHECK):
            said.append(("Saves:", _saving(finding, report.time)))
        yield Items("", said)
    yield from _rest(report.findings, _MOST_FINDINGS, "smaller finding")
    limits = list(report.coverage.limits)
    if unchecked := sorted(report.coverage.unchecked):
        limits.append(f"Not fully looked for: {', '.join(unchecked)}.")
    if limits:
        yield Heading("Not seen")
        yield Items("", [("-", limit) for limit in limits])


def _time_table(time: Division) -> Table:
    parts = {PARTS[name]: seconds for name, seconds in time.parts.items()}
    rows = [
        (name, seconds_text(seconds), percent(seconds / time.wall) if seconds else "0%")
        for name, seconds in (parts | {"the whole run": time.wall}).items()
    ]
    return Table("", ("time in", "time", "share"), rows, numeric=("time", "share"))


def _saving(finding: TraceFinding, time: Division) -> str:
    if (seconds := finding.saves_seconds(time)) is not None:
        share = percent(seconds / time.wall)
        return f"Up to {seconds_text(seconds)}, {share} of the run."
    return "Memory rather than time." if finding.size else "A trace can't tell how much."


def _rest(items: Sequence[object], shown: int, noun: str) -> Iterator[Block]:
    if len(items) > shown:
        yield Paragraph(f"  --json also has {counted(len(items) - shown, noun)}.")


def _ending(report: TraceReport) -> str:
    how = f"It exited with code {report.status}."
    if report.status < 0:
        how = f"It was ended by signal {-report.status} ({signal.strsignal(-report.status)})."
    ranks = len({each.head.rank for each in report.ledgers})
    count = len(report.ledgers)
    over = f"{count:,} processes" if ranks < 2 else f"{ranks:,} ranks"
    how += f" The regions' counts, bytes and times are summed over {over}." * (count > 1)
    hashing = (
        f" Hashing data added {seconds_text(report.hash_seconds)}, which is not counted below; "
        "--no-hash turns it off."
    )
    return how + hashing * (report.hash_seconds > 0)


def _size(count: int | None) -> str:
    return "" if count is None else bytes_text(count)


def _region_row(region: Region, time: Division) -> Sequence[str]:
    known, runs = region.as_json(), region.construct in ("target", "kernel")
    gpus = sorted({kernel.gpu for _, kernel in region.kernels})
    numbers = [str(number) for number in gpus or region.devices]
    return (
        region.place,
        region.construct,
        percent(time.share(region.seconds)) if region.seconds else "",
        f"{region.calls:,}" if region.calls else "",
        f"{region.on_device:,}" if runs else "",
        f"{known['on_host']:,}" if region.construct == "target" else "",
        f"{'GPU' if gpus else 'device'} {first_few(numbers, 4, ',')}" if numbers else "",
        f"{known['teams']:,}×{known['threads']:,}" if known["teams"] else "",
        "" if region.host_seconds is None else seconds_text(region.host_seconds),
        "" if region.device_seconds is None else seconds_text(region.device_seconds),
        str(known["registers"] or ""),
        _size(known["stack_bytes"]),
        _size(known["bytes_to_device"]) if region.sites else "",
        _size(known["bytes_from_device"]) if region.sites else "",
        first_few(list(region.named_arrays()), 3),
    )


def _holding_row(holding: Holding) -> Sequence[str]:
    name = text(holding.record.name) if holding.record else ""
    parts = holding.peak, holding.context, holding.stacks, holding.mapped, holding.pool
    return holding.ledger.name, holding.where + f" ({name})" * bool(name), *map(_size, parts)
