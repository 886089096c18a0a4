"""The manual's recipe for `git bisect`, on a repository whose compiler is a wrapper around GCC.

It builds a program for each step, so `make test` runs it only where TESTS names it.
"""

import os
import shutil

import support

# Each parallel region does this first.
FAULT = """#include <stdlib.h>
#include <unistd.h>
void __real_GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags);
void __wrap_GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags) {
    %s;
    __real_GOMP_parallel(body, data, threads, flags);
}
"""
WRAPPER = """#!/bin/sh
case " $* " in *" -c "*) ;; *" -o "*) set -- "$@" -Wl,--wrap=GOMP_parallel %s ;; esac
exec gcc "$@"
"""
SLOW = "usleep(5000)"
COMMITS = {"good": "", "fine": "", "crash": "abort()", "mended": "", "slow": SLOW, "bad": SLOW}


def test_it_finds_the_slowdown_and_skips_the_crash(tmp_path):
    repository = tmp_path / "compiler"
    repository.mkdir()
    (tools := tmp_path / "tools").mkdir()
    (tools / "ninja").symlink_to(shutil.which("true"))
    env = {
        "PATH": f"{tools}:{os.environ['PATH']}",
        "TMPDIR": str(tmp_path),
        "SUITE": str(support.ROOT),
        "GOOD": str(tmp_path / "gcc"),
        "TRIED": str(repository / "gcc"),
        "CONFIG": "gcc-host",
        "VARIANT": "host",
        "SIZE": "1000",
        "OMP_NUM_THREADS": "1",
    }

    def git(*words):
        who = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        done = support.run("git", *who, *words, cwd=repository, env=env, timeout=400)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    git("init")
    for name, fault in COMMITS.items():
        planted = tmp_path / f"{name}.o"
        made = support.run("gcc", "-c", "-fPIC", "-xc", "-", "-o", planted, input=FAULT % fault)
        assert made.returncode == 0, made.stderr
        (repository / "gcc").write_text(WRAPPER % planted)
        (repository / "gcc").chmod(0o755)
        git("add", "gcc")
        git("commit", "-m", name)
        git("tag", name)
        if name == "good":
            shutil.copy(repository / "gcc", tmp_path)
    git("bisect", "start", "bad", "good")
    # The planted pause is over a thousand times the kernel, so no noise comes near this threshold.
    judged = ("--threshold", "900", "--only", "type=f64,params=operation=sum")
    try:
        git("bisect", "run", support.ROOT / "examples/bisect-step.sh", *judged)
    finally:
        for side in ("good", "tried"):
            shutil.rmtree(support.BUILD / f"gcc-host-{side}", ignore_errors=True)
    notes = [line for line in git("bisect", "log").splitlines() if line.startswith("#")]
    said = {(line.split()[1], line.split()[-1]) for line in notes}
    assert {("skip:", "crash"), ("good:", "mended"), ("first", "slow")} <= said
