"""What the summary and the report may conclude from rows."""

import re
import sys

import pytest
import support
from report.wording import carries

from offbench import findings
from offbench.analysis.cases import failures
from offbench.analysis.sizes import size_label
from offbench.findings import order
from offbench.report.sections.matmul import ladder, section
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
    """Rows of a device with these speeds, transfers included, and a CPU that always makes 10."""
    rows = [row("host-tuned", n, 10, "host") for n in speeds]
    rows += [row(variant, n, 1000, kind) for n in speeds]
    rows += [row(variant, n, v, kind, metric="gflops_with_transfer") for n, v in speeds.items()]
    return rows


def test_a_figure_is_the_median_and_range_of_its_launches():
    rows = [row("tuned", 8, value, launch=i + 1) for i, value in enumerate((5, 100, 7))]
    (figure,) = findings.figures(rows)
    assert (figure.value, figure.low, figure.high, figure.launches) == (7, 5, 100, 3)


def test_a_case_that_was_wrong_once_has_no_figure():
    rows = [row("tuned", 8, 5), row("tuned", 8, None, status="wrong", launch=2)]
    assert findings.figures(rows) == []
    assert [failure.status for failure in failures(rows * 2)] == ["wrong"]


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
    ("speeds", "words"),
    [
        ({64: 1, 128: 7, 256: 14, 512: 50}, ["from n = 256", "not", "128"]),
        ({64: 20, 128: 7, 256: 14}, ["from n = 256", "not", "128"]),
        ({128: 9.6, 256: 11, 512: 50}, ["from n = 512", "level", "256"]),
        ({64: 20, 128: 30}, ["from n = 64", "smallest"]),
        ({64: 20, 128: 7}, ["not beat", "128"]),
        ({64: 20, 128: 10}, ["is level", "128"]),
    ],
)
def test_the_gpu_wins_from_the_size_after_its_last_loss(speeds, words):
    assert carries(section(sweep(speeds)).headlines[-1].text, *words)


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
    rows = [row(name, 64, speed, unit="GF") for name, speed in speeds.items()]
    assert carries(section(rows).headlines[1].text, "PTX", "blocked", "40.0", "40%")
    assert not any("PTX" in finding.text for finding in section(rows[2:]).headlines)


@pytest.mark.parametrize(
    ("variant", "own", "label", "threads", "share"),
    [
        ("host-tuned", {"threads": 16}, "OpenBLAS", 16, 0.5),
        ("host-tuned", {"threads": 16}, "OpenBLAS", 1, None),
        ("host-tuned", {"threads": 1}, "OpenBLAS", 16, None),
        ("blocked", {"threads": 1, "teams": 16}, "OpenBLAS", 16, 0.5),
        ("host-serial", {"threads": 1}, "OpenBLAS", 16, 0.5),
        ("host-tuned", {}, "OpenBLAS", 1, 0.5),
        ("host-tuned", {"threads": 16}, "OpenBLAS", None, 0.5),
        ("parallel", {"threads": 16}, "a user's plain loop", 1, 0.5),
    ],
)
def test_a_share_of_openblas_needs_equal_threads(variant, own, label, threads, share):
    rows = [row(variant, 64, 5, "host", **own)]
    rows += [row("library", 64, 10, "host", threads=threads, reference=label)]
    found = findings.figures(rows)
    assert ladder(found).share(found[0]) == ladder(found).fair_share(found[0]) == share
    (said,) = section(rows).headlines
    assert carries(said.text, "OpenBLAS", f"{threads} thread") == (share is None)


def test_another_configs_openblas_stands_in_if_its_threads_match():
    rows = [row("host-tuned", 64, 5, "host", threads=16), row("openblas", 64, 1, "host", threads=1)]
    found = findings.figures([*rows, row("openblas", 64, 10, "host", threads=16, config="gcc")])
    assert ladder(found).share(found[0]) == 0.5


def has_crossover(rows):
    return any("beat" in finding.text for finding in section(rows).every_finding)


def test_only_a_real_gpus_openmp_variant_gives_a_crossover():
    assert has_crossover(sweep({64: 1, 128: 50}))
    assert not has_crossover(sweep({64: 1, 128: 50}, kind="emulated"))
    plain = row("naive", 64, 1)
    assert not has_crossover([plain, *sweep({64: 1, 128: 50}, variant="cublas")])


@pytest.mark.parametrize(("device", "expected"), [("0", True), ("all", False)])
def test_all_devices_together_give_no_crossover(device, expected):
    metrics = ("gflops", "gflops_with_transfer")
    rows = [row("multi-device", 64, 50, device=device, metric=metric) for metric in metrics]
    assert has_crossover([row("openblas", 64, 10, "host"), *rows]) == expected


@pytest.mark.parametrize(
    ("size", "label"), [("8x8x8", "n = 8"), ("8x4x8", "8x4x8"), ("4096", "4096"), ("axb", "axb")]
)
def test_size_labels(size, label):
    assert size_label(size) == label


def test_every_compiler_on_a_gpu_has_its_findings_even_in_an_ascii_terminal():
    command = [sys.executable, support.ROOT / "offbench", "summary", "--all"]
    done = support.run(*command, support.REFERENCE, env={"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0, done.stderr
    assert done.stdout.isascii()
    blocks = re.findall(r"^Findings on GPU 0 .*\n((?:.+\n)+)", done.stdout, re.MULTILINE)
    assert len(blocks) == 5
    for block in blocks:
        programs = {line.split()[0] for line in block.splitlines() if line[0] != " "}
        assert programs >= {"matmul", "footprint", "overhead", "scratch", "stream", "transfer"}
        assert programs >= {"reduce", "cg", "features"}
