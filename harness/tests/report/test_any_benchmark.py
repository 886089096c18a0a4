"""A benchmark with no code in the harness, and experiments that differ in one column only."""

import io
import re

import pytest
from report.wording import carries
from report_page import Page, page_of
from report_rows import GPU, HOST, HOSTILE, full_run, row, write_run
from rich.console import Console

from offbench.analysis.runs import results_of
from offbench.analysis.sizes import magnitude
from offbench.cli import main
from offbench.report.content import Bars
from offbench.report.document.chapters import chapters_of
from offbench.summary.text import show


def blur(variant, value, size="64KiB", on=GPU, **columns):
    usual = {"benchmark": "blur", "type": "", "metric": "time", "unit": "ms"}
    return row(variant, value, on=on, size=size, **usual | columns)


def described(*variants, better="lower"):
    metrics = [{"name": "time", "better": better}]
    listed = [{"name": name, "label": ""} for name in variants]
    return {"programs": {"blur": {"name": "blur", "variants": listed, "metrics": metrics}}}


@pytest.fixture
def summary(tmp_path, capsys, monkeypatch):
    """The summary's text, with single spaces: of a lone CSV, unless there is a description."""
    monkeypatch.setenv("COLUMNS", "200")

    def printed(rows, description=None):
        run = write_run(tmp_path / "run", rows, description)
        path = run if description else (run / "results.csv").rename(tmp_path / "lone.csv")
        assert main(["summary", str(path)]) == 0
        return re.sub(" +", " ", capsys.readouterr().out)

    return printed


def test_the_table_has_every_size_in_order_and_the_reference_last(summary):
    rows = [blur("npp", 4, size, reference="NPP") for size in ("1MiB", "64KiB")]
    rows += [blur("tiled", 2, "1MiB"), blur("tiled", 1), blur("tiled", 3, config="gcc")]
    rows += [blur("plain", None, status="timeout", metric="", compiler="", device_kind="")]
    text = summary(rows)
    assert carries(text, "blur", "GPU 0", "ms", "lower", "NPP", "─")
    assert text.split("─\n")[1].splitlines()[:5] == [
        "tiled 64KiB 1.00 25% 3.00 -",
        "tiled 1MiB 2.00 50%",
        "plain 64KiB timeout",
        "npp 64KiB 4.00 100%",
        "npp 1MiB 4.00 100%",
    ]
    assert carries(text, "Findings", "1MiB", "“tiled”", "2.00", "50%", "lower")


@pytest.mark.parametrize(
    ("unit", "description", "words"),
    [
        ("cells/s", None, "“b”: 9.00 cells/s."),
        ("ns/cell", None, "“a”: 2.00 ns/cell; lower"),
        ("widgets", None, "“a” 2.00 widgets and “b” 9.00"),
        ("widgets", described(), "“a”: 2.00 widgets; lower"),
        ("ms", described(better="higher"), "“b”: 9.00 ms."),
        ("ms", {"programs": {"blur": {"variants": 3}, "x": None}}, "“a”: 2.00 ms; lower"),
    ],
)
def test_the_description_or_else_the_unit_says_which_is_best(summary, unit, description, words):
    assert words in summary([blur("a", 2, unit=unit), blur("b", 9, unit=unit)], description)


def test_each_problem_that_the_reference_solves_has_its_own_best(summary):
    rows = [blur("npp", 4, params=f"edge={edge}", reference="NPP") for edge in ("wrap", "zero")]
    rows += [blur("a", 1, params="edge=wrap"), blur("b", 2, params="edge=wrap")]
    rows += [blur("a", 8, params="edge=zero"), blur("b", 6, params="edge=zero tile=8")]
    text = summary(rows)
    assert "“a edge=wrap”: 1.00 ms" in text
    assert "“b edge=zero tile=8”: 6.00 ms" in text


def test_variants_come_in_the_programs_order(summary):
    text = summary([blur(name, 1) for name in "xab"], described("b", "a"))
    assert re.findall(r"^(\w) 64KiB", text, re.MULTILINE) == ["b", "a", "x"]


def test_a_reference_on_the_host_alone_serves_the_device_and_says_so(summary):
    speed = {"unit": "GB/s", "type": "f64", "size": "512x256"}
    rows = [blur("loop", 8, on=HOST, reference="serial", **speed), blur("tiled", 200, **speed)]
    assert carries(summary(rows), "“tiled”", "200", "25×", "serial", "CPU")


def test_a_reference_for_other_work_gives_no_share(summary):
    rows = [blur("npp", 4, reference="NPP", params="radius=9"), blur("a", 1, params="radius=1")]
    assert "“a radius=1”: 1.00 ms; lower" in summary(rows)


def test_a_failure_takes_no_other_benchmarks_compiler(summary):
    crash = blur("b", None, status="crashed", compiler="", flags="")
    text = summary([row(), blur("a", 1, compiler="gfortran 12"), crash])
    assert "b 64KiB crashed" in text
    assert "[" not in text


@pytest.mark.parametrize("name", ["matmul", "stream", "transfer", "overhead", "scratch"])
def test_a_benchmark_may_share_the_name_of_a_shipped_one(summary, name):
    text = summary([blur("a", 2, benchmark=name)])
    assert "a 64KiB 2.00\n" in text
    assert "“a”: 2.00 ms" in text


def test_a_long_label_is_wrapped_so_that_its_table_fits(summary, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    params = [f"setting{n}=on" for n in range(6)]
    text = summary([blur("a", 1, params=" ".join(params), config=c) for c in ("clang", "gcc")])
    table = text.split("─\n")[1].partition("\n\n")[0]
    assert carries(table, "64KiB 1.00 1.00", params[-1])
    assert all(each in table for each in params)
    assert text.count("─") <= 50


def test_colour_changes_no_text():
    def shown(**options):
        console = Console(file=io.StringIO(), width=80, **options)
        show(results_of("run", [*full_run(), row("own", 5, throttled="heat")], {}), console)
        return console.file.getvalue()

    coloured = shown(color_system="standard", no_color=False)
    assert "\x1b[1;31mmatmul crashed" in coloured
    assert re.sub("\x1b.*?m", "", coloured) == shown(color_system=None)


def test_text_stays_text_in_the_terminal(capsys):
    rows = [blur("[red]a\x1b[2J", 1, benchmark=HOSTILE, unit="[/b]\x1b", config="\x9b")]
    show(results_of("run", rows, {}), Console())
    text = capsys.readouterr().out
    assert "[red]a [2J" in text
    assert not set(text) & set("\x01\x1b\x9b")


def test_the_page_has_variants_sizes_and_compilers(tmp_path):
    rows = [
        blur(variant, value * scale, size, config=config, reference=label)
        for config, scale in (("clang", 1), ("gcc", 2))
        for variant, value, label in (("npp", 4, "NPP"), ("tiled", 1, ""))
        for size in ("1MiB", "256KiB", "64KiB")
    ]
    page = page_of(tmp_path, rows)
    assert carries(page.text["findings"], "clang.", "1MiB", "“tiled”", "1.00", "25%")
    variants, _, sizes, _, compilers = (re.sub(r" ms \(.*?\)", "", a) for a, _ in page.images())
    assert variants.endswith("GPU tiled: 1.00; NPP npp: 4.00")
    assert sizes.endswith("tiled 256KiB: 1.00; tiled 64KiB: 1.00")
    assert compilers.endswith("clang tiled: 1.00; gcc tiled: 2.00; clang npp: 4.00; gcc npp: 8.00")


@pytest.mark.parametrize("sizes", [("small", "large"), ("2x8", "8x2")])
def test_sizes_that_lie_on_no_axis_get_bars(sizes):
    (part,) = chapters_of([blur("a", 1, size) for size in sizes], {})
    _, sweep = part.section.charts
    (panel,) = sweep.panels
    assert isinstance(panel, Bars)
    assert tuple(map(panel.label, panel.figures)) == sizes


def test_the_magnitude_of_a_size():
    sizes = ("4096", "3x5", "2x3x4", "64KiB", "2GB", "8B", "", "big", "9" * 5000)
    assert list(map(magnitude, sizes)) == [4096, 15, 24, 65536, 2 * 10**9, 8, 0, 0, 0]


DIFFERENCES = [
    ("compiler", "clang 22", "[clang 22]"),
    ("flags", "-O0 -fopenmp", "[-O0]"),
    ("flags", "-fopenmp -O3", "[#2]"),
    ("hostname", "node2", "on node2"),
    ("device_name", "Other GPU", "(Other GPU)"),
    ("params", "isa=avx2", "tuned isa=avx2"),
    ("ranks", 2, "tuned 2 ranks"),
]


@pytest.mark.parametrize("benchmark", ["matmul", "blur"])
@pytest.mark.parametrize(("column", "other", "words"), DIFFERENCES)
def test_different_experiments_are_never_pooled(summary, benchmark, column, other, words):
    rows = [row(value=50_000, benchmark=benchmark)]
    text = summary([*rows, row(value=1000, benchmark=benchmark, **{column: other})])
    assert all(part in text for part in ("50,000", "1,000", words, "Cases 2 ok"))
    assert "25,500" not in text


def test_the_order_of_params_makes_no_other_experiment(summary):
    assert "2.00" in summary([blur("a", 1, params="x=1 y=2"), blur("a", 3, params="y=2 x=1")])


def test_the_report_and_scaling_keep_two_builds_and_two_settings_apart(tmp_path, capsys):
    rows = [row(value=50_000), row(value=1000, compiler="clang 22")]
    copy = {"benchmark": "transfer", "metric": "h2d_gbps"}
    rows += [row("map-pinned", x, params=f"X={x}", size=s, **copy) for s in "248" for x in (15, 62)]
    run = write_run(tmp_path, rows)
    assert main(["report", str(run)]) == 0
    page = Page(run / "report.html")
    assert re.search(r"\[clang 19\] .* 50,000 .*\[clang 22\] .* 1,000 ", page.text["section-1"])
    assert "map-pinned X=15 8 B: 15.0 GFLOP/s; map-pinned X=62 8 B" in page.images()[-1][0]
    assert main(["scaling", str(run), "--type=f32", "--latency=1", "--bandwidth=1"]) == 0
    assert "kernel 50,000 GFLOP/s" in capsys.readouterr().out
