"""A job gets one summary, with the trace inside its launcher or outside."""

import pytest
import support
import traced
from mpi import mpi_jobs
from traced import ARRAY, CONTEXT, EMULATED, GCC, built, counts, trace


@pytest.fixture(params=["inside", "outside"])
def job(request, tmp_path):
    def call(config, *command, **options):
        launcher = [*mpi_jobs.launcher("gcc-host"), "-n", 3]
        before, after = (launcher, []) if request.param == "inside" else ([], launcher)
        env = traced.node(tmp_path, config, gpus=3) | mpi_jobs.ENV
        found = trace(tmp_path, *after, *command, before=before, env=env, **options)
        assert found.said.count("offbench trace: ") == 1
        assert {each["rank"] for each in found["processes"]} == {0, 1, 2}
        return found

    return call


def test_ranks_that_map_before_they_select_their_gpu(job):
    mpi = (support.BUILD / GCC / "obj" / "mpi-flags").read_text()
    program = built(GCC, "faults.c", f"-O2 -g -DWITH_MPI -Wl,--no-as-needed {mpi}")
    found = job(GCC, program, "early-map")
    add = found.region("faults.c", "add")
    assert (counts(add), add["ranks"]) == ((3, 0, 5 * ARRAY, 3 * ARRAY), [0, 1, 2])
    assert len(add["gpus"]) == 3
    idle, misplaced = (each for each in found["findings"] if each["kind"] == "stray-context")
    assert "rank 1 on GPU 0, rank 2 on GPU 0" in idle["text"]
    assert 0 <= idle["bytes"] - 2 * (CONTEXT + ARRAY) < 4096
    assert (misplaced["line"], misplaced["bytes"]) == (
        traced.line_of("faults.c", "early"),
        2 * ARRAY,
    )
    assert "stray-context" not in job(GCC, program, "early-map", "mended").kinds


def test_a_rank_that_fails_leaves_a_report_and_its_exit_code(job):
    script = '"$0" && touch "done-$$" && until [ "$(ls done-* | wc -l)" = 3 ]; do sleep 0.1; done'
    script += '; [ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" != 1 ] || exit 7; exec sleep 60'
    found = job(EMULATED, "sh", "-c", script, built(EMULATED, "lives.c"), expect=7)
    assert found.region("lives.c", "region")["on_device"] == 9
