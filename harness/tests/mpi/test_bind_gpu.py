import os
import subprocess

import pytest
import standin
import support

VARIABLES = [
    "OMPI_COMM_WORLD_LOCAL_RANK",
    "MV2_COMM_WORLD_LOCAL_RANK",
    "MVP_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID",
    "PALS_LOCAL_RANKID",
    "FLUX_TASK_LOCAL_ID",
    "SLURM_LOCALID",
]
LISTS = {
    "CUDA": "CUDA_VISIBLE_DEVICES",
    "ROCR": "ROCR_VISIBLE_DEVICES",
    "HIP": "HIP_VISIBLE_DEVICES",
    "ZE": "ZE_AFFINITY_MASK",
    "ORDINAL": "GPU_DEVICE_ORDINAL",
}
SHOW = ("printenv", "CUDA_VISIBLE_DEVICES")


def bind(*words, config="gcc-host", **env):
    command = [support.program(config, "bind-gpu"), *words]
    env = {"PATH": os.environ["PATH"], **env}
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("variable", VARIABLES)
def test_each_launchers_rank_picks_in_turn_and_outranks_slurms(variable):
    allowed = {"CUDA_VISIBLE_DEVICES": "7,GPU-a1b2,MIG-c3"}
    shown = [bind(*SHOW, **allowed | {"SLURM_LOCALID": "0", variable: r}).stdout for r in "01234"]
    assert "".join(shown).split() == ["7", "GPU-a1b2", "MIG-c3", "7", "GPU-a1b2"]


@pytest.mark.parametrize("config", ["gcc-host", "clang-nvptx"])
def test_with_no_list_it_counts_the_gpus_and_creates_no_context(tmp_path, config):
    node = standin.Node(tmp_path, gpus=3)
    shown = [bind(*SHOW, config=config, SLURM_LOCALID=rank, **node.env).stdout for rank in "0123"]
    assert "".join(shown).split() == ["0", "1", "2", "0"]
    assert node.events() == []


def test_each_mig_instance_is_a_gpu_to_take(tmp_path):
    node = standin.Node(tmp_path, gpus=[standin.Gpu(), *standin.instances(3)])
    shown = [bind(*SHOW, SLURM_LOCALID=rank, **node.env).stdout.strip() for rank in "01234"]
    assert shown == [gpu.uuid for gpu in (*node.gpus, node.gpus[0])]


def bind_on(folder, vendor, lists):
    """Rank 1 of a node with three GPUs. `lists` is such as "CUDA=0,1 ZE=2"."""
    nvidia = vendor == "nvidia"
    env = standin.Node(folder, gpus=3).env if nvidia else standin.other_node(folder, vendor, 3)
    given = {LISTS[name]: value for name, value in (pair.split("=") for pair in lists.split())}
    return bind("env", SLURM_LOCALID="1", **env, **given)


@pytest.mark.parametrize(
    ("vendor", "before", "after"),
    [
        ("nvidia", "CUDA=0,2 ROCR=0,2 ZE=0,2", "CUDA=2 ROCR=2 ZE=2"),
        ("nvidia", "CUDA=0,2 ROCR=", "CUDA=2 ROCR="),
        ("nvidia", "ROCR=0", "CUDA=1 ROCR=0"),
        ("amd", "", "ROCR=1"),
        ("amd", "ROCR=4,GPU-a1b2", "ROCR=GPU-a1b2"),
        ("amd", "CUDA=2,3 ROCR=2,3 ZE=2,3 ORDINAL=2,3", "CUDA=0 ROCR=3 ZE=3 ORDINAL=0"),
        ("amd", "CUDA=0,2 ROCR=4,5,6", "CUDA=0 ROCR=6"),
        ("amd", "CUDA=0 ROCR=4,5,6 HIP=2,1", "CUDA=0 ROCR=5 HIP=0"),
        ("amd", "CUDA=0,2", "CUDA=0 ROCR=2"),
        ("intel", "", "ZE=1"),
        ("intel", "ZE=", "ZE=1"),
        ("intel", "ZE=0.0,0.1,1.0", "ZE=0.1"),
        ("intel", "CUDA=-1 ZE=2,3", "CUDA=-1 ZE=3"),
        ("intel", "CUDA=2,3 ROCR=2,3 ZE=2,3", "CUDA=0 ROCR=3 ZE=3"),
    ],
)
def test_each_vendors_list_is_narrowed(tmp_path, vendor, before, after):
    done = bind_on(tmp_path, vendor, before)
    env = dict(line.split("=", 1) for line in done.stdout.splitlines())
    assert [f"{key}={env[name]}" for key, name in LISTS.items() if name in env] == after.split()


@pytest.mark.parametrize(
    ("vendor", "lists", "named"),
    [
        ("nvidia", "CUDA= ROCR=0,1", ("CUDA_VISIBLE_DEVICES", "''")),
        ("amd", "ROCR=NoDevFiles", ("ROCR_VISIBLE_DEVICES", "'NoDevFiles'")),
        ("amd", "CUDA=-1", ("CUDA_VISIBLE_DEVICES", "'-1'")),
        ("amd", "ROCR=4,5 HIP=5", ("HIP_VISIBLE_DEVICES", "GPU 5", "ROCR_VISIBLE_DEVICES")),
        ("intel", "ZE=NoDevFiles", ("ZE_AFFINITY_MASK", "'NoDevFiles'")),
    ],
)
def test_a_list_that_leaves_no_gpu_is_named(tmp_path, vendor, lists, named):
    done = bind_on(tmp_path, vendor, lists)
    assert (done.returncode, done.stdout) == (3, "")
    assert all(word in done.stderr for word in named)


def test_arguments_and_exit_code_pass_through():
    words = ["a b", "", "--help", "$HOME", "*", "--"]
    script = 'printf "[%s]" "$@"; exit 42'
    done = bind("sh", "-c", script, "sh", *words, SLURM_LOCALID="0", CUDA_VISIBLE_DEVICES="0")
    assert (done.returncode, done.stdout) == (42, "".join(f"[{word}]" for word in words))


@pytest.mark.parametrize(
    ("words", "rank", "allowed", "code", "message"),
    [
        (SHOW, None, "0", 2, "local rank"),
        (SHOW, "x", "0", 2, "SLURM_LOCALID was given 'x'"),
        (SHOW, "-1", "0", 2, "SLURM_LOCALID was given '-1'"),
        (SHOW, "0", "", 3, "''"),
        (SHOW, "0", "-1", 3, "'-1'"),
        (SHOW, "0", "NoDevFiles", 3, "'NoDevFiles'"),
        (SHOW, "0", ",", 3, "','"),
        (SHOW, "0", None, 3, "lists no GPU"),
        ((), "0", "0", 2, "program"),
        (("--gpu", "true"), "0", "0", 2, "program"),
        (("no-such-program",), "0", "0", 127, "'no-such-program'"),
    ],
)
def test_refusals(tmp_path, words, rank, allowed, code, message):
    given = {"SLURM_LOCALID": rank, "CUDA_VISIBLE_DEVICES": allowed}
    env = standin.Node(tmp_path, gpus=0).env | {k: v for k, v in given.items() if v is not None}
    done = bind(*words, **env)
    assert (done.returncode, done.stdout) == (code, "")
    assert message in done.stderr


def test_help_needs_no_launcher():
    done = bind("--help")
    assert done.returncode == 0
    assert all(word in done.stdout for word in ["bind-gpu PROGRAM", *VARIABLES])
