"""A trace in the Trace Event Format, which Perfetto and chrome://tracing open."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from offbench.trace.records.layout import EventKind
from offbench.trace.records.ledger import Ledger, text
from offbench.trace.report import TraceReport

_COPIES = {EventKind.COPY_IN: "copy to device", EventKind.COPY_OUT: "copy from device"}
_FIRST_GPU_TRACK = 1 << 22  # Beyond Linux's thread numbers.


def lines(report: TraceReport) -> Iterator[str]:
    """One at a time, since there may be millions."""
    origin = min((ledger.head.start for ledger in report.ledgers), default=0)
    yield '{"displayTimeUnit": "ns", "traceEvents": ['
    separator = "\n"
    for number, ledger in enumerate(report.ledgers, 1):  # Pids repeat among nodes.
        for event in _events(report, ledger, origin):
            yield separator + json.dumps(event | {"pid": number})
            separator = ",\n"
    yield "\n]}\n"


def _events(report: TraceReport, ledger: Ledger, origin: int) -> Iterator[dict[str, Any]]:
    title = f"{Path(text(ledger.head.program)).name}, {ledger.name} on {text(ledger.head.host)}"
    yield {"ph": "M", "name": "process_name", "args": {"name": title}}
    tracks: dict[str, int] = {}
    for event in ledger.events():
        known = (
            report.regions.of_kernel
            if event.kind == EventKind.GPU_KERNEL
            else report.regions.of_site
        )
        region = known.get((ledger.path, event.subject))
        name, track, details = region.place if region else "", event.lane, {}
        if event.kind != EventKind.HOST_CALL:
            work = "copies" if event.kind in _COPIES else "kernels"
            label = f"GPU {event.gpu}, stream {event.lane}, {work}"
            if label not in tracks:
                tracks[label] = _FIRST_GPU_TRACK + len(tracks)
                yield {
                    "ph": "M",
                    "name": "thread_name",
                    "tid": tracks[label],
                    "args": {"name": label},
                }
            track = tracks[label]
        if event.kind in _COPIES:
            name, details = _COPIES[event.kind], {"bytes": event.bytes, "region": name}
        start, length = (event.start - origin) / 1e3, (event.end - event.start) / 1e3
        yield {"ph": "X", "name": name, "tid": track, "ts": start, "dur": length, "args": details}
    for holding in (each for each in report.holdings if each.ledger is ledger):
        for seconds, held in holding.over_time:
            at = (ledger.head.start - origin) / 1e3 + seconds * 1e6
            yield {
                "ph": "C",
                "name": f"memory on {holding.where}",
                "ts": at,
                "args": {"bytes": held},
            }
