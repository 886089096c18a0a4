"""footprint under an MPI launcher."""

import re
import shutil

import pytest
import standin
import support
from footprint_output import params, readings, unproven
from mpi import mpi_jobs

CONTEXT = standin.CONTEXT_MIB


def launch(config, ranks, *args, through=(), env=None):
    command = (*through, support.program(config, "footprint"), "--size", "8MiB", *args)
    return mpi_jobs.run(config, (ranks, *command), env=env)


def test_ranks_of_unequal_size_each_use_their_own_device():
    done = launch("clang-emulated", 3, "--csv", "-")
    assert done.returncode == 0, done.stderr
    rows = support.parse_csv(done.stdout)
    assert {(row["status"], row["ranks"]) for row in rows} == {("ok", "3")}
    for rank in range(3):
        held = [readings(rows, "present_mib", rank=str(rank), on=on)["mapped"] for on in "0123"]
        assert held == [8 * (rank + 1) * (device == rank) for device in range(4)]
    steps = list(readings(rows, "resident_mib", rank="1"))
    assert steps[:2] == ["before-mpi-init", "after-mpi-init"]


def test_without_bind_gpu_every_rank_has_a_context_on_every_gpu(tmp_path):
    text = launch("clang-nvptx", 2, env=standin.Node(tmp_path, gpus=2).env).stdout
    assert unproven(text, "before-mpi-init") == [[CONTEXT, CONTEXT]] * 2
    opened, mapped = unproven(text, "opened"), unproven(text, "mapped")
    assert [mapped[rank][rank] - opened[rank][rank] for rank in (0, 1)] == [8, 16]
    assert text.count("through bind-gpu") == 2


def test_with_bind_gpu_none_has_a_stray(tmp_path):
    env = standin.Node(tmp_path, gpus=2).env
    text = launch("clang-nvptx", 2, through=["bind-gpu"], env=env).stdout
    assert unproven(text, "after-mpi-init") == [[CONTEXT, 0], [0, CONTEXT]]
    assert (text.count("bound=yes"), text.count("no stray context")) == (2, 2)


def test_card_totals_count_all_ranks_and_still_find_the_strays(tmp_path):
    node = standin.Node(tmp_path, gpus=2, processes="other-pids")
    text = launch("clang-nvptx", 2, env=node.env).stdout
    assert unproven(text, "after-mpi-init") == [[2 * CONTEXT, 2 * CONTEXT]] * 2
    assert (text.count("card's total"), text.count("stray context on GPU")) == (2, 2)


@pytest.mark.parametrize("flags", [("--variant", "pool"), ("--size", "1,2"), ("--size", "900TiB")])
def test_bad_input_ends_every_rank_with_one_message(flags):
    done = launch("gcc-host", 2, "--device", "host", *flags)
    complaints = re.findall(r"^footprint: (?!rank \d+ on )", done.stderr, re.MULTILINE)
    assert (done.returncode, len(complaints)) == (2, 1)


def test_a_build_without_mpi_runs_alone_and_explains_itself_under_a_launcher(tmp_path):
    program = support.program("gcc-host", "footprint")
    alone = shutil.copy(program, tmp_path)
    (tmp_path / "lib").symlink_to(program.with_name("lib"))
    flags = ("--variant", "device", "--size", "1KiB")
    batch_script = support.rows(alone, *flags, env={"SLURM_LOCALID": "0"})
    assert {(row["status"], "rank" in params(row)) for row in batch_script} == {("ok", False)}
    done = support.run(alone, *flags, env={"OMPI_COMM_WORLD_LOCAL_RANK": "0"})
    assert done.returncode == 2
    assert "MPI" in done.stderr
