"""Results and report sections of 0.1.0, and what the summary may import."""

import re
import sys

import pytest
import support
from report.wording import carries

from offbench.analysis import runs
from offbench.cli import main
from offbench.report import sections

REFERENCE = support.OLD_REFERENCE
SECTION = """
from offbench.findings import Figure, figures, number, select
from offbench.report.content import (
    Bars, Chart, Finding, Lines, Section, Table,
    by_place, bytes_text, counted, listed, percent, sentence, where,
)

BENCHMARKS = ("ping",)

def section(rows):
    ((place, own),) = by_place(select(figures(rows), benchmark="ping")).items()
    said = Finding(place, f"A {place.kind} answers in {number(own[0].value)} us.")
    bars = Bars(figures=own, title=where(place), label=lambda f: f.row.variant)
    return Section("Ping", [said], [Chart("ping", "Time for one ping", [bars])])
"""
PING = """schema,benchmark,variant,type,size,params,ranks,config,device,device_kind,status,metric,unit,value
1,ping,echo,,8,,1,cc,0,gpu,ok,time,us,12.5
"""  # noqa: E501


def test_stored_rows_are_given_their_references():
    assert {(r.variant, r.reference) for r in runs.read(REFERENCE).rows if r.reference} == {
        ("cublas", "cuBLAS"),
        ("openblas", "OpenBLAS"),
        ("device-copy", "the driver"),
        ("driver-pageable", "the driver"),
        ("driver-pinned", "the driver"),
        ("driver-launch", "the driver"),
    }


def test_a_programs_own_description_takes_the_place_of_that():
    tuned = {"variants": [{"name": "tuned", "label": "Ours"}], "metrics": []}
    rows = runs.read_rows(REFERENCE)
    found = runs.results_of("", rows, {"programs": {"matmul": tuned}}).rows
    labels = {(r.variant, r.reference) for r in found if r.reference and r.benchmark == "matmul"}
    assert labels == {("tuned", "Ours")}


def test_the_reference_runs_summary_needs_none_of_the_pages_libraries():
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['jinja2', 'matplotlib', 'numpy']))\n"
        "from offbench.cli import main; import offbench.run.command\n"
        "sys.exit(main(sys.argv[1:]))"
    )
    env = {"PYTHONPATH": str(support.ROOT / "harness"), "COLUMNS": "200"}
    result = support.run(sys.executable, "-c", script, "summary", "--all", REFERENCE, env=env)
    assert (result.returncode, result.stderr) == (0, "")
    text = re.sub(" +", " ", result.stdout)
    assert text.index("target-only 128") < text.index("blocked 8192") < text.index("cublas 4096")
    assert carries(text, "“tuned”: 52,790", "104% of cuBLAS")
    assert "host-tuned 4096 1,368 131% 670 131%" in text
    assert carries(text, "4,159", "triad 3,823 (92%)")
    assert carries(text, "52.8 GB/s (99%")
    assert carries(text, "60.5 µs (6.0")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (SECTION, "ping          A gpu answers in 12.5 us."),
        (SECTION.replace("own[0]", "own[9]"), "IndexError"),
        ("import a_library_that_is_absent", "“echo”: 12.5"),
    ],
    ids=["working", "failing", "unloadable"],
)
def test_a_users_section_speaks_in_the_terminal(tmp_path, monkeypatch, capsys, source, words):
    monkeypatch.setattr(sections, "__path__", [str(tmp_path)])
    (tmp_path / "ping.py").write_text(source)
    (tmp_path / "ping.csv").write_text(PING)
    code = main(["summary", str(tmp_path / "ping.csv")])
    sys.modules.pop(f"{sections.__name__}.ping", None)
    assert code == 0
    assert words in capsys.readouterr().out
