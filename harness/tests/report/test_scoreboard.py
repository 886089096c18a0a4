"""The scoreboard, with which the summary and the report open."""

import itertools
import re

import pytest
from report.wording import carries
from report_page import page_of
from report_rows import EMULATED, HOST, row, write_run

from offbench.analysis.runs import results_of
from offbench.cli import main
from offbench.findings.scoreboard import MEAN
from offbench.report.document import report_of
from offbench.report.document.scoreboard import advice

GCC = {"config": "gcc-nvptx", "compiler": "gcc 12"}


def kernel(name, speeds, **columns):
    usual = {"benchmark": name, "size": "1000", "metric": "gbps", "unit": "GB/s"}
    return [
        row(variant, speed, reference="CUDA" * variant.startswith("cu"), **usual | columns)
        for variant, speed in speeds.items()
    ]


def two_compilers():
    return [
        *kernel("blur", {"plain": 200, "standard": 800, "tuned": 1000, "cuda": 300, "cub": 1000}),
        *kernel("sort", {"plain": 50, "standard": 200, "cub": 1000}),
        *kernel("blur", {"plain": 2, "standard": 400, "cub": 1000}, **GCC),
        *kernel("sort", {"standard": 100, "cub": 1000}, **GCC),
    ]


def scores(rows, description=None):
    return report_of([results_of("run", rows, description or {})]).scores


def board(rows, description=None):
    found = scores(rows, description)
    return {(s.place.config[:3], s.kernel, s.role): round(s.share, 6) for s in found}


def test_a_mean_is_over_the_kernels_that_every_compiler_has():
    means = {key: share for key, share in board(two_compilers()).items() if key[1] == MEAN}
    assert means == {
        ("cla", MEAN, "standard"): 0.4,
        ("gcc", MEAN, "standard"): 0.2,
        ("cla", MEAN, "tuned"): pytest.approx(0.2**0.5, abs=1e-6),
    }


def test_a_score_is_of_the_largest_size_and_of_every_type_and_flag():
    rows = kernel("blur", {"standard": 9, "cub": 1}, size="10", params="edge=wrap")
    rows += kernel("blur", {"standard": 90, "cub": 100}, params="edge=wrap")
    rows += kernel("blur", {"standard": 20, "cub": 200}, params="edge=zero")
    assert board(rows) == {("cla", "blur", "standard"): 0.3}


def test_a_ragged_size_near_the_largest_counts_too():
    rows = kernel("blur", {"standard": 90, "cub": 100})
    rows += kernel("blur", {"standard": 40, "cub": 100}, size="251")
    rows += kernel("blur", {"standard": 1, "cub": 100}, size="249")
    assert board(rows) == {("cla", "blur", "standard"): 0.6}


def test_a_share_is_of_the_fastest_reference_at_each_size():
    rows = kernel("blur", {"standard": 90, "cub": 100, "cuda-tuned": 50})
    rows += kernel("blur", {"standard": 40, "cub": 50, "cuda-tuned": 100}, size="999")
    assert board(rows) == {("cla", "blur", "standard"): 0.6}


def described(benchmark, variants):
    listed = [{"name": name, **keys} for name, keys in variants.items()]
    return {"programs": {benchmark: {"variants": listed, "metrics": []}}}


def by_role(rows, description):
    return {role: share for (*_, role), share in board(rows, description).items()}


@pytest.mark.parametrize("has_run_json", [False, True])
def test_stored_rows_of_matmul_are_given_their_roles(has_run_json):
    speeds = {"collapse": 5, "simd": 10, "blocked": 40, "openacc": 70, "tuned": 99, "cublas": 100}
    description = described("matmul", {name: {} for name in speeds}) if has_run_json else None
    rows = [row(name, speed) for name, speed in speeds.items()]
    assert by_role(rows, description) == {"plain": 0.05, "standard": 0.4, "tuned": 0.99}


@pytest.mark.parametrize("benchmark", ["matmul", "blur"])
def test_the_best_variant_of_each_declared_role_is_scored(benchmark):
    speeds = {"first": 5, "rows": 20, "tiles": 30, "blocked": 70, "cublas": 100}
    roles = dict(zip(speeds, ("plain", "standard", "standard", "", "reference"), strict=True))
    description = described(benchmark, {name: {"role": role} for name, role in roles.items()})
    rows = [row(name, speed, benchmark=benchmark) for name, speed in speeds.items()]
    assert by_role(rows, description) == {"plain": 0.05, "standard": 0.3}


def test_only_a_gpu_beside_its_own_reference_is_scored():
    assert board(kernel("blur", {"standard": 5, "cub": 9}, on=EMULATED)) == {}
    assert board(kernel("blur", {"standard": 5}) + kernel("blur", {"cub": 9}, on=HOST)) == {}
    assert board(kernel("blur", {"standard": 5, "cub": 9}, metric="time", unit="ms")) == {}


def test_a_gap_is_named_only_for_the_same_case():
    def gap(**columns):
        rows = kernel("blur", {"plain": 200, "cub": 1000})
        rows += kernel("blur", {"plain": columns.pop("speed", 2), "cub": 1000}, **GCC | columns)
        return " ".join(s for a in advice(scores(rows)) for s in a[1:])

    assert carries(gap(), "blur", "100", "slower", "gcc-nvptx", "clang-nvptx", "simd")
    assert "simd" not in gap(compiler="clang 21")
    assert [gap(size="2000"), gap(speed=150), gap(hostname="node2")] == ["", "", ""]


def test_the_summary_opens_with_it(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert main(["summary", str(write_run(tmp_path / "run", two_compilers()))]) == 0
    lines = re.sub(" +", " ", capsys.readouterr().out).strip().splitlines()
    assert lines[0] == "clang 19, gcc 12"
    assert carries(lines[4], "reference", "GPU 0")
    assert lines[8:10] == ["blur 20% 80% 100% 0.2% 40% -", "sort 5.0% 20% - - 10% -"]


def test_the_report_opens_with_it(tmp_path):
    page = page_of(tmp_path, two_compilers())
    assert "100 times" in page.text["findings"]
    assert "best variant" not in page.text["findings"]
    assert "best variant" in page.text["section-1"]
    assert "blur standard: 80%" in page.images()[0][0]


def test_the_page_gives_its_date_and_compilers_and_folds_many_sections(tmp_path):
    def open_sections(page):
        pairs = itertools.pairwise(page.elements)
        folds = [fold for (_, at), (_, fold) in pairs if at.get("id", "").startswith("section-")]
        return ["open" in fold for fold in folds]

    page = page_of(tmp_path, two_compilers(), {"started": "2026-03-04T05:06:07+00:00"})
    assert "2026-03-04 · clang 19, gcc 12" in page.text[""]
    assert open_sections(page) == [True, True]
    more = [*two_compilers(), *kernel("sum", {"plain": 1, "cub": 2}), *kernel("own", {"mine": 1})]
    assert open_sections(page_of(tmp_path, more)) == [False, False, False, True]
