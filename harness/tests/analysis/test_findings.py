"""What the summary and the report may conclude from rows."""

import re
import sys

import pytest
import support

from offbench import findings
from offbench.analysis.crossover import crossovers
from offbench.findings import order
from offbench.report.sections.matmul import ladder
from offbench.results.row import Row


def row(variant, n, value, kind="gpu", **columns):
    defaults = {
        "benchmark": "matmul",
        "type": "f32",
        "size": f"{n}x{n}x{n}",
        "config": "clang",
        "device": "host" if kind == "host" else "0",
        "status": "ok",
        "reference": {"cublas": "cuBLAS", "openblas": "OpenBLAS"}.get(variant, ""),
        "metric": "gflops",
    }
    return Row(variant=variant, value=value, device_kind=kind, **{**defaults, **columns})


def sweep(speeds, kind="gpu", variant="tuned"):
    """Figures of a device with these speeds, transfers included, and a CPU that always makes 10."""
    rows = [row("host-tuned", n, 10, "host") for n in speeds]
    rows += [row(variant, n, 1000, kind) for n in speeds]
    rows += [row(variant, n, v, kind, metric="gflops_with_transfer") for n, v in speeds.items()]
    return findings.figures(rows)


def test_a_figure_is_the_median_and_range_of_its_launches():
    rows = [row("tuned", 8, value, launch=i + 1) for i, value in enumerate((5, 100, 7))]
    (figure,) = findings.figures(rows)
    assert (figure.value, figure.low, figure.high, figure.launches) == (7, 5, 100, 3)


def test_a_case_that_was_wrong_once_has_no_figure():
    rows = [row("tuned", 8, 5), row("tuned", 8, None, status="wrong", launch=2)]
    assert findings.figures(rows) == []
    assert [failure.status for failure in findings.failures(rows * 2)] == ["wrong"]


def test_the_best_variant_is_not_a_library_and_is_set_against_its_own_config():
    found = findings.figures(
        [
            row("cublas", 64, 100),
            row("cublas", 64, 200, config="gcc"),
            row("tuned", 64, 90),
            row("blocked", 64, 60),
            row("naive", 32, 95),
        ]
    )
    best = ladder(found).leader(findings.by_place(found)[found[0].place])
    assert best.row.variant == "tuned"
    assert ladder(found).share(best) == 0.9
    assert ladder(found).share(found[-1]) is None


def test_the_ladder_takes_no_share_of_a_library_that_is_all_but_idle():
    rows = [row("teams-only", 128, 17), row("naive", 2048, 40), row("cublas", 8192, 50_000)]
    found = findings.figures([*rows, row("cublas", 128, 170), row("cublas", 2048, 40_000)])
    assert ladder(found).share(found[0]) == 0.1
    assert [ladder(found).fair_share(figure) for figure in found[:2]] == [None, 0.001]


@pytest.mark.parametrize(
    ("speeds", "wins_from", "words"),
    [
        ({64: 1, 128: 7, 256: 14, 512: 50}, 256, "from n = 256 (not at 128)"),
        ({64: 20, 128: 7, 256: 14}, 256, "from n = 256 (not at 128)"),
        ({128: 9.6, 256: 11, 512: 50}, 512, "from n = 512 (level, within noise, at 256)"),
        ({64: 20, 128: 30}, 64, "the smallest size that both ran"),
        ({64: 20, 128: 7}, None, "does not beat the CPU at n = 128"),
        ({64: 20, 128: 10}, None, "is level, within noise, with the CPU at n = 128"),
    ],
)
def test_the_gpu_wins_from_the_size_after_its_last_loss(speeds, wins_from, words):
    (crossover,) = crossovers(sweep(speeds))
    assert crossover.wins_from == wins_from
    assert words in crossover.verdict


@pytest.mark.parametrize(
    ("launches", "lead"), [((11, 11.2, 11.4), 1), ((9, 11.2, 11.4), 0), ((11.2,), 0)]
)
def test_a_small_lead_counts_only_where_the_launches_agree(launches, lead):
    rows = [row("a", 8, value, launch=i) for i, value in enumerate(launches, 1)]
    rows += [row("b", 8, value, launch=i) for i, value in enumerate((9.9, 10, 10.1), 1)]
    a, b = findings.figures(rows)
    assert (order(a, b), order(b, a)) == (lead, -lead)


def test_a_best_that_leaves_the_standard_says_so_and_gives_the_standards_best():
    speeds = {"tuned": 104, "openacc": 60, "blocked": 40, "collapse": 9, "cublas": 100}
    found = findings.figures([row(name, 64, speed, unit="GF") for name, speed in speeds.items()])
    assert list(ladder(found).verdicts(found))[1] == (
        "That is OpenMP with inline PTX and, under Clang, ompx_bare. In standard OpenMP, "
        "“blocked” at n = 64 has 40.0 GF in f32 (40% of cuBLAS)."
    )
    assert len(list(ladder(found[2:]).verdicts(found[2:]))) == 1


def test_neither_an_emulated_device_nor_cublas_gives_a_crossover():
    assert crossovers(sweep({64: 1, 128: 50}, kind="emulated")) == []
    assert crossovers(sweep({64: 1, 128: 50}, variant="cublas")) == []


def test_all_devices_together_give_no_crossover():
    together = row("multi-device", 64, 50, device="all", metric="gflops_with_transfer")
    assert crossovers(findings.figures([row("openblas", 64, 10, "host"), together])) == []


@pytest.mark.parametrize(
    ("size", "label"), [("8x8x8", "n = 8"), ("8x4x8", "8x4x8"), ("4096", "4096"), ("axb", "axb")]
)
def test_size_labels(size, label):
    assert findings.size_label(size) == label


def test_every_compiler_on_a_gpu_has_its_findings_in_the_summary():
    done = support.run(
        sys.executable, support.ROOT / "offbench", "summary", "--all", support.REFERENCE
    )
    blocks = re.findall(r"^Findings on GPU 0 .*\n((?:.+\n)+)", done.stdout, re.MULTILINE)
    assert len(blocks) == 5
    for block in blocks:
        programs = {line.split()[0] for line in block.splitlines() if line[0] != " "}
        assert programs >= {"matmul", "footprint", "overhead", "scratch", "stream", "transfer"}


def test_a_terminal_that_has_only_ascii_still_gets_the_summary():
    command = [sys.executable, support.ROOT / "offbench", "summary", "--all"]
    done = support.run(*command, support.REFERENCE, env={"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0, done.stderr
    assert done.stdout.isascii()
    assert "Findings on GPU 0" in done.stdout
