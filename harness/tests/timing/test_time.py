"""`offbench time` on programs that it did not build."""

import json
import shlex
from pathlib import Path

import pytest
import support
from doctor import doctor_node
from mpi import mpi_jobs
from tracing import traced
from tracing.traced import CLANG, EMULATED, GCC

STEPS = Path(__file__).with_name("steps.c")
SMALL = "1 4096 4"


def steps(config, source=STEPS):
    return traced.built(config, source, "-O2 -g -w")


@pytest.fixture
def time(tmp_path):
    def call(*words, config=GCC, expect=0, env=None, **options):
        call.folder = tmp_path / f"run-{len(list(tmp_path.glob('run-*')))}"
        words = (*traced.TRACE[:2], "time", "--output", call.folder, *words)
        env = traced.node(tmp_path, config) | (env or {})
        options = {"input": ""} | options if "stdin" not in options else options
        result = doctor_node.run(*words, env=env, cwd=tmp_path, **options)
        assert result.returncode == expect, result.stdout + result.stderr
        call.said, call.messages = result.stdout, result.stderr
        return support.parse_csv((call.folder / "results.csv").read_text())

    return call


def of(rows, **wanted):
    return [row for row in rows if wanted.items() <= row.items()]


def line(text, start):
    return next(each for each in text.splitlines() if each.strip().startswith(start))


def test_a_slower_kernel_is_named_and_the_run_is_an_ordinary_one(time, offbench):
    base = f"{steps(GCC)} {SMALL}"
    other = f"env STANDIN_KERNEL_NS=5500 STANDIN_STACK_BYTES=96 {steps(GCC)} 1 4096 4"
    rows = time("--fail-slower", "--label", "old,=new", "--name", "app", base, other, expect=1)
    assert {row["benchmark"] for row in rows} == {"app"}
    assert [row["launch"] for row in of(rows, config="old", variant="whole")] == list("12345")
    kernel = of(rows, config="'=new", variant="relax#2", metric="device_us")
    assert [(float(r["value"]), r["device_kind"]) for r in kernel] == [
        (pytest.approx(22), "gpu")
    ] * 5
    assert "slower" in line(time.said, "relax#2")
    assert "stack 48 B to 96 B" in line(time.said, "relax#2")
    compared = offbench("compare", time.folder, "--format", "csv", "--only", "metric=device_us")
    assert {(r["base"], r["verdict"]) for r in support.parse_csv(compared)} == {("old", "slower")}
    assert "best variant" not in offbench("summary", time.folder)
    assert json.loads(offbench("export", time.folder, "--format", "google-benchmark"))["benchmarks"]
    offbench("report", time.folder, "-o", "report.html")
    assert "relax#2" in Path("report.html").read_text()


def test_regions_match_across_compilers_shifted_lines_and_inputs(time, tmp_path):
    shifted = tmp_path / "shifted.c"
    shifted.write_text("\n" * 40 + STEPS.read_text().replace("// first", "if (work < 0)"))
    rows = time("--launches", 1, f"{steps(GCC)} {SMALL}", f"{steps(CLANG, shifted)} 1 1 2")
    calls = {(row["config"], row["variant"]): row["value"] for row in of(rows, metric="calls")}
    assert calls == {
        **{("A", name): "4" for name in ("relax#1", "relax#2", "scale#1")},
        ("B", "relax#2"): "2",
        **{(label, "main:data#1"): "1" for label in "AB"},
    }
    assert "calls 4 to 2" in line(time.said, "relax#2")
    assert {"relax#1", "scale#1"} <= set(line(time.said, "Only in A").replace(".", " ").split())


def test_a_side_on_the_host_is_marked_and_fails_the_gate(time):
    command = f"{steps(GCC)} {SMALL}"
    hidden = f"env CUDA_VISIBLE_DEVICES= {command}"
    rows = time("--launches", 2, "--fail-slower", command, hidden, expect=1)
    kinds = {(row["config"], row["device_kind"]) for row in of(rows, variant="whole")}
    assert kinds == {("A", "gpu"), ("B", "host")}
    assert "ran on the host" in line(time.said, "B:")
    assert "ran on the host" in time.messages


def test_a_launch_that_fails_gives_no_figure(time):
    third = "sh -c 'echo >> count; [ $(wc -l < count) != 3 ] || { echo error: full >&2; exit 7; }'"
    rows = time("--launches", 3, "true", third, expect=1)
    assert [row["status"] for row in of(rows, config="A")] == ["ok"] * 3
    last = of(rows, config="B")[-1]
    assert (last["status"], last["value"]) == ("crashed", "")
    assert "exit code 7: error: full" in last["note"]
    assert line(time.said, "B ").split()[1] == "failed"


def test_what_the_trace_did_not_reach_does_not_pass(time):
    hidden = f"env -i {steps(EMULATED)} {SMALL}"
    rows = time("--launches", 2, "--threshold", 900, "--fail-slower", hidden, hidden, expect=3)
    assert {row["device_kind"] for row in rows} == {""}


@pytest.mark.parametrize("source", ["pipe", "file"])
def test_launches_interleave_with_the_same_input_and_no_shell(time, tmp_path, source):
    script = 'read word; echo "$0 $word ${OFFBENCH_TRACE_FOLDER:+traced}" >> log'
    commands = [shlex.join(["sh", "-c", script, label]) + " ; touch planted" for label in "ab"]
    (tmp_path / "input").write_text("given\n")
    with (tmp_path / "input").open() as file:
        time(
            "--launches",
            2,
            *commands,
            **{"stdin": file} if source == "file" else {"input": "given\n"},
        )
    log = [each.strip() for each in (tmp_path / "log").read_text().splitlines()]
    assert log == [f"{s} given" for s in "ababba"] + [f"{s} given traced" for s in "abba"]
    assert not (tmp_path / "planted").exists()


def test_under_a_launcher_the_ranks_are_counted(time):
    command = shlex.join(map(str, [*mpi_jobs.launcher("gcc-host"), "-n", 2, steps(GCC)]))
    rows = time("--launches", 1, f"{command} {SMALL}", env=mpi_jobs.ENV)
    assert {(row["benchmark"], row["ranks"]) for row in rows} == {("steps", "2")}
    assert [row["value"] for row in of(rows, variant="scale#1", metric="calls")] == ["8"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["./absent"], "./absent"),
        (["true 'open"], "quotation"),
        ([""], "command"),
        (["N=1 true"], "env N=1"),
        (["--fail-slower", "true"], "two commands"),
        (["--label", "a,a", "true", "true"], "--label"),
        (["--label", "a", "true", "true"], "--label"),
        (["--launches", "0", "true"], "--launches"),
    ],
)
def test_bad_input_is_refused_before_any_run(offbench, words, cause):
    assert cause in offbench("time", "--output", "run", *words, expect=2)
    assert not Path("run").exists()
