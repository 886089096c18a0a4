"""Which figures the matmul charts choose, and how panels are drawn."""

import io

import numpy
import pytest
from matplotlib.image import imread
from report.wording import carries
from report_rows import EMULATED, HOST, HOSTILE, full_run, row

from offbench.analysis.programs import declared_in
from offbench.analysis.runs import in_order
from offbench.findings import figures
from offbench.output.charts.panels import chart_files, panel_svgs
from offbench.report.content import Bars, Chart, Lines, bytes_text, percent
from offbench.report.sections.matmul import section


def chart(rows, name):
    return next(
        chart
        for chart in section(in_order(rows, declared_in({}))).charts
        if chart.name.startswith(name)
    )


def bars(rows, **options):
    return Bars(figures=figures(rows), title="t", label=lambda f: f.row.variant, **options)


def lines(rows):
    return Lines(figures=figures(rows), title="t", x=lambda f: int(f.row.size), x_axis="n")


def test_the_ladder_climbs_in_order_with_each_share_taken_at_its_own_size():
    rows = [
        row("cublas", 1000, n=8192),
        row("cublas", 100, n=256),
        row("brand-new", 500, n=8192),
        row("tuned", 900, n=8192),
        row("tuned", 950, n=4096),
        row("tuned", 990, size="16384x16384x8192"),
        row("naive", 2, n=256),
        row("host-tuned", 50, n=8192, on=HOST),
    ]
    (panel,) = chart(rows, "ladder").panels
    columns = (panel.label, panel.size, lambda f: f.value, panel.note, panel.meter)
    assert [tuple(column(f) for column in columns) for f in panel.figures] == [
        ("host-tuned", "8192", 50, "", 0),
        ("naive", "256", 2, "2.0%", 0.02),
        ("tuned", "8192", 900, "90%", 0.9),
        ("brand-new", "8192", 500, "50%", 0.5),
        ("cublas", "8192", 1000, "100%", 1),
    ]


def test_a_size_that_every_variant_shares_goes_in_the_title():
    (panel,) = chart([row("naive"), row("tuned")], "ladder").panels
    assert (panel.title, *map(panel.size, panel.figures)) == ("f32, n = 1024", "", "")


def test_the_cpu_variants_come_from_the_same_compiler_or_name_their_config():
    gcc = {"config": "gcc-nvptx", "compiler": "gcc 12"}
    rows = [row(**gcc), row("host-tuned", 9, on=HOST)]
    assert chart(rows, "ladder gcc-nvptx").panels[0].subtitle.endswith("under clang-nvptx")
    rows.append(row("host-tuned", 5, on=HOST, **gcc | {"config": "gcc-host"}))
    (panel,) = chart(rows, "ladder gcc-nvptx").panels
    assert panel.figures[0].value == 5
    assert "under" not in panel.subtitle


def test_compilers_meet_at_a_size_that_both_ran_and_on_the_same_kind_of_device():
    rows = [
        row(value=900, n=8192),
        row(value=700, n=1024),
        row(value=70, n=1024, config="gcc-nvptx"),
        row(value=7, n=1024, config="clang-emulated", on=EMULATED),
    ]
    (panel,) = chart(rows, "compilers").panels
    shown = [(panel.series(figure), figure.value) for figure in panel.figures]
    assert shown == [("clang-nvptx", 700), ("gcc-nvptx", 70)]


def test_speed_against_size_sets_each_device_beside_the_cpu():
    panels = chart(full_run(), "speed against size").panels
    assert len(panels) == 4  # two configs by two types
    names = {"tuned", "tuned with transfers", "cublas", "CPU: host-tuned", "CPU: openblas"}
    assert all(set(map(panel.series, panel.figures)) == names for panel in panels)


def test_a_tiny_size_stands_for_a_variant_only_where_nothing_else_ran():
    rows = [row(n=1), row(n=1024), row("naive", n=1), row("naive", size="99x9x9"), row("loop", n=1)]
    (steps,), (line,) = chart(rows, "ladder").panels, chart(rows, "speed against size").panels
    assert list(map(steps.size, steps.figures)) == ["99x9x9", "1", "1024"]
    assert list(map(line.x, line.figures)) == [1024]


def test_the_cpu_line_may_come_from_another_config_but_not_another_node():
    cpu = {"variant": "host-tuned", "on": HOST, "config": "other"}
    rows = [row(value=9), row(value=5, **cpu), row(value=7, hostname="far", **cpu)]
    assert [f.value for f in chart(rows, "speed against size").panels[0].figures] == [9, 5]


def test_a_long_sweep_of_shapes_is_cut_and_says_so():
    (panel,) = chart([row(size=f"{m}x7x9") for m in range(1, 101)], "shapes").panels
    assert carries(panel.title, "24", "100")
    assert [f.row.size for f in panel.figures] == [f"{m}x7x9" for m in range(77, 101)]


def test_no_size_is_claimed_for_the_gpu_without_a_cpu_to_compare():
    assert "not compared" in section([row()]).headlines[-1].text


def test_an_interval_changes_the_picture():
    def svg(low):
        return panel_svgs(Chart("c", "c", [bars([row(ci_low=low, ci_high=110.0)])]))[0][1]

    assert svg(90.0) == svg(90.0)
    assert svg(90.0) != svg(50.0)


def test_panels_share_a_log_scale_unless_a_value_forbids_it():
    spans = ((1, 1000), (1, 2), (0, 1000))
    panels = [bars([row("a", low), row("b", high)]) for low, high in spans]
    assert [panel.log for panel, _ in panel_svgs(Chart("c", "c", panels))] == [True, True, False]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("values", [(0, 0), (-5, 3), (1e-12, 1e12), (7,)])
def test_awkward_values_are_drawn_without_a_warning(values):
    rows = [row(f"v{i}", value, size=str(8 << i)) for i, value in enumerate(values)]
    assert len(panel_svgs(Chart("c", "c", [bars(rows), lines(rows), bars([])]))) == 2


def test_long_text_stays_inside_the_image():
    rows = [row(HOSTILE, 1e9, unit=HOSTILE), row("short", 1, on=EMULATED)]
    long = {"series": lambda f: f.row.variant, "note": lambda f: f.row.variant}
    panel = bars(rows, subtitle=HOSTILE, note_heading=HOSTILE, **long)
    pixels = imread(io.BytesIO(chart_files(Chart("c", HOSTILE, [panel], HOSTILE))["png"]))
    inked = numpy.argwhere(pixels[..., :3].min(axis=2) < 1)
    margin = 20
    assert (inked.min(axis=0) > margin).all()
    assert (inked.max(axis=0) < numpy.array(pixels.shape[:2]) - margin).all()


def test_wording_of_shares_and_bytes():
    shares = [percent(share) for share in (1.04, 0.0996, 0.038, 0.0004, 1e-7)]
    assert shares == ["104%", "10%", "3.8%", "0.04%", "<0.01%"]
    assert [bytes_text(n) for n in (8, 1536, 2**30)] == ["8 B", "1.5 KiB", "1 GiB"]
