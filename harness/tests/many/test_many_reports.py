"""`offbench report` on more runs or nodes than its page can set side by side."""

from dataclasses import replace

import pytest
from report.wording import carries
from seeded_runs import SMALL_SUITE, measured, run_folder

from offbench.cli import main


def report(tmp_path, runs, *flags):
    paths = [run_folder(tmp_path / f"run{n}", rows, n) for n, rows in enumerate(runs)]
    assert main(["report", *map(str, paths), "-o", str(tmp_path / "page.html"), *flags]) == 0
    return (tmp_path / "page.html").read_text(encoding="utf-8")


def nights(count, nodes=1):
    return [
        measured(SMALL_SUITE, n, lambda _, n=n: 0.8 if n >= 4 else 1, hostname=f"node{n % nodes}")
        for n in range(count)
    ]


def fleet(**columns):
    return [
        measured(SMALL_SUITE, n, lambda _, n=n: 1 - 0.2 * (n == 3), hostname=f"<n{n}>", **columns)
        for n in range(6)
    ]


@pytest.mark.parametrize("nodes", [1, 3])
def test_many_nights_give_a_history(tmp_path, capsys, nodes):
    page = report(tmp_path, nights(8, nodes))
    assert "<title>offbench history" in page
    assert "step of 0.8" in page
    assert "offbench history" in capsys.readouterr().err


@pytest.mark.parametrize("is_joined", [False, True])
def test_many_nodes_give_a_fleet_even_from_one_file(tmp_path, is_joined):
    runs = [[row for run in fleet() for row in run]] if is_joined else fleet()
    page = report(tmp_path, runs)
    assert carries(page, "1 outlier", "6 devices", "6 nodes")
    assert page.index("&lt;n3&gt;") < page.index("<img") < page.index("&lt;n0&gt;")


@pytest.mark.parametrize(
    "runs",
    [
        lambda: nights(4),
        lambda: [[replace(SMALL_SUITE[0], benchmark=f"program{n}")] for n in range(8)],
        lambda: fleet(device="host", device_kind="host"),
        lambda: [
            measured(SMALL_SUITE[:1], n, hostname=f"{n}", device_name=f"{n}") for n in range(5)
        ],
    ],
    ids=["few runs", "parts of one run", "no device to judge", "no peers"],
)
def test_other_runs_are_still_set_side_by_side(tmp_path, runs):
    assert "<title>offbench report" in report(tmp_path, runs())
