import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mpi_rows import exchange, summa
from report.wording import carries

from offbench import cli
from offbench.analysis.projection import model
from offbench.findings import figures
from offbench.findings.projection import inputs_of
from offbench.results.writer import header_line, row_line

CUBE = (4096, 4096, 4096)


@pytest.mark.parametrize(("flops", "link"), [(1e12, 1e11), (1e14, 1e9)])
def test_the_slower_of_multiplying_and_broadcasting_sets_the_pace(flops, link):
    """On a 2x2 grid there are 16 panels of 256. Each takes two messages of 2048 x 256 doubles,
    and a 2048 x 2048 x 256 multiply."""
    travel, multiply = 2 * (1e-5 + 2048 * 256 * 8 / link), 2 * 2048 * 2048 * 256 / flops
    expected = 16 * max(travel, multiply) + min(travel, multiply)
    assert model.seconds(CUBE, "f64", 4, model.Machine(flops, 1e-5, link)) == pytest.approx(
        expected
    )


def test_every_panel_but_the_first_is_added():
    free = model.Machine(1e30, 0, 1e30, memory_bytes_per_second=1e12)
    assert model.seconds(CUBE, "f32", 4, free) == pytest.approx(15 * 3 * 2048 * 2048 * 4 / 1e12)


def test_short_broadcasts_take_a_tree_and_long_ones_a_ring():
    machine = model.Machine(1, 1e-5, 1e9)
    assert model.broadcast_seconds(0, 32, machine) == pytest.approx(5e-5)
    assert model.broadcast_seconds(1e12, 32, machine) == pytest.approx(2 * 31 / 32 * 1e3)


@given(st.tuples(*[st.integers(1, 10**6)] * 3), st.integers(1, 1024), st.floats(1e6, 1e13))
def test_no_projection_beats_perfect_scaling(shape, gpus, link):
    projection = model.project(shape, "f64", gpus, model.Machine(5e13, 1e-6, link, 3e12))
    assert 0 < projection.strong <= projection.as_parts * (1 + 1e-9) <= 1 + 1e-6
    assert 0 < projection.weak <= 1 + 1e-9


def test_inputs_come_from_one_rank_and_the_link_between_nodes():
    rows = [summa(1, 40_000), summa(2, 70_000), summa(1, 90_000, type="f32")]
    rows += [summa(1, 55_000, benchmark="matmul", variant="cublas", reference="cuBLAS")]
    rows += [*exchange("staged", 30, 2), *exchange("pinned", 20, 10), *exchange("direct", 5, 600)]
    rows += exchange("pinned", 25, 8, "transport=ucx gpus=2 nodes=2")
    machine = inputs_of(figures(rows), "f64").machine()
    assert (machine.flops, machine.latency) == pytest.approx((4e13, 25e-6))
    assert machine.link_bytes_per_second == pytest.approx(8e9)


def test_the_command_labels_the_projection_and_its_sources(tmp_path, capsys):
    rows = [summa(1, 40_000), *exchange("staged", 30, 2, "transport=ob1/sm gpus=1")]
    (tmp_path / "r.csv").write_text(header_line() + "".join(map(row_line, rows)))
    assert cli.main(["scaling", str(tmp_path / "r.csv"), "--bandwidth", "25"]) == 0
    text = capsys.readouterr().out
    assert text.startswith("PROJECTION")
    assert carries(text, "no latency", "share")
    assert any(carries(line, "bandwidth", "25.0", "given") for line in text.splitlines())
    assert ["1", "1x1", "40.0", "100.0%", "100.0%", "100.0%"] in map(str.split, text.splitlines())


def test_the_command_names_what_is_missing(capsys):
    assert cli.main(["scaling", "--gflops", "100"]) == 2
    assert re.findall(r"--\w+", capsys.readouterr().err) == ["--latency", "--bandwidth"]
    assert cli.main(["scaling", "--latency", "1"]) == 2
    assert re.findall(r"--\w+", capsys.readouterr().err) == ["--gflops", "--bandwidth"]


def scaling(tmp_path, capsys, rows, *flags):
    (tmp_path / "r.csv").write_text(header_line() + "".join(map(row_line, rows)))
    assert cli.main(["scaling", str(tmp_path / "r.csv"), *flags]) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize("params", ["transport=ob1/sm gpus=1", "transport=ob1/sm"])
def test_ranks_that_may_share_a_gpu_give_no_link(tmp_path, capsys, params):
    text = scaling(tmp_path, capsys, [summa(1, 40_000), *exchange("pinned", 33, 7.77, params)])
    assert "7.77" not in text
    assert "33.0 us" not in text
    assert "TFLOP/s" not in text
    assert "no link" in text.splitlines()[-1]


def test_a_slower_link_between_gpus_is_taken_before_a_faster_copy_within_one():
    rows = [summa(1, 40_000), *exchange("pinned", 5, 300, "gpus=1"), *exchange("staged", 30, 2)]
    assert inputs_of(figures(rows), "f64").values["bandwidth"] == pytest.approx(2)
    rows = [summa(1, 40_000), *exchange("pinned", 5, 9, "nodes=2")]
    assert inputs_of(figures(rows), "f64").values["bandwidth"] == pytest.approx(9)


def test_the_link_that_the_verdict_asks_for_is_just_enough(tmp_path, capsys):
    def verdict(bandwidth):
        rows = [summa(1, 40_000), *exchange("pinned", 5, bandwidth)]
        return scaling(tmp_path, capsys, rows).splitlines()[-1]

    needed = float(re.search(r"([\d.]+) GB/s", verdict(1))[1])
    assert "GB/s" in verdict(0.98 * needed)
    assert "GB/s" not in verdict(1.003 * needed)
    assert carries(verdict(1.003 * needed), "close", "4 GPUs", "80%")


def test_no_link_is_asked_for_where_none_would_do(tmp_path, capsys):
    rows = [summa(1, 40_000), *exchange("pinned", 5, 9, "gpus=1")]
    text = scaling(tmp_path, capsys, rows, "--size", "64", "--latency", "100")
    assert "none is enough" in text
    assert carries(text.splitlines()[-1], "One large", "no link")


def test_a_cpus_speed_gives_no_verdict_on_gpus(tmp_path, capsys):
    rows = [summa(1, 40, device_kind="emulated"), *exchange("staged", 5, 9, device_kind="emulated")]
    assert carries(scaling(tmp_path, capsys, rows).splitlines()[-1], "CPU", "--gflops")
    assert "4 GPUs" in scaling(tmp_path, capsys, rows, "--gflops", "40000").splitlines()[-1]
