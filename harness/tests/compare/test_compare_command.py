"""`offbench compare` as a user sees it: formats, messages and exit codes."""

import json
import re

import pytest
from report.wording import carries
from simulated_runs import USUAL, launches, run_rows, write
from support import parse_csv

from offbench.results.row import Row

HOST = {"device": "host", "device_kind": "host"}


def test_the_table_has_ratio_interval_verdict_and_geometric_mean(compare):
    base = launches(100) + launches(100, variant="naive")
    output = compare(base, launches(800) + launches(50, variant="naive"))
    assert re.search(r"tuned .* 100\.0 +800\.0 +GFLOP/s +8\.000 +7\.\d+ to 8\.\d+ +faster", output)
    assert "95%" in output
    assert carries(output, "mean", "2 cases", "2.000")
    assert carries(output, "1 faster", "1 slower", "0 same", "0 unclear")
    assert "--launches" not in output


def test_csv_and_json_hold_the_same_cases(compare):
    files = launches(100) + launches(1, variant="gone"), launches(50)
    document = json.loads(compare(*files, "--format", "json"))
    first, second = document["cases"]
    assert (first["variant"], first["ranks"], first["verdict"]) == ("tuned", 1, "slower")
    assert first["ratio_low"] < first["ratio"] == pytest.approx(0.5)
    assert (second["variant"], second["ratio"], second["verdict"]) == ("gone", None, "only-base")
    assert document["comparisons"][0]["geometric_means"][0]["ratio"] == pytest.approx(0.5)
    rows = parse_csv(compare(*files, "--format", "csv"))
    assert [list(row) for row in rows] == [list(first)] * 2
    assert (float(rows[0]["ratio"]), rows[1]["ratio"]) == (first["ratio"], "")


def test_every_further_file_is_set_against_the_first(compare):
    cases = json.loads(compare(launches(100), launches(50), launches(200), "--format=json"))[
        "cases"
    ]
    assert [(c["other"], c["verdict"]) for c in cases] == [("1.csv", "slower"), ("2.csv", "faster")]


def test_simulated_files_meet_the_targets(compare):
    def share(slowdown, *wanted):
        files = list(run_rows(1, 1000)), list(run_rows(2, 1000, slowdown=slowdown))
        cases = json.loads(compare(*files, "--format", "json"))["cases"]
        return sum(case["verdict"] in wanted for case in cases) / 1000

    assert share(0, "faster", "slower") <= 0.01
    assert share(0.1, "slower") >= 0.95


@pytest.mark.parametrize(
    ("other", "flags", "code"),
    [
        (launches(90), "", 0),
        (launches(90), "--fail-slower", 1),
        (launches(90), "--fail-slower --threshold 20", 0),
        (launches(99), "--fail-slower --threshold 0.5%", 1),
        (launches(120), "--fail-slower", 0),
        ([Row(**USUAL | {"status": "wrong"})], "--fail-slower", 1),
        (launches(100, **HOST), "--fail-slower", 3),
        (launches(100, **HOST), "--fail-missing", 1),
    ],
)
def test_exit_codes(compare, other, flags, code):
    assert "matmul" in compare(launches(100), other, *flags.split(), expect=code)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["absent.csv"], ["absent.csv"]),
        ([launches(1), []], ["1.csv"]),
        ([launches(1)], ["config", "'clang-nvptx'", "--by"]),
        ([launches(1), "--base", "icx"], ["'icx'", "'clang-nvptx'"]),
        ([launches(1), launches(1), "--by", "device"], ["--by", "2"]),
        ([launches(1), "--threshold", "0.05"], ["5%", "0.05%"]),
        ([launches(1), "--threshold", "nan"], ["'nan'", "percentage"]),
        ([launches(1), "--threshold=-5"], ["'-5'", "percentage"]),
    ],
)
def test_bad_input_exits_2(compare, arguments, named):
    assert carries(compare(*arguments, expect=2), *named)


def test_one_launch_is_called_weaker(compare):
    files = (launches(v, 1, ci_low=v - 1, ci_high=v + 1) for v in (100, 80))
    output = compare(*files)
    assert carries(output, "1 case", "--launches", "1 slower")


def test_crossing_kinds_is_offered_and_announced(compare):
    gpu, host = launches(100), launches(5, **HOST)
    assert "--across-kinds" in compare(gpu, host)
    for arguments in ((gpu, host, "--across-kinds"), (gpu + host, "--by", "device")):
        assert "host against gpu" in compare(*arguments)


@pytest.mark.parametrize("by", ["config", "compiler", "hostname"])
def test_by(compare, by):
    rows = launches(100) + launches(50, **{by: "new"})
    (case,) = json.loads(compare(rows, "--by", by, "--format", "json"))["cases"]
    assert (case["base"], case["other"], case["verdict"]) == (USUAL[by], "new", "slower")


def test_differences_between_runs_come_first(compare, tmp_path):
    runs = {
        "a": {"started": "1", "driver": "570.1", "cpu": "Xeon", "environment": {}, "gpus": []},
        "b": {"started": "2", "driver": "580.2", "cpu": "Xeon", "environment": {"OMP_X": "1"}},
    }
    for name, description in runs.items():
        (tmp_path / name).mkdir()
        write(tmp_path / name / "results.csv", launches(100, device_name=f"card-{name}"))
        (tmp_path / name / "run.json").write_text(json.dumps(description))
    opening = compare("a", "b").split("matmul:")[0]
    assert [line.split() for line in opening.splitlines() if line.startswith("  ")][1:] == [
        ["GPU", "card-a", "card-b"],
        ["driver", "570.1", "580.2"],
        ["environment.OMP_X", "(none)", "1"],
    ]
    (tmp_path / "b" / "run.json").write_text("{")
    assert "run.json" in compare("a", "b", expect=2)


def test_text_from_the_files_stays_text(compare):
    rows = launches(100, variant="=[red]<b>|*x*\x1b[2J\ny")
    assert "=[red]<b>|*x* [2J y" in compare(rows, rows)
    assert r"| =\[red\]\<b\>\|\*x\* \[2J y |" in compare(rows, rows, "--format", "markdown")
    (case,) = parse_csv(compare(rows, rows, "--format", "csv"))
    assert (case["variant"][:3], case["base_flags"][:4]) == ("'=[", "'-O3")


def judged(output):
    cases = json.loads(output)["cases"]
    return [(c["benchmark"], c["base"], c["variant"], c["verdict"]) for c in cases]


def test_by_variant_sets_each_against_its_benchmarks_reference_or_first(compare):
    rows = launches(50) + launches(100, variant="lib", reference="Lib")
    rows += launches(7, benchmark="own", variant="a") + launches(9, benchmark="own", variant="b")
    assert judged(compare(rows, "--by=variant", "--format=json", "--fail-slower", expect=1)) == [
        ("matmul", "lib", "tuned", "slower"),
        ("own", "a", "b", "faster"),
    ]
    output = compare(rows, "--by=variant", "--base=tuned", "--format=json", "--fail-slower")
    assert judged(output) == [("matmul", "tuned", "lib", "faster")]
    refusal = compare(rows, "--by=variant", "--base=x", expect=2)
    assert carries(refusal, "'x'", "'tuned'", "'lib'", "'a'", "'b'")
    assert carries(compare(launches(1), "--by=variant", expect=2), "variant", "'tuned'")


def test_by_variant_keeps_to_one_size_build_and_kind_of_device(compare):
    rows = launches(100) + launches(100, size="8") + launches(10, compiler="old")
    rows += launches(100, variant="b") + launches(20, variant="b", compiler="old")
    assert [case[2:] for case in judged(compare(rows, "--by=variant", "--format=json"))] == [
        ("b", "same"),
        ("b", "faster"),
        ("tuned", "only-base"),
    ]
    rows = launches(100) + launches(5, variant="serial", **HOST)
    assert "--across-kinds" in compare(rows, "--by=variant")
    assert "1 slower" in compare(rows, "--by=variant", "--across-kinds")


def test_the_programs_description_gives_the_direction(compare, tmp_path):
    write(
        tmp_path / "results.csv", launches(5, unit="steps") + launches(9, unit="steps", variant="b")
    )
    assert "1 unclear" in compare(".", "--by=variant")
    matmul = {"variants": [], "metrics": [{"name": "gflops", "better": "lower"}]}
    (tmp_path / "run.json").write_text(json.dumps({"programs": {"matmul": matmul}}))
    assert "1 slower" in compare(".", "--by=variant")
