"""A run in each earlier format opens whole in every command.

The folders in runs/ are named for the commit whose format they have. Their rows are real, and are
never to be edited. 8bd6255 has the optional columns up to `of_peak`, and describes its programs.
"""

import json
import re
import shutil
import sys
from collections import Counter
from pathlib import Path
from statistics import median

import pytest
import support

from offbench.report import sections
from offbench.results.reader import read_rows
from offbench.words import number

HERE = Path(__file__).parent
CONFIG = "clang-emulated"
KEY = ("benchmark", "variant", "type", "size", "metric")
MACHINE = ("hostname", "driver", "cpu_threads", "environment", "configs")


@pytest.fixture(params=["7e919f0", "8bd6255"])
def run(request):
    return HERE / "runs" / request.param


def stored(run):
    return support.parse_csv((run / "results.csv").read_text())


def case_of(row):
    """The order of the params means nothing."""
    return (*map(row.get, KEY), frozenset(row["params"].split()))


def figures(run):
    """Each metric of each case, with its unit and the median of its launches."""
    launches = {}
    for row in stored(run):
        if row["status"] == "ok":
            key = (*case_of(row), row["config"], row["device"], row["unit"])
            launches.setdefault(key, []).append(float(row["value"]))
    assert launches
    return {key: median(values) for key, values in launches.items()}


def test_the_reader_gives_every_cell(run):
    for row, written in zip(read_rows(run), stored(run), strict=True):
        for name, text in written.items():
            if text and name != "schema":
                value = getattr(row, name)
                assert value == type(value)(text.removeprefix("'")), name


def test_the_summary_has_every_program_and_each_gpus_best_kernel(offbench, run):
    text = offbench("summary", "--all", run)
    assert offbench.output.err == ""
    assert all(benchmark in text for benchmark, *_ in figures(run))
    best = max(value for key, value in figures(run).items() if "gflops" in key)
    assert number(best) in text
    assert re.search(r"^matmul .*\d% *$", text, re.MULTILINE)  # its row of the scoreboard


def test_the_report_has_every_figure_and_the_machine(offbench, run):
    offbench("report", run, "-o", "page.html")
    assert "could not be drawn" not in offbench.output.err
    page = Path("page.html").read_text()
    for (*_, unit), value in figures(run).items():
        assert f">{number(value)} {unit}" in page
    assert json.loads((run / "run.json").read_text())["os"] in page


def test_compare_matches_every_case(offbench, run):
    cases = json.loads(offbench("compare", run, run, "--fail-missing", "--format", "json"))["cases"]
    assert set(map(case_of, cases)) == set(map(case_of, stored(run)))
    matched = {
        (*case_of(case), case["base_config"], case["base_device"], case["unit"]): case["base_value"]
        for case in cases
        if case["base_status"] == case["other_status"] == "ok"
    }
    assert matched == pytest.approx(figures(run))


def test_export_has_every_rate_and_time(offbench, run):
    entries = json.loads(offbench("export", run, "--format", "google-benchmark"))["benchmarks"]
    rows = [row for row in stored(run) if re.fullmatch(r"[mu]s|.*/s", row["unit"]) and row["value"]]
    exported = Counter(entry["value"] for entry in entries if entry["run_type"] == "iteration")
    assert exported == Counter(float(row["value"]) for row in rows)


def test_todays_programs_have_its_variants_and_metrics_and_add_columns_last(run):
    """So that a new run can be compared with it."""
    rows = stored(run)
    for name in {row["benchmark"] for row in rows}:
        said = json.loads(support.run(support.program(CONFIG, name), "--describe").stdout)
        own = [row for row in rows if row["benchmark"] == name]
        assert {row["variant"] for row in own} <= {variant["name"] for variant in said["variants"]}
        metrics = {(metric["name"], metric["unit"]) for metric in said["metrics"]}
        assert {(row["metric"], row["unit"]) for row in own} <= metrics
    flags = ("--variant", "host-serial", "--size", 1, "--repeat", 1)
    today = support.rows(support.program(CONFIG, "matmul"), *flags)
    assert list(today[0])[: len(rows[0])] == list(rows[0])


def test_the_manuals_section_of_8bd6255_is_drawn(offbench, tmp_path, monkeypatch):
    monkeypatch.setattr(sections, "__path__", [*sections.__path__, str(tmp_path)])
    shutil.copy(HERE / "section.py.txt", "ping.py")
    lines = (HERE / "runs/7e919f0/results.csv").read_text().splitlines()
    (row,) = (line for line in lines if line.startswith("1,overhead,target,,,,1,clang-nvptx,"))
    Path("ping.csv").write_text(f"{lines[0]}\n{row.replace('overhead', 'ping')}\n")
    try:
        offbench("report", "ping.csv")
    finally:
        sys.modules.pop(f"{sections.__name__}.ping", None)
    page = Path("ping.html").read_text()
    assert "target takes 60.5 us." in page
    assert "Time for one ping" in page


def test_an_interrupted_run_is_finished_in_its_own_format_on_its_own_machine(offbench, tmp_path):
    support.program(CONFIG, "matmul")
    run = shutil.copytree(HERE / "runs/7e919f0-resumable", tmp_path / "run")
    before, record = stored(run), json.loads((run / "run.json").read_text())
    assert len(offbench("run", "--resume", run, "--dry-run").splitlines()) == 12
    offbench("run", "--resume", run, expect=2)  # other programs measured it

    Path("suite.toml").write_text(record["suite"]["text"])
    flags = ("--suite", "suite.toml", "--config", CONFIG, "--launches", 1)
    offbench("run", "--no-build", *flags, "--output", "here")
    here = json.loads(Path("here/run.json").read_text())
    (run / "run.json").write_text(json.dumps(record | {key: here[key] for key in MACHINE}))
    lines = (run / "results.csv").read_bytes().splitlines(keepends=True)
    (run / "results.csv").write_bytes(b"".join(lines[:-1]))

    offbench("run", "--resume", run)
    *kept, last = stored(run)
    assert kept == before[:-1]
    assert list(last) == list(before[-1])
    assert all(last[name] == before[-1][name] for name in (*KEY, "params", "launch", "status"))
