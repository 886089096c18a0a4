"""`offbench trace` under MPICH's mpirun and under srun."""

import shlex
import sys

import pytest
import support
from cluster_jobs import CONFIG
from mpi.test_launchers import SOURCES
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


def test_from_the_shell_of_an_interactive_srun(slurm, tmp_path):
    places = support.compile_c(tmp_path / "place", *SOURCES)
    program = traced.built(CONFIG, "faults.c")
    trace = shlex.join(
        map(str, (*traced.TRACE, "--json", "trace.json", "--", program, "early-map"))
    )
    (tmp_path / "typed").write_text(
        f"{places} > shell\n"
        f"srun --overlap -n 3 {places} > ranks\n"
        f"srun --overlap -n 3 {trace} > said 2>&1\n"
        f"sbatch --output=batch --wrap='{places}; touch ended'\n"
        "for try in $(seq 200); do [ -e ended ] || sleep 0.1; done; exit\n"
    )
    terminal = (sys.executable, "-c", "import pty, sys; pty.spawn(sys.argv[1:])")
    slurm.run(*terminal, "srun", "-n", 3, "--pty", "bash", "--rcfile", "typed", cwd=tmp_path)
    shell, batch, ranks = ((tmp_path / name).read_text() for name in ("shell", "batch", "ranks"))
    assert shell == batch == "0 0\n"
    assert sorted(ranks.splitlines()) == [f"{rank} 3" for rank in range(3)]
    assert (tmp_path / "said").read_text().count("summed over 3 ranks") == 1
