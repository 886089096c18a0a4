"""What the page says, in what order, and that users' text stays text."""

import re
import sys
import xml.etree.ElementTree as ElementTree

import matplotlib
import pytest
from report.wording import carries
from report_page import Page, page_of
from report_rows import EMULATED, HOST, HOSTILE, full_run, hostile_run, row, write_run
from support import ROOT

from offbench.output.charts.panels import EMULATED_BANNER
from offbench.report import sections
from offbench.report.command import write_report


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    description = {"driver": "580.1", "gpus": [{"uuid": "GPU-1"}], "env": {"OMP_PLACES": "cores"}}
    description["built"] = {"clang-nvptx": {"programs": ["only-for-resume"]}}
    return page_of(tmp_path_factory.mktemp("full"), full_run(), description)


def test_findings_come_first_and_the_machine_last(full):
    assert list(full.text) == [
        "",
        "findings",
        "questions",
        "section-1",
        "section-2",
        "statuses",
        "values",
        "machine",
    ]
    parts = ("matmul ladder", "Speed against size", "Compiler beside compiler", "not square")
    positions = [full.text["section-1"].index(part) for part in parts]
    assert positions == sorted(positions)


@pytest.mark.parametrize(
    "words",
    [
        ["node1", "GPU 0 (Example GPU 80GB HBM3)", "clang-nvptx", "gcc-nvptx"],
        ["Matrix multiplication", "8192", "“tuned”", "44,945", "f32", "90%", "26,980"],
        ["f32", "beats the CPU", "2048", "1024"],
        ["2 cases failed", "1 crashed", "1", "time", "1", "skipped"],
        ["matmul crashed", "openacc f32 n = 1024", "gcc-nvptx", "device 0", "killed by SIGSEGV"],
    ],
)
def test_the_opening_says(full, words):
    assert carries(full.text["findings"], *words)


def test_a_gpu_run_carries_no_warning_and_no_hatching(full):
    assert not any("emulated" in text for part, text in full.text.items() if part)
    assert "No result" not in full.text["findings"]
    assert not any("<pattern" in svg or EMULATED_BANNER in svg for _, svg in full.images())


def test_the_grid_counts_cases_and_links_each_reason(full):
    assert "nested ok ×2 ok ×2timeout ×1 [3]" in full.text["statuses"]
    assert "skipped this compiler has no OpenACC" in full.text["statuses"]
    targets = {attrs["id"] for _, attrs in full.elements if "id" in attrs}
    links = {attrs["href"][1:] for tag, attrs in full.elements if tag == "a"}
    assert "reason-1-3" in links
    assert links <= targets


def test_a_program_with_no_section_is_in_the_grid_and_the_values(full):
    assert "novel: all ok" in full.text["statuses"]
    assert "ping f32, 8 12.5 us" in full.text["values"]


def test_the_machine_shows_builds_and_run_json(full):
    for fact in ("clang 19 -O3 -fopenmp", "driver 580.1", "uuid GPU-1", "OMP_PLACES cores"):
        assert fact in full.text["machine"]
    assert "only-for-resume" not in full.text["machine"]


def test_an_emulated_device_is_marked_everywhere(tmp_path):
    page = page_of(
        tmp_path, [*(row(n=n, on=EMULATED) for n in (64, 256, 1024)), row("host-tuned", on=HOST)]
    )
    assert page.text["findings"].startswith("No result")
    assert "beats the CPU" not in page.text["findings"]
    assert "100 GFLOP/s (emulated)" in page.text["values"]
    assert "emulated 0" in page.text["statuses"]
    ladder, lines = page.images()
    assert "<pattern" in ladder[1]
    assert all(EMULATED_BANNER in text for text in (*ladder, *lines))


def test_findings_stand_under_their_own_node(tmp_path):
    page = page_of(tmp_path, [row(value=10.0), row(value=30.0, hostname="node2")])
    assert re.search(
        "nvptx on node1. .* 10.0 GFLOP.*nvptx on node2. .* 30.0", page.text["findings"]
    )


def test_all_devices_together_are_not_one_more_gpu(tmp_path):
    split = row("multi-device", 190.0, device="all", params="devices=2")
    page = page_of(tmp_path, [row(), split])
    assert "GPU 0 (Example" in page.text["findings"]
    assert "all GPUs" not in page.text["findings"]
    assert carries(page.text["section-1"], "all GPUs", "“multi-device”", "2 devices", "190")
    assert "GPU all" not in " ".join(page.text.values())
    assert not any("multi-device" in description for description, _ in page.images())


def test_a_fallback_is_not_shown_as_a_gpu(tmp_path):
    page = page_of(tmp_path, [row(value=None, status="fallback", note="ran on the host")])
    assert "No case" in page.text["findings"]
    assert "ran on the host" in page.text["findings"]
    assert carries(page.text.pop("questions"), "1 case", "offbench doctor")
    assert "GPU 0" not in " ".join(page.text.values())
    assert page.images() == []


@pytest.mark.parametrize("description", [{"finished": None}, {"finished": "2030-01-01"}, None])
def test_only_a_run_that_was_cut_short_says_so(tmp_path, description):
    page = page_of(tmp_path, [row(benchmark="novel")], description)
    assert ("--resume" in page.text["findings"]) == (description == {"finished": None})


def test_a_case_that_was_ever_wrong_shows_no_value(tmp_path):
    rows = [row(value=777.0), row(value=None, status="wrong", launch=2), row("loop", 5.0)]
    page = page_of(tmp_path, rows)
    assert "“loop”" in page.text["findings"]
    assert "777" not in " ".join([*page.text.values(), *(alt for alt, _ in page.images())])


def test_several_runs_of_one_config_are_set_side_by_side(tmp_path):
    runs = [write_run(tmp_path / name, [row(value=v)]) for name, v in (("old", 10), ("new", 30))]
    write_report([*runs, runs[0] / "results.csv"], tmp_path / "both.html")
    page = Page(tmp_path / "both.html")
    expected = "clang-nvptx [old] tuned: 10.0 GFLOP/s; clang-nvptx [new] tuned: 30.0 GFLOP/s"
    assert page.images()[-1][0].endswith(expected)


def test_hostile_text_stays_text_even_where_matplotlibrc_asks_for_tex(tmp_path, capsys):
    with matplotlib.rc_context({"text.usetex": True}):
        page = page_of(tmp_path, *hostile_run())
    assert capsys.readouterr().err == ""
    assert all(HOSTILE in page.text[part] for part in ("findings", "statuses", "values", "machine"))
    assert "script" not in {tag for tag, _ in page.elements}
    assert not any("onerror" in attrs for _, attrs in page.elements)
    assert len(page.images()) >= 4
    for _, svg in page.images():
        tags = {element.tag.partition("}")[2] for element in ElementTree.fromstring(svg).iter()}
        assert not tags & {"script", "img", "image", "title"}


@pytest.mark.parametrize("text", ["{", "[1]", "[" * 100_000], ids=["cut", "list", "deep"])
def test_a_damaged_run_json_costs_only_the_description(tmp_path, text):
    run = write_run(tmp_path, [row(benchmark="novel")])
    (run / "run.json").write_text(text)
    write_report([run], run / "report.html")
    assert str(run / "run.json") in Page(run / "report.html").text["machine"]


@pytest.fixture
def ping_module(tmp_path, monkeypatch):
    monkeypatch.setattr(sections, "__path__", [*sections.__path__, str(tmp_path)])
    yield tmp_path / "ping.py"
    del sys.modules[f"{sections.__name__}.ping"]


def test_the_manuals_example_section_is_found_and_drawn(tmp_path, ping_module):
    manual = (ROOT / "docs/report.md").read_text(encoding="utf-8")
    ping_module.write_text(re.search("```python\n(.*?)```", manual, re.DOTALL)[1])
    page = page_of(tmp_path, [row("echo", 12.5, benchmark="ping", unit="us")])
    assert "echo takes 12.5 us." in page.text["findings"]
    assert page.images()[0][0].endswith("echo: 12.5 us")


def test_a_section_that_fails_is_reported_and_the_page_survives(tmp_path, ping_module, capsys):
    ping_module.write_text("BENCHMARKS = ('ping',)\ndef section(rows): return rows[99]")
    page = page_of(tmp_path, [row("echo", 12.5, benchmark="ping", unit="us")])
    assert carries(page.text["findings"], "ping", "IndexError")
    assert carries(capsys.readouterr().err, "ping", "IndexError")
    assert "12.5 us" in page.text["values"]


@pytest.mark.parametrize("display", ["", ", display=Display.FOLDED"])
def test_a_section_is_shown_in_full_unless_it_gives_way(tmp_path, ping_module, display):
    ping_module.write_text(
        "from offbench.findings import figures\n"
        "from offbench.report.content import Bars, Chart, Display, Finding, Section\n"
        "BENCHMARKS = ('ping',)\n"
        "def section(rows):\n"
        "    said = [Finding(f.place, f'Heard {f.row.config}.') for f in figures(rows)]\n"
        "    chart = Chart('ping', 'Ping', [Bars(figures=figures(rows)[:1])])\n"
        f"    return Section('Ping', said, [chart], headlines=said{display})\n"
    )
    page = page_of(tmp_path, [row(benchmark="ping", config=f"c{n}") for n in range(7)])
    shown = page.text["findings"].count("Heard"), len(page.images())
    assert shown == ((5, 0) if display else (7, 1))
