"""Bad input ends at once, with a message that names the value, and loses nothing."""

import resource

import pytest
import standin
import support


def refused(*args, config="gcc-host", code=2, **options):
    result = support.run(support.program(config, "matmul"), *args, **options)
    assert (result.returncode, result.stdout) == (code, "")
    return result.stderr


@pytest.mark.parametrize(
    "size",
    ["0", "-4", "abc", "", "1.5", "1e3", "4x4", "4x0x4", "4x4x4x4", " 4", "9" * 30, str(2**32)],
)
def test_bad_sizes(size):
    assert f"'{size}'" in refused("--size", f"8,{size}")


@pytest.mark.parametrize(
    ("flag", "value", "allowed"),
    [
        ("--variant", "fastest", "collapse"),
        ("--type", "f16", "f32 and f64"),
        ("--device", "gpu", "host, all or auto"),
        ("--device", "-1", "host, all or auto"),
        ("--teams", "0", "from 1 to"),
        ("--threads", "many", "from 1 to"),
        ("--repeat", "-1", "from 1 to"),
        ("--min-time", "nan", "seconds"),
        ("--time-limit", "-1", "seconds"),
        ("--seed", "1.5", "whole number"),
        ("--csv", "/nonexistent/out.csv", "can't be written"),
        ("--csv", "/dev/full", "No space"),
    ],
)
def test_bad_values(flag, value, allowed):
    message = refused(flag, value)
    assert f"'{value}'" in message
    assert allowed in message


def test_bad_flags():
    assert "'--siez'" in refused("--siez", 4)
    assert "--size A,B" in refused("--size")
    assert "OFFBENCH_ISA is 'mmx'" in refused(env={"OFFBENCH_ISA": "mmx"})


def test_dump_takes_one_case_and_a_folder(tmp_path):
    assert "takes one case" in refused("--dump", tmp_path)
    (tmp_path / "file").touch()
    case = ["--variant", "host-serial", "--type", "f32"]
    assert "not a folder" in refused(*case, "--dump", tmp_path / "file")


def test_a_refused_run_leaves_the_old_csv(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("earlier results")
    refused("--csv", path, "--size", 10**6)
    refused("--csv", path, "--device", 7, code=3)
    assert path.read_text() == "earlier results"


def test_a_size_past_the_hosts_memory():
    message = refused("--size", 10**6, "--type", "f64")
    assert "21.8 TiB" in message
    assert "are free" in message


def test_a_size_past_the_address_space_limit():
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    assert "1.5 GiB" in refused("--size", 8192, "--type", "f64", preexec_fn=limit)


def test_a_size_past_the_gpus_memory(tmp_path):
    node = standin.Node(tmp_path, [standin.Gpu(memory_mib=4096, foreign_mib=3000)])
    message = refused("--device", 0, "--size", 8192, config="gcc-nvptx", env=node.env)
    assert "on device 0 (Stand-in H100)" in message
    assert "1.6 GiB" in message


def test_a_missing_device_is_never_replaced_by_the_host():
    message = refused("--device", 7, config="clang-emulated", code=3)
    assert support.numbers(message)[:2] == [7, 4]
    refused("--device", 4, config="clang-emulated", code=3)  # the host's own number
    disabled = {"OMP_TARGET_OFFLOAD": "DISABLED"}
    assert "DISABLED" in refused("--device", 0, config="clang-emulated", code=3, env=disabled)
