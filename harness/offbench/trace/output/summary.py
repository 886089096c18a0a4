"""The summary of a trace, as a document for the terminal."""

import shlex
import signal
from collections.abc import Iterator, Sequence

from offbench.report.content import Block, Heading, Items, Paragraph, Table
from offbench.trace.findings.finding import seconds_text
from offbench.trace.records.ledger import text
from offbench.trace.records.memory import Holding
from offbench.trace.records.regions import Region
from offbench.trace.report import TraceReport
from offbench.words import bytes_text, counted, first_few

_MOST_REGIONS, _MOST_HOLDINGS, _MOST_FINDINGS = 20, 8, 10
_LONGEST_PLACE = 48
_REGION_COLUMNS = (
    "region",
    "construct",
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
)
_PARTS = ("peak", "context", "stacks", "mapped", "pool")


def document(report: TraceReport) -> Iterator[Block]:
    yield Heading(f"offbench trace: {shlex.join(report.words)}", 1)
    yield Paragraph(_ending(report))
    regions = report.regions.longest_first()
    rows = list(map(_region_row, regions[:_MOST_REGIONS]))
    yield Table("", _REGION_COLUMNS, rows, numeric=_REGION_COLUMNS[2:])
    yield from _rest(regions, _MOST_REGIONS, "shorter region")
    holdings = sorted(report.holdings, key=lambda each: each.peak, reverse=True)
    rows = list(map(_holding_row, holdings[:_MOST_HOLDINGS]))
    yield Table("", ("memory of", "on", *_PARTS), rows, numeric=_PARTS)
    yield from _rest(holdings, _MOST_HOLDINGS, "smaller peak")
    yield Heading("Findings" if report.findings else "No findings in what could be seen")
    for finding in report.findings[:_MOST_FINDINGS]:
        yield Items("", [(f"{finding.kind}:", finding.text), ("Fix:", finding.fix)])
    yield from _rest(report.findings, _MOST_FINDINGS, "smaller finding")
    limits = list(report.coverage.limits)
    if unchecked := sorted(report.coverage.unchecked):
        limits.append(f"Not fully looked for: {', '.join(unchecked)}.")
    if limits:
        yield Heading("Not seen")
        yield Items("", [("-", limit) for limit in limits])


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
    how += f" Counts, bytes and times are summed over {over}." * (count > 1)
    hashing = f" Hashing data added {seconds_text(report.hash_seconds)}; --no-hash turns it off."
    return how + hashing * (report.hash_seconds > 0)


def _size(count: int | None) -> str:
    return "" if count is None else bytes_text(count)


def _region_row(region: Region) -> Sequence[str]:
    known, runs = region.as_json(), region.construct in ("target", "kernel")
    gpus = sorted({kernel.gpu for _, kernel in region.kernels})
    numbers = [str(number) for number in gpus or region.devices]
    place = region.place
    return (
        place if len(place) <= _LONGEST_PLACE else f"{place[: _LONGEST_PLACE - 3]}...",
        region.construct,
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
    )


def _holding_row(holding: Holding) -> Sequence[str]:
    name = text(holding.record.name) if holding.record else ""
    parts = holding.peak, holding.context, holding.stacks, holding.mapped, holding.pool
    return holding.ledger.name, holding.where + f" ({name})" * bool(name), *map(_size, parts)
