"""The applications' block of the scoreboard, and their projection."""

import sys

import pytest
import support

from offbench.analysis.projection import slabs

HEADER = "schema,benchmark,variant,type,size,params,ranks,config,hostname,device,device_kind,"
HEADER += "device_name,status,metric,unit,value,reference\n"


@pytest.fixture
def offbench(tmp_path):
    lines = []
    for name, size, speeds in (
        ("cg", "100x100x100", (2, 8, 10, 0.5)),
        ("lbm", "50x50x50", (1, 2, 4, 1)),
    ):
        for variant, speed in zip(("plain", "standard", "cuda-tuned", "host"), speeds, strict=True):
            where = "host,host,CPU" if variant == "host" else "0,gpu,H100"
            start = f"1,{name},{variant},,{size},,1,clang-nvptx,node,{where},ok"
            label = "CUDA" * (variant == "cuda-tuned")
            lines += [
                f"{start},rate,Gcell/s,{speed},{label}\n",
                f"{start},message_ms,ms,0,{label}\n",
            ]
    (path := tmp_path / "rows.csv").write_text(HEADER + "".join(lines))
    return lambda command, *words: support.run(
        sys.executable, support.ROOT / "offbench", command, path, *words, cwd=tmp_path
    )


def test_the_second_block_has_shares_and_speed_ups(offbench, tmp_path):
    lines = [line.split() for line in offbench("summary").stdout.splitlines()]
    assert ["build", "cg", "lbm", "geometric", "mean"] in lines
    assert "clang-nvptx 20 / 80, 16.0× 25 / 50, 2.00× 22 / 63, 5.66×" in map(" ".join, lines)
    assert not any("reference" in line and "Speed" in line for line in lines)
    assert offbench("report", "-o", "page.html").returncode == 0
    assert "Whole applications" in (tmp_path / "page.html").read_text()


def test_scaling_needs_a_link_and_no_matmul(offbench):
    assert offbench("scaling").returncode == 2
    done = offbench("scaling", "--latency", 5, "--bandwidth", 80)
    # An iteration takes 125 µs on one GPU. On two, its halos add 12 µs and its sums 10.
    assert ["2", "11.83", "74.0%", "85.0%"] in [line.split() for line in done.stdout.splitlines()]


def test_lbm_hides_its_halos_until_the_slabs_are_thin():
    solve, link = slabs.Solve(slabs.METHODS["lbm"], (100, 100, 100), 1, 0), slabs.Link(1e-6, 1e10)
    assert slabs.seconds(solve, link, 4, 100) == pytest.approx(0.25)
    assert slabs.seconds(solve, link, 50, 100) == pytest.approx(0.02 + 50 * 5 * 9e-6)
