"""`offbench trace` under MPICH's mpirun and under srun."""

import pytest
from cluster_jobs import CONFIG
from tracing import traced


@pytest.mark.parametrize("is_inside", [True, False])
@pytest.mark.parametrize(("where", "launcher"), [("mpich", "mpirun"), ("slurm", "srun")])
def test_a_job_gets_one_summary(request, tmp_path, where, launcher, is_inside):
    path, start = tmp_path / "trace.json", (launcher, "-n", 3)
    trace = (*traced.TRACE, "--json", path, "--")
    words = (*start, *trace) if is_inside else (*trace, *start)
    program = traced.built(CONFIG, "faults.c")
    done = request.getfixturevalue(where).run(*words, program, "early-map", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    found = traced.read(path, done)
    assert found.said.count("summed over 3 ranks") == 1
    assert found.region("faults.c", "add")["devices"] == [0, 1, 2]
    assert found.finding("stray-context")["bytes"] == 2 * traced.ARRAY
    assert [each.name for each in tmp_path.iterdir()] == [path.name]
