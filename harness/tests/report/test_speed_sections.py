"""The report's sections for stream, transfer and overhead. All values here are made up."""

import dataclasses

import pytest
from report.wording import carries
from report_page import page_of
from report_rows import EMULATED, HOSTILE, ladder, row

from offbench.report.document.chapters import chapters_of
from offbench.report.sections import matmul, overhead, stream, transfer


def said(module, rows):
    return [finding.text for finding in module.section(rows).findings]


def stream_rows(size=1 << 27, scale=1.0, **columns):
    speeds = {"triad": 1800, "triad-tuned": 2970, "dot": 1200, "dot-tuned": 2700}
    columns |= {"benchmark": "stream", "type": "f64", "metric": "gbps", "unit": "GB/s"}
    return [
        row(variant, speed * scale, size=str(size), **columns)
        for variant, speed in (speeds | {"device-copy": 3000}).items()
    ]


def overhead_rows():
    costs = {"first-use": 4e5, "target": 18, "reduction": 45, "map-1": 30, "map-16": 210}
    columns = {"benchmark": "overhead", "type": "", "size": "", "metric": "us", "unit": "us"}
    costs |= {"driver-launch": 9, "target-polling": 12}
    return [row(name, cost, **columns) for name, cost in costs.items()]


def transfer_row(variant, size, metric, unit, value, **columns):
    columns |= {"benchmark": "transfer", "type": "", "metric": metric, "unit": unit}
    return row(variant, value, size=str(size), **columns)


def transfer_rows():
    peaks = {"update-pageable": 8, "map-pinned": 40, "update-pinned": 49, "driver-pinned": 50}
    jobs = {"job-pageable": 80, "job-pinned": 20, "pipeline-pinned": 10, "job-mixed": 300}
    rows = [transfer_row(name, 1 << 28, "job_ms", "ms", time) for name, time in jobs.items()]
    rows.append(transfer_row("job-pinned", 1 << 30, "job_ms", "ms", 81))
    rows.append(transfer_row("update-pinned", 1 << 31, "h2d_gbps", "GB/s", 49))
    for variant, peak in peaks.items():
        for way in ("h2d", "d2h"):
            for size, gbps in ((8, peak / 49e3), (1 << 20, peak / 2), (1 << 30, peak)):
                rows.append(transfer_row(variant, size, f"{way}_gbps", "GB/s", gbps))
                rows.append(transfer_row(variant, size, f"{way}_us", "us", size / gbps / 1e3))
    note = "omp_alloc accepted the request, but the driver says that the memory is pageable"
    trait = transfer_row("update-trait", 8, "h2d_us", "us", None, status="skipped", note=note)
    return [*rows, trait]


ALL = {stream: stream_rows(), overhead: overhead_rows(), transfer: transfer_rows()}


def test_stream_quotes_the_largest_arrays_at_the_usual_geometry():
    others = [*stream_rows(1000, 0.1), *stream_rows(1 << 28, 0.5, params="teams=1")]
    (text,) = said(stream, [*others, *stream_rows()])
    assert carries(text, "1 GiB", "3,000", "triad 1,800", "60%", "triad-tuned 2,970", "99%")
    assert carries(text, "dot 1,200", "40%", "dot-tuned 2,700", "90%")


def test_stream_takes_no_share_of_another_devices_copy():
    found = stream.section([*stream_rows(on=EMULATED)[:-1], *stream_rows()]).findings
    assert [(f.place.kind, "%" in f.text) for f in found] == [("gpu", True), ("emulated", False)]


def test_overhead_sets_each_cost_beside_the_drivers():
    (text,) = said(overhead, overhead_rows())
    assert carries(text, "18.0", "2.0", "12.0", "reduction", "45.0", "array", "12.0", "400 ms")


@pytest.mark.parametrize(("without", "added"), [(20, "25.0 µs"), (44, "nothing clear")])
def test_a_reduction_is_set_beside_the_same_region_without_one(without, added):
    rows = overhead_rows()
    rows.append(dataclasses.replace(rows[1], variant="parallel", value=without))
    assert carries(said(overhead, rows)[0], "reduction", added, f"{without}.0")


def test_overhead_shows_the_unbound_region_beside_the_bound_one():
    rows = [dataclasses.replace(one, cpu=3) for one in overhead_rows()]
    rows.append(dataclasses.replace(rows[1], variant="target-unbound", value=33, cpu=None))
    (text,) = said(overhead, rows)
    assert carries(text, "bound", "18.0", "free", "33.0")
    bars = overhead.section(rows).charts[0].panels[0].figures
    assert [bar.row.variant for bar in bars[:2]] == ["target", "target-unbound"]


@pytest.mark.parametrize(
    ("module", "variant", "control", "words"),
    [
        (stream, "triad", "device-copy", "triad 1,800 (25%)"),
        (stream, "triad", "another", "triad 1,800 (60%)"),
        (overhead, "target", "driver-launch", "4.0 times"),
    ],
)
def test_a_share_is_the_median_of_the_pairs_with_its_reference(module, variant, control, words):
    rows = [one for one in ALL[module] if one.variant != variant]
    (own,) = (one for one in ALL[module] if one.variant == variant)
    rows += [dataclasses.replace(own, control=control, share=s) for s in (0.2, 0.9, None, 0.25)]
    assert words in said(module, rows)[0]


@pytest.mark.parametrize("module", [*ALL, matmul])
def test_times_on_the_device_enter_no_chart_or_sentence_of_another_metric(module):
    def content(rows):
        charts = module.section(rows).charts
        panels = [panel.figures for chart in charts for panel in chart.panels if panel.figures]
        return said(module, rows), module.section(rows).top_findings, panels

    rows = ALL.get(module) or ladder()
    timed = (one for one in rows if one.value and one.device_kind == "gpu")
    traced = [dataclasses.replace(one, metric="device_us", unit="us", value=7e5) for one in timed]
    assert content(rows + traced) == content(rows)


def test_a_users_benchmark_has_its_device_time_in_charts_of_its_own():
    def charts(rows):
        (part,) = chapters_of(rows, {})
        shown = {c.name: [f.row for p in c.panels for f in p.figures] for c in part.section.charts}
        return {name: own for name, own in shown.items() if own}

    plain = row(benchmark="mine")
    traced = dataclasses.replace(plain, metric="device_us", unit="us")
    before, after = charts([plain]), charts([plain, traced])
    assert {name: after.pop(name) for name in before} == before
    assert after
    assert all("device_us" in name and own == [traced] for name, own in after.items())


@pytest.mark.parametrize(
    "words",
    [
        ["1 GiB", "pageable", "8.00 GB/s", "1 GiB", "pinned", "49.0", "98%"],
        ["256 MiB", "pipeline-pinned", "10.0", "80.0", "job-pageable", "20.0", "job-pinned"],
        ["managed", "15.0 times"],
        ["8 B", "8.00 µs"],
        ["omp_atk_pinned"],
    ],
)
def test_transfer_says_which_memory_to_choose(words):
    assert carries(" ".join(said(transfer, transfer_rows())), *words)


@pytest.mark.parametrize("module", ALL)
def test_any_one_figure_is_enough_for_a_chart(module):
    for alone in (one for one in ALL[module] if one.status == "ok"):
        charts = module.section([alone]).charts
        assert [f.row for chart in charts for p in chart.panels for f in p.figures] == [alone]


def test_the_page_draws_every_chart_whatever_the_text(tmp_path):
    rows = [one for own in ALL.values() for one in own]
    odd = [dataclasses.replace(own[0], size=HOSTILE, params=HOSTILE) for own in ALL.values()]
    page = page_of(tmp_path, rows + odd)
    assert len(page.images()) == 6
    assert "script" not in {tag for tag, _ in page.elements}
