"""`offbench history` on seeded nights."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from report.wording import carries
from seeded_runs import SMALL_SUITE, found_among_steady, measured, run_folder

from offbench.history import page
from offbench.history.shapes import find


@pytest.fixture(autouse=True)
def _one_plot_of_each_kind(monkeypatch):
    monkeypatch.setattr(page, "MOST_PLOTS", 1)


def nights(count, speed=lambda night, row: 1, rows=lambda night: SMALL_SUITE, **description):
    return [
        run_folder(
            Path(f"night{n:02}"),
            measured(rows(n), n, lambda row, n=n: speed(n, row)),
            n,
            **{key: value(n) for key, value in description.items()},
        )
        for n in range(count)
    ]


def slower_from(first, variant="region3"):
    return lambda night, row: 0.92 if night >= first and row.variant == variant else 1


def history(offbench, *words):
    return json.loads(offbench("history", *words, "--format", "json"))


def named(found):
    return [(change["variant"], change["kind"], change["run"]) for change in found["changes"]]


def test_a_step_is_named_with_its_run_in_whatever_order_the_runs_come(offbench):
    found = history(offbench, *reversed(nights(20, slower_from(13))))
    assert named(found) == [("region3", "step", "night13")]
    (change,) = found["changes"]
    assert change["ratio"] == pytest.approx(0.92, abs=0.015)
    assert change["after"] > change["before"] == pytest.approx(18, rel=0.01)
    assert (found["cases"], found["notes"], found["broken"]) == (30, [], [])
    assert "[20/20] reading runs" in offbench.output.err


def test_a_loss_of_a_hundredth_a_night_is_one_drift(offbench):
    runs = nights(30, lambda night, row: 0.99**night if row.size == "70x70x70" else 1)
    (change,) = history(offbench, *runs)["changes"]
    assert (change["size"], change["kind"]) == ("70x70x70", "drift")
    assert change["ratio"] == pytest.approx(0.99**29, abs=0.02)
    assert change["run"] <= "night03" and change["last_run"] >= "night27"


@pytest.mark.parametrize(
    ("planted", "wanted"),
    [
        (lambda t: np.where(t >= 17, 0.92, 1), [("step", 17)]),
        (lambda t: np.where(t >= 17, 1.08, 1), [("step", 17)]),
        (lambda t: np.where(t >= 29, 0.88, 1), [("step", 29)]),
        (lambda t: np.where((t >= 8) & (t < 20), 0.9, 1), [("step", 8), ("step", 20)]),
        (lambda t: 0.99 ** np.maximum(t - 15, 0), [("drift", 0)]),
        (lambda t: 0.995**t * np.where(t >= 12, 0.85, 1), [("drift", 0), ("step", 12)]),
        (lambda t: 0.97 ** (t // 6), [("drift", 0)]),
        (lambda t: np.where(t >= 17, 0.97, 1), []),
        (lambda t: np.where(t == 17, 0.7, 1), []),
        (lambda t: np.where(t == 0, 0.7, 1), []),
    ],
)
def test_shapes_among_a_thousand_steady_cases(planted, wanted):
    shapes, false = found_among_steady(30, planted)
    said = [sorted((s.kind, s.end * (s.kind == "step")) for s in own) for own in shapes]
    assert said.count(wanted) >= 90
    assert false == 0


def test_noise_of_every_size_names_nothing():
    random = np.random.default_rng(3)
    logs = random.normal(0, 1, (1000, 30)) * np.geomspace(0.002, 0.15, 1000)[:, None]
    assert not any(found.shapes for found in find(list(logs), 0.05))


def test_readings_with_no_noise_at_all():
    steady, stepped = find([np.zeros(8), np.repeat([0, 0.7], 4)], 0.05)
    assert steady.shapes == []
    assert stepped.shapes == [(3, 4, pytest.approx(0.7))]


def test_a_build_is_followed_through_new_compilers_and_nodes(offbench):
    def rows(night):
        version = "21.1.8" if night < 6 else "22.1.0"
        build = {"config": f"clang-nvptx-{version}", "compiler": f"clang {version}"}
        return [replace(row, **build, hostname=f"ci{night}") for row in SMALL_SUITE]

    found = history(offbench, *nights(12, slower_from(6), rows, driver=lambda n: 570 + n // 6))
    assert named(found) == [("region3", "step", "night06")]
    differing = {d["name"]: d["after"] for d in found["changes"][0]["differences"]}
    assert differing == {"compiler": "clang 22.1.0", "hostname": "ci6", "driver": "571"}
    assert carries(found["notes"][0], "12 nodes", "--only hostname")
    assert found["broken"] == []


@pytest.mark.parametrize("column", ["config", "flags", "hostname", "device", "device_name"])
def test_places_side_by_side_are_never_mixed(offbench, column):
    def rows(night):
        twins = [replace(row, **{column: "7"}, value=row.value * 2) for row in SMALL_SUITE]
        return twins + SMALL_SUITE if night % 2 else SMALL_SUITE + twins

    def speed(night, row):
        return slower_from(6)(night, row) if getattr(row, column) == "7" else 1

    found = history(offbench, *nights(12, speed, rows))
    assert [(c[column], c["run"]) for c in found["changes"]] == [("7", "night06")]
    assert (found["cases"], found["broken"]) == (60, [])


def test_lone_files_are_ordered_by_the_start_in_their_rows(offbench):
    def rows(night):
        return [replace(row, started=f"2026-01-{night + 1:02}T02:00:00Z") for row in SMALL_SUITE]

    files = [(run / "results.csv").rename(f"{run}.csv") for run in nights(12, slower_from(8), rows)]
    found = history(offbench, *reversed(files))
    assert (named(found), found["notes"]) == ([("region3", "step", "night08.csv")], [])


def test_device_times_have_their_own_mean_and_a_lost_trace_breaks_no_case(offbench, monkeypatch):
    def rows(night):
        traced = replace(SMALL_SUITE[0], metric="device_us", unit="us")
        return [
            *SMALL_SUITE,
            replace(traced, status="skipped", value=None) if night > 6 else traced,
        ]

    monkeypatch.setattr(page, "MOST_PLOTS", 3)
    plots = []
    monkeypatch.setattr(page, "_svg", lambda plot, _: plots.append(plot) or b"<svg/>")
    assert history(offbench, *nights(8, rows=rows))["broken"] == []
    counts = {plot.title.partition(",")[0]: plot.subtitle.split()[3] for plot in plots}
    assert counts == {"matmul": "20", "overhead": "10", "matmul device_us": "1"}


def test_lone_files_are_taken_as_given(offbench):
    files = [(run / "results.csv").rename(f"{run}.csv") for run in nights(12, slower_from(8))]
    found = history(offbench, *reversed(files))
    assert named(found) == [("region3", "step", "night07.csv")]
    assert found["changes"][0]["ratio"] > 1
    assert carries(found["notes"][0], "start", "12 runs")


def test_gaps_suites_and_broken_cases_are_told(offbench):
    def rows(night):
        *rest, last = SMALL_SUITE
        dead = replace(
            last, status="crashed", note="SIGSEGV", value=None, metric="", device_kind=""
        )
        new = [replace(last, variant="new")] * (night > 9)
        return [] if night == 2 else [*rest[night == 4 :], dead if night >= 9 else last, *new]

    runs = nights(12, rows=rows, suite=lambda night: {"name": "full" if night else "quick"})
    found = history(offbench, *runs)
    assert found["changes"] == []
    assert [(b["variant"], b["run"], b["status"]) for b in found["broken"]] == [
        ("region9", "night09", "crashed")
    ]
    suites, empty, missing, few = found["notes"]
    assert carries(suites, "full", "11", "quick", "1")
    assert "night02" in empty
    assert carries(missing, "2 cases", "matmul tuned f32 n = 64")
    assert carries(few, "5 runs", "1 case", "overhead new")
    assert carries(offbench("history", *runs), "region9", "crashed", "SIGSEGV", empty)


def test_bad_input(offbench):
    runs = nights(5)
    assert carries(offbench("history", *runs[:4], runs[0], expect=2), "5", "4", "compare")
    assert "--only variant=x" in offbench("history", *runs, "--only", "variant=x", expect=2)
    assert "run.json" in offbench("history", *runs, "-o", runs[0] / "run.json", expect=2)
    assert "absent" in offbench("history", *runs, "absent", expect=2)
    cards = [
        run_folder(Path(f"{n}"), measured(SMALL_SUITE, n, device_name=f"{n}")) for n in range(5)
    ]
    assert carries(offbench("history", *cards, expect=2), "5", "model", "1")
    assert not Path("history.html").exists()


def test_a_case_that_changed_under_two_configs_has_two_titles(offbench, monkeypatch):
    monkeypatch.setattr(page, "MOST_PLOTS", 2)
    rows = [replace(row, config=name) for row in SMALL_SUITE for name in ("one", "two")]
    offbench("history", *nights(12, slower_from(6), lambda _: rows), "-o", "page.html")
    titles = re.findall(r'alt="overhead region3 us, (\w+) on [^;]*;', Path("page.html").read_text())
    assert sorted(titles) == ["one", "two"]


def test_the_page_plots_the_changes_and_keeps_text_as_text(offbench):
    name = "<script>$\\frac{$\x1b[2J"
    rows = [replace(row, variant=name) if row.variant == "region3" else row for row in SMALL_SUITE]
    runs = nights(12, slower_from(6, name), lambda _: rows)
    assert "<script>$\\frac{$ [2J" in offbench("history", *runs, "-o", "page.html")
    html = Path("page.html").read_text()
    assert "<script" not in html
    assert html.count("<img") == 2
    assert "step of 0.9" in html and carries(html, "1 step", "0 drifts", "30 cases")
