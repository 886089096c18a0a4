"""A figure says which cases it is of, and the opening names what would change its reading."""

import sys
from dataclasses import replace

import pytest
from report.wording import carries
from report_page import page_of
from report_rows import EMULATED, row, write_run
from test_opening import GCC, answer, findings, footprint, jobs, opening, readings

from offbench.cli import main

NEWER = {"config": "clang-nvptx-21.1.8", "compiler": "clang 21.1.8"}


def test_what_copies_cost_is_given_for_each_type():
    rows = [row(value=1000), row(value=900, type="f64")]
    rows += [
        replace(r, metric="gflops_with_transfer", value=v)
        for r, v in zip(rows, (600, 90), strict=True)
    ]
    (said,) = findings(rows)
    assert carries(said, "60%", "f32", "10%", "f64")


@pytest.mark.parametrize(("types", "times"), [({"f32": 4}, "4.0"), ({"f32": 4, "f64": 16}, "8.0")])
def test_a_gap_between_compilers_names_its_cases_and_is_a_mean_only_of_several(types, times):
    rows = []
    for name, gap in types.items():
        rows += [row("collapse", 64, type=name), row("collapse", 64 / gap, type=name, **GCC)]
        rows += [row("cublas", type=name), row("cublas", type=name, **GCC)]
    (said,) = findings(rows)
    assert all(word in said for word in (*types, f"{times} times", "1024"))
    assert ("mean" in said) == (len(types) > 1)


def test_the_most_memory_is_the_most_of_any_variant():
    held = {"thread-private": 1000, "firstprivate": 2000, "workspace": 10}
    rows = [
        r
        for m in ("held_mib", "device_mib")
        for r in readings("scratch", m, held, params="scratch=9")
    ]
    for said in (answer(rows, "freeing"), *findings(rows)):
        assert "2,000 MiB" in said and "firstprivate" in said
    openacc = [replace(r, variant="openacc", **GCC) for r in footprint(unmapped=900)]
    said = answer(footprint(unmapped=500) + openacc, "freeing")
    assert "900 MiB" in said and "gcc-nvptx, OpenACC" in said


def test_a_config_with_another_winner_is_named():
    rows = jobs(pinned=4, managed=12)
    assert "gcc-nvptx" not in answer(rows + jobs(GCC, pinned=4, managed=12), "Pageable")
    assert "gcc-nvptx" in answer(rows + jobs(GCC, pinned=12, managed=4), "Pageable")


def test_no_size_of_gpu_is_chosen_without_a_link():
    shared = {"ranks": 2, "params": "pattern=pair gpus=1"}
    rows = [
        row(value=50_000, type="f64"),
        *readings("mpi-exchange", "bandwidth", {"pinned": 5}, **shared),
    ]
    said = answer(rows, "several small")
    assert not said.startswith("One large")
    assert "GB/s" in said and "f64" in said


@pytest.mark.parametrize(
    ("unit", "value", "words"),
    [
        ("GB/s", 25, "4.0 times slower"),
        ("GB/s", 300, "3.0 times faster"),
        ("us", 300, "3.0 times slower"),
    ],
)
def test_a_large_change_between_versions_is_named(unit, value, words):
    own = {"benchmark": "own", "unit": unit}
    (said,) = opening([row("mine", value, **own, **NEWER), row("mine", **own)]).notices
    assert carries(said, "clang 21.1.8", words, "clang 19", "own mine f32")


def test_a_loss_leads_a_larger_gain_and_one_that_crept_is_found():
    speeds = {"clang 9": (100, 10), "clang 10": (75, 10), "clang 11": (55, 90)}
    found = opening(
        [
            row(variant, value, config=name, compiler=name)
            for name, values in speeds.items()
            for variant, value in zip("ab", values, strict=True)
        ]
    )
    assert carries(found.notices[0], "clang 11", "1.8", "slower", "clang 9")
    assert carries(found.lesser[0].lead, "clang 11", "9.0", "faster", "clang 10")


@pytest.mark.parametrize(
    "other",
    [
        NEWER | {"value": 80},
        NEWER | {"hostname": "node2"},
        NEWER | {"n": 8},
        NEWER | {"ci_low": 1, "ci_high": 200},
        NEWER | {"config": "clang-nvptx-slow", "flags": "-O0"},
        {"config": "clang-nvptx-again"},
        GCC,
    ],
)
def test_nothing_else_is_blamed_on_a_version(other):
    assert opening([row(), row(**{"value": 10} | other)]).notices == []
    assert opening([row(on=EMULATED), row(value=10, on=EMULATED, **NEWER)]).notices == []


def test_throttling_in_any_launch_is_named_on_the_page_and_in_the_terminal(tmp_path, capsys):
    rows = [row(throttled="no", device=d, launch=n) for d in "01" for n in (1, 2)]
    assert opening(rows).notices == []
    rows[-1] = replace(rows[-1], throttled="heat")
    (said,) = opening(rows).notices
    assert all(words in said for words in ("1 case", "heat", "GPU 1")) and "GPU 0" not in said
    assert said in page_of(tmp_path, rows).text["findings"]
    assert main(["summary", str(write_run(tmp_path / "again", rows))]) == 0
    assert said in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("benchmark", ["matmul", "own"])
@pytest.mark.parametrize("column", ["size", "params", "device"])
def test_the_summarys_work_grows_as_the_cases_do(tmp_path, benchmark, column):
    """Counted in calls, which a busy machine does not change."""

    def calls(count):
        cells = {"size": "{0}x{0}x{0}", "params": "k={}", "device": "{}"}[column].format
        rows = [
            row(variant, benchmark=benchmark, **{column: cells(n + 16)})
            for n in range(count)
            for variant in ("plain", "tuned", "cublas")
        ]
        run, made = write_run(tmp_path, rows), []
        sys.setprofile(lambda frame, *_: "offbench" in frame.f_code.co_filename and made.append(0))
        try:
            assert main(["summary", str(run)]) == 0
        finally:
            sys.setprofile(None)
        return len(made)

    calls(1)
    assert calls(32) < 4.4 * calls(8)
