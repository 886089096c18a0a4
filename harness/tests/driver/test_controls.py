"""A variant is sampled in turns with its control, and its row says what that took."""

import itertools
import re

import pytest
import standin
import support

COLUMNS = ("control", "control_us", "share")


def stream(variant="copy", size=4096, repeat=1):
    return ("stream", "--variant", variant, "--size", size, "--type", "f64", "--repeat", repeat)


def control_of(row):
    return tuple(row[column] for column in COLUMNS)


@pytest.mark.parametrize("variant", ["copy", "triad"])
def test_the_share_is_the_ratio_of_the_two_speeds(posing_gpu, variant):
    (row,) = posing_gpu().rows(*stream(variant))
    assert row["control"] == "device-copy"
    control_gbps = 2 * 8 * 4096 / float(row["control_us"]) / 1e3
    assert float(row["share"]) == pytest.approx(float(row["value"]) / control_gbps, rel=1e-4)


def test_the_control_runs_between_the_samples_and_is_not_counted_among_them(posing_gpu):
    gpu = posing_gpu()
    (row,) = gpu.rows(*stream(repeat=300), "--min-time", 1000)
    work = [event for event in gpu.events() if event in ("launch", "device-copy")]
    runs = [(event, len(list(run))) for event, run in itertools.groupby(work)]
    turn = max(range(len(runs)), key=lambda i: runs[i][1] if runs[i][0] == "launch" else 0)
    assert runs[turn][1] in range(250, 300)
    assert runs[turn + 2][1] >= 50
    assert row["samples"] == "300"


def test_the_flag_leaves_the_control_out(posing_gpu):
    gpu = posing_gpu()
    (row,) = gpu.rows(*stream(), "--no-control")
    assert (row["status"], *control_of(row)) == ("ok", "", "", "")
    assert "device-copy" not in gpu.events()


def test_a_control_has_none_of_its_own(posing_gpu):
    (row,) = posing_gpu().rows(*stream("device-copy"))
    assert (row["status"], *control_of(row)) == ("ok", "", "", "")


def test_a_control_that_cannot_run_here_costs_the_case_nothing():
    name, *args = stream()
    (row,) = support.rows(support.program("clang-emulated", name), *args)
    assert (row["status"], row["note"], *control_of(row)) == ("ok", "", "", "", "")


def test_a_wrong_control_gives_no_share(posing_gpu):
    """The stand-in runs no kernel that is launched through the driver."""
    (row,) = posing_gpu().rows("overhead", "--variant", "target", "--repeat", 2)
    assert (row["status"], *control_of(row)) == ("ok", "", "", "")
    assert re.search("driver-launch.* wrong", row["note"])


def test_a_case_with_no_room_beside_it_is_timed_alone(posing_gpu):
    gpu = posing_gpu(gpus=[standin.Gpu(memory_mib=standin.CONTEXT_MIB + 60)])
    (row,) = gpu.rows(*stream(size=1 << 20))
    assert (row["status"], *control_of(row)) == ("ok", "", "", "")
    assert "device-copy" in row["note"]


def test_a_transfer_has_the_drivers_copy_of_its_own_kind_of_memory(posing_gpu):
    variants = "update-pageable,job-pageable,update-pinned,job-managed"
    args = ("--variant", variants, "--size", 4096, "--managed", "--repeat", 1)
    rows = posing_gpu().rows("transfer", *args)
    assert {(row["variant"], row["control"], row["share"] != "") for row in rows} == {
        ("update-pageable", "driver-pageable", True),
        ("job-pageable", "driver-pageable", False),
        ("update-pinned", "driver-pinned", True),
        ("job-managed", "", False),
    }


def test_the_table_shows_the_share_from_the_turns(posing_gpu, tmp_path):
    table = posing_gpu().run(*stream(), "--csv", tmp_path / "rows.csv").stdout
    (row,) = support.parse_csv((tmp_path / "rows.csv").read_text())
    (shown,) = (word for word in table.split() if word.endswith("%"))
    assert "of the driver" in table
    assert float(shown[:-1].replace(",", "")) == pytest.approx(100 * float(row["share"]), rel=0.01)
