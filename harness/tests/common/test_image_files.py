"""The files in /tmp from which LLVM's runtime loads an emulated device's code do not pile up."""

import re
import sys
from pathlib import Path

import support
from tracing import traced


def loaded_images(folder, *words):
    """As the dynamic loader reports them, in each process that the command starts."""
    env = {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(folder / "loader")}
    (work := folder / "work").mkdir()
    done = support.run(*words, env=env, cwd=work)
    assert done.returncode == 0, done.stderr
    said = "".join(log.read_text() for log in folder.glob("loader.*"))
    return set(map(Path, re.findall(r"/tmp/tmpfile_\w{6}", said)))


def test_a_benchmark_leaves_none_on_any_device(tmp_path):
    words = ("--device", "all", "--variant", "plain", "--size", 99, "--repeat", 1)
    images = loaded_images(tmp_path, support.program("clang-emulated", "reduce"), *words)
    assert len(images) > 1
    assert not any(image.exists() for image in images)


def test_nor_do_the_extra_runs_of_a_users_program(tmp_path):
    program = traced.built(traced.EMULATED, support.ROOT / "harness/tests/checking/right.c")
    words = (sys.executable, support.ROOT / "offbench", "trace", "--check", "--", program, "halos")
    images = loaded_images(tmp_path, *words)
    assert len(images) > 1
    assert not any(image.exists() for image in images)
