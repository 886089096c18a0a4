"""Whatever goes wrong, and on however many ranks: one message, an exit code, and no hang."""

import mpi_jobs
import pytest
import support

CONFIG = "clang-emulated"
SUMMA = ("mpi-matmul", "--size", 128, "--type", "f64", "--variant", "summa", "--repeat", 1)
PAIR = ("mpi-exchange", "--size", 100, "--variant", "staged", "--pattern", "pair", "--repeat", 1)
NO_DEVICES = ("env", "OMP_TARGET_OFFLOAD=DISABLED")


def assert_ends(done, code, message):
    assert done.returncode == code, done.stderr
    (said,) = mpi_jobs.complaints(done)
    assert message in said


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        (("mpi-matmul", "--sise", 8), 2, "'--sise'"),
        (("mpi-matmul", "--grid", "2x2"), 2, "--grid was given '2x2'"),
        (("mpi-matmul", "--scaling", "wek"), 2, "--scaling was given 'wek'"),
        (("mpi-matmul", "--size", 3000000), 2, "[no-room]"),
        (("mpi-matmul", "--device", 9), 3, "device 9"),
        (("mpi-matmul", "--csv", "/no/such/folder.csv"), 2, "'/no/such/folder.csv'"),
        (("mpi-exchange", "--pattern", "ring"), 2, "--pattern was given 'ring'"),
        (("mpi-exchange", "--size", "2GiB"), 2, "1GiB"),
    ],
)
def test_bad_input_is_refused_once(command, code, message):
    assert_ends(mpi_jobs.run(CONFIG, (3, *command)), code, message)


@pytest.mark.parametrize(("device", "message"), [("0", "rank 1: device 0"), ("auto", "rank 1 on ")])
def test_only_some_ranks_lack_a_device(device, message):
    command = (*SUMMA, "--device", device)
    assert_ends(mpi_jobs.run(CONFIG, (1, *command), (2, *NO_DEVICES, *command)), 3, message)


@pytest.mark.parametrize(
    ("name", "command", "message"),
    [
        ("bad-panel", SUMMA, "rank 1: "),
        ("bad-byte", PAIR, "rank 1: 1 of the 100 bytes"),
        ("goes-deaf", PAIR, "from rank 0"),
    ],
)
def test_a_wrong_result_on_one_rank_fails_the_case(fault, name, command, message):
    command = (*command, "--csv", "-")
    done = mpi_jobs.run(CONFIG, (1, *command), (1, *fault(name), *command))
    assert_ends(done, 1, message)
    assert {(row["status"], row["value"]) for row in support.parse_csv(done.stdout)} == {
        ("wrong", "")
    }


@pytest.mark.parametrize(("shell", "code"), [({}, 2), ({"SLURM_PTY_PORT": "1"}, 0)])
def test_one_of_several_tasks_runs_alone_only_from_an_interactive_shell(shell, code):
    task = {"SLURM_LOCALID": "0", "SLURM_STEP_NUM_TASKS": "4", **mpi_jobs.ENV, **shell}
    done = support.run(support.program(CONFIG, "mpi-matmul"), *SUMMA[1:], env=task)
    assert (done.returncode, "4 ranks" in done.stderr) == (code, code == 2)


def test_a_killed_rank_ends_the_others(fault):
    command = (*SUMMA, "--csv", "-")
    done = mpi_jobs.run(CONFIG, (1, *command), (1, *fault("killed"), *command))
    assert done.returncode != 0
    assert ",ok," not in done.stdout
    assert "signal 9" in done.stderr + done.stdout


@pytest.mark.parametrize("name", ["mpi-matmul", "mpi-exchange"])
def test_questions_and_refusals_need_no_launcher(name):
    program = support.program(CONFIG, name)
    assert all(support.run(program, flag).stdout for flag in ("--help", "--list", "--version"))
    assert_ends(support.run(program, "--seed", "x"), 2, "--seed was given 'x'")
