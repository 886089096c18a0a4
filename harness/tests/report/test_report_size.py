"""What the page leaves out, so that it stays small and its charts are worth a look."""

import re
from dataclasses import replace

import pytest
from report.wording import carries
from report_page import Page, page_of
from report_rows import full_run, row
from support import REFERENCE

from offbench.analysis.runs import load, results_of
from offbench.output.charts import pruning
from offbench.output.charts.panels import drawable_panels
from offbench.output.report import html_text
from offbench.report.content import Bars
from offbench.report.document import appendix, report_of

MIB = 2**20


@pytest.fixture(scope="module")
def reference():
    return load([REFERENCE])


@pytest.fixture(scope="module")
def charts(reference):
    sections = [chapter.section for chapter in report_of(reference).chapters]
    return [own.charts for own in pruning.chosen(sections)]


def test_five_compilers_on_four_gpus_fit_in_two_mebibytes(reference, tmp_path):
    (run,) = reference
    assert len({r.config for r in run.rows}) == 5
    products = [r for r in run.rows if r.device == "0" and r.benchmark == "matmul"]
    rows = run.rows + [replace(r, device=number) for number in "123" for r in products]
    (tmp_path / "page.html").write_text(
        html_text(report_of([results_of("run", rows, run.description)]))
    )
    assert (tmp_path / "page.html").stat().st_size < 2 * MIB
    text = Page(tmp_path / "page.html").text
    assert "--figures DIR" in text["section-1"]
    assert re.search(r"[\d,]+ of [\d,]+ values", text["values"])


def test_every_program_keeps_a_chart(reference):
    chosen = list(pruning.chosen([chapter.section for chapter in report_of(reference).chapters]))
    assert any(own.left_out for own in chosen)
    assert all(own.charts for own in chosen)


def test_no_chart_or_panel_has_the_title_of_its_neighbour(charts):
    titles = [chart.title for own in charts for chart in own]
    assert len(set(titles)) == len(titles)
    for chart in (chart for own in charts for chart in own):
        titles = [panel.title for panel in drawable_panels(chart)]
        assert len(set(titles)) == len(titles), chart.title


def test_two_nodes_charts_are_named_by_node(tmp_path):
    rows = [row(name, hostname=node) for name in ("tuned", "cublas") for node in ("a1", "b2")]
    text = page_of(tmp_path, rows).text["section-1"]
    assert re.findall(r"ladder on .*? under clang-nvptx, (\w+)", text) == ["a1", "b2"]


@pytest.mark.parametrize(
    ("variants", "sizes", "drawn"),
    [("a", "1", 0), ("a", "12", 0), ("ab", "12", 1), ("a", "123", 1)],
)
def test_one_bar_or_a_line_of_two_points_is_no_chart(tmp_path, variants, sizes, drawn):
    page = page_of(tmp_path, [row(v, benchmark="own", size=s) for v in variants for s in sizes])
    assert len(page.images()) == drawn
    assert page.text["values"].count("GFLOP/s") == len(variants) * len(sizes)


def test_a_share_is_never_drawn_on_a_logarithmic_scale():
    (matmul, _) = report_of([results_of("run", full_run(), {})]).chapters
    panels = [p for chart in matmul.section.charts for p in drawable_panels(chart)]
    shares = [p for p in panels if isinstance(p, Bars) and any(map(p.meter, p.figures))]
    assert shares
    assert not any(panel.log for panel in shares)


def test_the_values_that_stay_are_each_variants_largest(monkeypatch):
    monkeypatch.setattr(appendix, "MOST_VALUES", 2)
    rows = [row(name, n=n) for name in "ab" for n in (8, 64, 16)]
    (table,) = appendix.values(report_of([results_of("run", rows, {})]).found)
    assert [line[:2] for line in table.rows] == [["a", "f32, n = 64"], ["b", "f32, n = 64"]]
    assert carries(table.caption, "2", "6")
