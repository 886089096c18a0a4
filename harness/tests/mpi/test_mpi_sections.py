from dataclasses import replace

from mpi_rows import exchange, summa
from report.wording import carries

from offbench.cli import main
from offbench.report.sections import mpi_exchange, mpi_matmul
from offbench.results.writer import header_line, row_line


def test_ranks_with_their_own_gpus_are_scaling():
    (finding,) = mpi_matmul.section([summa(4, 120_000), summa(1, 40_000)]).findings
    assert carries(finding.text, "120,000", "4 GPUs", "75%", "perfect scaling", "1")


def test_ranks_that_share_a_gpu_are_not():
    section = mpi_matmul.section([summa(1, 40_000), summa(4, 9000, gpus=1)])
    assert carries(section.findings[0].text, "9,000", "4 ranks", "1 GPU", "not scaling")
    assert "perfect" not in section.findings[0].text
    assert all("not scaling" in panel.subtitle for c in section.charts for panel in c.panels)


def test_nor_are_ranks_on_emulated_devices():
    rows = [summa(ranks, 2 * ranks, device_kind="emulated", params="") for ranks in (1, 4)]
    assert carries(mpi_matmul.section(rows).findings[0].text, "CPU", "not scaling")


def test_overlap_memory_and_one_process_are_quoted():
    rows = [summa(1, 50), summa(2, 3, "wait_time"), summa(2, 9, "wait_time", variant="no-overlap")]
    rows += [summa(1, 1536, "memory_per_rank"), summa(2, 960, "memory_per_rank")]
    rows += [summa(1, 77, benchmark="matmul", variant="multi-device", params="devices=2")]
    (finding,) = mpi_matmul.section(rows).findings
    assert carries(finding.text, "2 devices", "multi-device", "77.0")
    assert carries(finding.text, "3.00", "9.00", "without overlap")
    assert carries(finding.text, "1,536", "1 rank", "960", "2")


def test_a_projection_needs_a_gpus_kernel_and_link():
    rows = [summa(1, 40_000), *exchange("pinned", 20, 10)]
    (table,) = mpi_matmul.section(rows).tables
    assert "projection" in table.title.lower()
    assert table.rows[-1][0] == "1,024"
    assert not mpi_matmul.section(rows[:1]).tables
    assert not mpi_matmul.section([replace(row, device_kind="emulated") for row in rows]).tables


def test_a_slow_direct_is_called_out_with_its_transport():
    fast = "transport=ob1/smcuda gpus=2"
    rows = [*exchange("staged", 30, 2, fast), *exchange("direct", 40, 600, fast)]
    assert "slower" not in " ".join(f.text for f in mpi_exchange.section(rows).findings)
    rows += [*exchange("staged", 30, 2), *exchange("direct", 25, 1.1)]
    summary, warning = mpi_exchange.section(rows).headlines
    assert carries(summary.text, "64 MiB", "600", "direct", "2.00", "staged")
    assert carries(warning.text, "slower", "staged", "ob1/sm:", "1.10", "2.00")


def test_the_page_draws_both_sections(tmp_path):
    rows = [summa(1, 40_000), summa(1, 0, "wait_time"), *exchange("staged", 30, 2)]
    (tmp_path / "r.csv").write_text(header_line() + "".join(map(row_line, rows)))
    assert main(["report", str(tmp_path / "r.csv"), "--figures", str(tmp_path / "figures")]) == 0
    drawn = {file.stem for file in (tmp_path / "figures").glob("*.png")}
    assert {"mpi-matmul-speed", "mpi-exchange-bandwidth", "mpi-exchange-latency"} <= drawn


def test_runs_under_different_settings_are_not_one_series():
    rows = [summa(1, 40_000), summa(4, 120_000, params="scaling=strong gpus=4 UCX_TLS=tcp")]
    assert not any("perfect scaling" in f.text for f in mpi_matmul.section(rows).findings)
    rows = [*exchange("staged", 30, 2, "X=1"), *exchange("direct", 25, 1, "X=2")]
    assert not any("slower" in f.text for f in mpi_exchange.section(rows).findings)
