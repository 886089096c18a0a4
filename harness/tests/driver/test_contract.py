"""What holds for every folder in bench/, which is known here through --describe alone."""

import functools
import json

import pytest
import sabotage
import support
from mpi import mpi_jobs

CONFIG = "clang-emulated"
PROGRAMS = sorted(path.name for path in (support.ROOT / "bench").iterdir() if path.is_dir())
ENV = mpi_jobs.ENV | {"OMP_WAIT_POLICY": "passive"}
REPEAT = 3
KEY = ("benchmark", "variant", "type", "size", "params", "ranks", "device")
LIBRARIES = {"cub", "cublas", "cusparse", "openblas"}
LIBRARIES |= {"device-copy", "driver-launch", "driver-pageable", "driver-pinned"}

every_program = pytest.mark.parametrize("name", PROGRAMS)


def run(name, *args, env=None, **options):
    return support.run(support.program(CONFIG, name), *args, env=ENV | (env or {}), **options)


@functools.cache
def described(name, *args):
    done = run(name, "--describe", *args)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def flags(name):
    return {flag["name"]: flag["argument"] for flag in described(name)["flags"]}


def small(name, sizes):
    return ("--device", "1", *(("--size", sizes) if "--size" in flags(name) else ()))


def sound(name):
    """Clang 19 gets a strided update wrong, and `features` rightly says so."""
    names = (v["name"] for v in described(name)["variants"] if v["name"] != "strided-update")
    return ("--variant", ",".join(names)) if name == "features" else ()


@functools.cache
def healthy_rows(name, sizes):
    done = run(name, *small(name, sizes), *sound(name), "--repeat", REPEAT, "--csv", "-")
    assert done.returncode == 0, done.stderr + done.stdout
    return support.parse_csv(done.stdout)


def main_metric(name, variant):
    return next(v["metrics"][0] for v in described(name)["variants"] if v["name"] == variant)


@every_program
def test_the_description_agrees_with_help_and_list(name):
    description = described(name)
    assert description["name"] == name
    listed = [line.split()[:2] for line in run(name, "--list").stdout.splitlines()]
    assert listed == [
        [v["name"], "host" if v["on_host"] else "device"] for v in description["variants"]
    ]
    helped = [line.split()[0] for line in run(name, "--help").stdout.splitlines() if "  --" in line]
    assert helped == list(flags(name))
    known = {metric["name"] for metric in description["metrics"]}
    assert all(v["metrics"] and set(v["metrics"]) <= known for v in description["variants"])


@every_program
def test_the_references_have_that_role_and_only_they_are_libraries(name):
    for variant in described(name)["variants"]:
        roles = ("reference",) if variant["reference"] else ("", "plain", "standard", "tuned")
        assert variant["role"] in roles
        assert variant["library"] is (variant["name"] in LIBRARIES)
        assert variant["reference"] or not variant["library"]


@every_program
def test_a_kernel_of_the_scoreboard_has_each_role(name):
    roles = {variant["name"]: variant["role"] for variant in described(name)["variants"]}
    if {"plain", "standard", "tuned"} & {*roles, *roles.values()}:
        is_whole = "message_ms" in {metric["name"] for metric in described(name)["metrics"]}
        assert set(roles.values()) >= {
            "plain",
            "standard",
            "reference",
            *["tuned"] * (not is_whole),
        }
    if name == "matmul":  # the last two are not standard OpenMP, or may not be
        ladder = [roles[variant] for variant in ("collapse", "blocked", "openacc", "pipelined")]
        assert ladder == ["plain", "standard", "", ""]


@every_program
def test_odd_sizes_are_right_and_have_the_described_keys_and_metrics(name):
    rows = healthy_rows(name, "1,13")
    description = described(name, *small(name, "1,13"), *sound(name))
    assert {row["status"] for row in rows} <= {"ok", "skipped"}
    assert {row["device_kind"] for row in rows if row["status"] == "ok"} == {"emulated"}
    assert all(row["note"] and not row["value"] for row in rows if row["status"] == "skipped")
    units = {metric["name"]: metric["unit"] for metric in description["metrics"]}
    variants = {variant["name"]: variant for variant in description["variants"]}
    assert all(row["unit"] == units[row["metric"]] for row in rows)
    assert all(row["reference"] == variants[row["variant"]]["label"] for row in rows)

    # A row may add to its case's params, as footprint's steps do.
    def belongs(row, case):
        params = case["params"].split()
        same = all(row[key] == str(case[key]) for key in KEY if key != "params")
        return same and row["params"].split()[: len(params)] == params

    assert all(any(belongs(row, case) for case in description["cases"]) for row in rows)
    for case in description["cases"]:
        written = {row["metric"] for row in rows if belongs(row, case)}
        assert written >= set(variants[case["variant"]]["metrics"])


@every_program
def test_bad_input_is_refused_before_anything_is_lost(name, tmp_path):
    kept = tmp_path / "kept.csv"
    kept.write_text("earlier results")
    with_values = [flag for flag, argument in flags(name).items() if argument]
    attempts = [(flag, "/dev/null/x") for flag in with_values] + [("--no-such-flag",)]
    attempts += [("--size", size) for size in ("0", "-1", "", "1.5", "9" * 30)]
    for attempt in attempts:
        done = run(name, "--device", "host", "--csv", kept, *attempt)
        assert (done.returncode, done.stdout) == (2, ""), attempt
        assert attempt[0] in done.stderr
    assert run(name, "--device", 9, "--csv", kept).returncode == 3
    assert kept.read_text() == "earlier results"


@every_program
def test_lost_output_has_its_own_exit_code(name):
    for flag in ("--help", "--describe"):
        done = support.run("sh", "-c", '"$@" >/dev/full', "-", support.program(CONFIG, name), flag)
        assert (done.returncode, len(done.stderr.splitlines())) == (4, 1)


@every_program
@pytest.mark.parametrize(
    ("fault", "status"),
    [("dropped", "wrong"), ("unwritten", "wrong"), ("nan", "wrong"), ("fallback", "fallback")],
)
def test_a_fault_in_the_timed_work_leaves_no_figure(name, fault, status):
    good = [r for r in healthy_rows(name, "1,13") if r["status"] == "ok"]
    good = [row for row in good if row["metric"] == main_metric(name, row["variant"])]
    untimed = all(row["samples"] != str(REPEAT) for row in good)
    left = {row["variant"] for row in good}
    assert left
    # Kernels alone are spoiled first. Where none is timed, it is the copies that are.
    for copies in (False, True):
        env, passed = sabotage.planted(fault, copies=copies, untimed=untimed), set()
        while left:  # an MPI program stops at the first failure
            chosen = ("--variant", ",".join(left), "--repeat", REPEAT, "--csv", "-")
            done = run(name, *small(name, "13"), *chosen, env=env)
            rows = [row for row in support.parse_csv(done.stdout) if row["status"] != "skipped"]
            assert rows, done.stderr
            assert {row["status"] for row in rows} <= {"ok", status}, done.stdout
            assert done.returncode == any(row["status"] == status for row in rows)
            assert not any(row["value"] for row in rows if row["status"] == status)
            passed |= {row["variant"] for row in rows if row["status"] == "ok"}
            left -= {row["variant"] for row in rows}
        left = passed
    assert not left
