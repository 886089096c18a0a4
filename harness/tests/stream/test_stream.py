"""The stream program."""

import pytest
import sabotage
import standin
import support

LOOPS = ("copy", "scale", "add", "triad", "dot")
KERNELS = [f"{loop}{suffix}" for loop in LOOPS for suffix in ("", "-tuned")]
QUIET = {"OMP_WAIT_POLICY": "passive"}


def stream(*args, config="clang-emulated", env=None, **options):
    program = support.program(config, "stream")
    return support.rows(program, "--repeat", 1, *args, env=QUIET | (env or {}), **options)


@pytest.mark.parametrize(
    ("config", "device", "kind"),
    [
        ("clang-emulated", 2, "emulated"),
        ("clang-nvptx", "host", "host"),
        ("gcc-host", "host", "host"),
    ],
)
def test_every_loop_is_right_on_both_sides_of_a_tile(config, device, kind):
    sizes = ["1", "31", "255", "256", "257", "511", "512", "513", "70001"]
    rows = stream("--device", device, "--size", ",".join(sizes), "--type", "f32,f64", config=config)
    ran = [row for row in rows if row["variant"] != "device-copy"]
    cases = [(v, t, s) for s in sizes for t in ("f32", "f64") for v in KERNELS]
    assert [(row["variant"], row["type"], row["size"]) for row in ran] == cases
    assert {(r["status"], r["device_kind"], r["metric"], r["unit"], r["error"]) for r in ran} == {
        ("ok", kind, "gbps", "GB/s", "0")
    }
    assert all(float(row["value"]) > 0 and int(row["threads"]) > 0 for row in ran)


@pytest.mark.parametrize("config", ["clang-nvptx", "gcc-nvptx"])
@pytest.mark.parametrize("geometry", [(), ("--teams", 7, "--threads", 3)])
def test_every_loop_is_right_on_a_gpu(config, geometry):
    args = ("--device", support.gpu(config), "--size", "1,513,1000003", "--type", "f32,f64")
    rows = stream(*args, *geometry, config=config)
    assert {(row["status"], row["device_kind"]) for row in rows} == {("ok", "gpu")}


def test_the_driver_copies_only_on_a_gpu(tmp_path):
    (row,) = stream("--variant", "device-copy", "--size", 100)
    assert (row["status"], row["value"], "NVIDIA" in row["note"]) == ("skipped", "", True)
    rows = stream("--size", 70001, env=sabotage.posing_as_gpu(standin.Node(tmp_path)))
    assert [(row["variant"], row["status"]) for row in rows][-1] == ("device-copy", "ok")


def test_a_size_with_a_unit_is_bytes():
    rows = stream("--variant", "copy", "--size", "4KiB,4096", "--type", "f32,f64")
    assert [row["size"] for row in rows] == ["1024", "512", "4096", "4096"]


def test_geometry_is_asked_for_and_recorded():
    rows = stream("--size", 5000, "--teams", 2, "--threads", 1, "--variant", "triad,dot-tuned")
    assert {(r["status"], r["params"], r["threads"]) for r in rows} == {
        ("ok", "teams=2 threads=1", "1")
    }


@pytest.mark.parametrize("variant", KERNELS)
def test_one_lost_element_is_wrong(variant):
    args = ("--variant", variant, "--size", 100003, "--type", "f32")
    (row,) = stream(*args, env=sabotage.env(shorten=100003), expect=1)
    assert (row["status"], row["value"]) == ("wrong", "")
    assert row["note"].startswith("the sum is" if "dot" in variant else "c[100002] is nan")


def test_the_check_reaches_past_its_first_window():
    n = (32 << 20) // 8 + 5
    (row,) = stream("--variant", "add", "--size", n, env=sabotage.env(shorten=n), expect=1)
    assert row["note"].startswith(f"c[{n - 1}] is nan")


@pytest.mark.parametrize("first", [1, 3])
def test_a_kernel_on_the_host_is_a_fallback(first):
    args = ("--device", 0, "--size", 1000, "--variant", "triad-tuned")
    (row,) = stream(*args, env=sabotage.env(host_from=first), expect=1)
    assert (row["status"], row["device_kind"], row["value"]) == ("fallback", "host", "")


def test_a_loop_that_cannot_fit_the_time_limit_is_skipped():
    (row,) = stream("--variant", "triad", "--size", "8MiB", "--time-limit", 0)
    assert row["status"] == "skipped"
    assert "--time-limit" in row["note"]


@pytest.mark.parametrize(
    "size", ["0", "-5", "", "1.5", "1e9", "4B", "1GB", "0KiB", "9" * 30, "8,", "900TiB", 1 << 45]
)
def test_a_bad_size_is_refused_before_the_csv_is_replaced(size, tmp_path):
    csv = tmp_path / "kept.csv"
    csv.write_text("kept")
    result = support.run(support.program("gcc-host", "stream"), "--size", size, "--csv", csv)
    assert (result.returncode, csv.read_text()) == (2, "kept")
    assert "size" in result.stderr


def test_arrays_past_a_gpus_free_memory_are_refused(tmp_path):
    node = standin.Node(tmp_path, [standin.Gpu(memory_mib=3000)])
    program = support.program("clang-emulated", "stream")
    result = support.run(program, env=sabotage.posing_as_gpu(node))
    assert result.returncode == 2
    assert all(word in result.stderr for word in ("1GiB", "f64", "3.0 GiB"))


def test_with_no_turns_the_table_takes_each_share_from_the_rows(tmp_path):
    program = support.program("clang-emulated", "stream")
    env = sabotage.posing_as_gpu(standin.Node(tmp_path))
    args = ("--variant", "triad,device-copy", "--size", 999, "--repeat", 1, "--no-control")
    text = support.run(program, *args, "--csv", tmp_path / "rows.csv", env=env).stdout
    triad, copy = (
        float(r["value"]) for r in support.parse_csv((tmp_path / "rows.csv").read_text())
    )
    shares = [float(line.split()[6].rstrip("%")) for line in text.splitlines()[-2:]]
    assert shares == pytest.approx([100 * triad / copy, 100], abs=0.06)
