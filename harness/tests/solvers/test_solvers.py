"""The whole applications: on any number of ranks, and with faults that their checks must see."""

import re
import shutil
import sys

import pytest
import support
from mpi import mpi_jobs

CONFIG = "clang-emulated"
SIZES = {"cg": "1,9x7x2,11x6x13", "lbm": "1,6x7x2,12x5x8", "particles": "1,20001"}
ONCE = ("--repeat", 1, "--csv", "-")


def rates(done):
    return [row for row in support.parse_csv(done.stdout) if row["metric"] == "rate"]


@pytest.mark.parametrize("name", SIZES)
@pytest.mark.parametrize(("config", "device", "kind"), mpi_jobs.PLACES)
def test_three_ranks_solve_any_size_in_each_way(name, config, device, kind):
    """The checks are against the host's solution, which knows nothing of ranks."""
    variants = "plain,standard" + ",host" * (kind == "host") + ",fused" * (name == "cg")
    ways = ("--scaling", "strong,weak", *(("--halos", "host,device") * (name != "particles")))
    chosen = ("--device", device, "--variant", variants, "--size", SIZES[name], *ways, *ONCE)
    done = mpi_jobs.run(config, (3, name, *chosen))
    assert done.returncode == 0, done.stderr
    found = rates(done)
    assert {(row["status"], row["ranks"], row["device_kind"]) for row in found} == {
        ("ok", "3", kind)
    }
    cases = len(variants.split(",")) * len(SIZES[name].split(",")) * 2 ** (len(ways) // 2)
    assert len(found) == cases
    waits = [row for row in support.parse_csv(done.stdout) if row["metric"] == "message_ms"]
    assert all(float(row["value"]) > 0 for row in waits)


def test_the_answer_is_that_of_one_rank():
    words = ("cg", "--device", 0, "--variant", "standard", "--size", "30x20x25", *ONCE)
    errors = [float(rates(mpi_jobs.run(CONFIG, (n, *words)))[0]["error"]) for n in (1, 4)]
    assert errors[0] > 1e-13  # It is the residual, and far from mere rounding.
    assert errors[1] == pytest.approx(errors[0], rel=1e-3)


@pytest.mark.parametrize("name", SIZES)
def test_alone_it_needs_no_mpi_and_under_a_launcher_it_says_so(name, tmp_path):
    program = support.program(CONFIG, name)
    assert "libmpi" not in support.run("ldd", program).stdout
    (tmp_path / "lib").symlink_to(program.parent / "lib")
    words = (shutil.copy(program, tmp_path), "--device", 0, "--size", 3, *ONCE)
    launched = {"OMPI_COMM_WORLD_SIZE": "2", "OMPI_COMM_WORLD_RANK": "0"}
    launched |= {"OMPI_COMM_WORLD_LOCAL_RANK": "0"}
    done = support.run(*words, env=launched)
    assert (done.returncode, "-mpi can't run" in done.stderr) == (2, True)
    assert support.run(*words, env=launched | {"OFFBENCH_ALONE": "1"}).returncode == 0


# The Nth kernel or message of the timed solve does nothing, and so do the next COUNT - 1.
FAULTS = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#define NEXT(name) ((int (*)())dlsym(RTLD_NEXT, #name))
static int is_timed;
int omp_pause_resource(int kind, int device) {
    is_timed = 1;
    return NEXT(omp_pause_resource)(kind, device);
}
static int is_lost(const char *what) {
    static int seen;
    if (!is_timed || strcmp(getenv("LOSE"), what)) return 0;
    return (unsigned)(++seen - atoi(getenv("NTH"))) < (unsigned)atoi(getenv("COUNT"));
}
int __tgt_target_kernel(void *a, long b, int c, int d, void *e, void *f) {
    return is_lost("kernel") ? 0 : NEXT(__tgt_target_kernel)(a, b, c, d, e, f);
}
void __tgt_target_data_update_mapper(void *a, long b, int n, void *c, void *d, long *sizes,
                                     long *kinds, void *e, void *f) {
    if (!(sizes[0] > 8 && is_lost(kinds[0] & 1 ? "send" : "fetch")))
        NEXT(__tgt_target_data_update_mapper)(a, b, n, c, d, sizes, kinds, e, f);
}
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    source = tmp_path_factory.mktemp("faults") / "faults.c"
    source.write_text(FAULTS)
    done = support.run(
        "gcc", "-std=gnu11", "-shared", "-fPIC", source, "-o", source.with_suffix(".so")
    )
    assert done.returncode == 0, done.stderr
    return str(source.with_suffix(".so"))


@pytest.mark.parametrize(
    ("name", "ranks", "lose", "nth", "count"),
    [
        pytest.param("cg", 2, "send", 41, 1, id="cg loses a halo"),
        pytest.param("lbm", 2, "send", 441, 1, id="lbm loses a halo"),
        pytest.param("cg", 1, "kernel", 200, 2, id="cg skips its last iteration"),
        pytest.param("lbm", 1, "kernel", 40, 2, id="lbm skips two steps"),
        pytest.param("particles", 1, "kernel", 1, 1, id="particles skips its kernel"),
        pytest.param("cg", 1, "kernel", 60, 1, id="cg has a stale direction"),
        pytest.param("lbm", 2, "fetch", 300, 1, id="lbm sends a stale plane"),
        pytest.param("particles", 1, "send", 1, 1, id="particles has stale tallies"),
        pytest.param("cg", 2, "send", 10**6, 1, id="nothing is lost"),
    ],
)
def test_one_fault_makes_a_case_wrong(library, name, ranks, lose, nth, count):
    env = {"LOSE": lose, "NTH": str(nth), "COUNT": str(count)}
    words = (name, "--device", 0, "--variant", "standard", "--size", 13, *ONCE)
    done = mpi_jobs.run(CONFIG, (ranks, "env", f"LD_PRELOAD={library}", *words), env=env)
    (row,) = rates(done)
    assert (row["status"], bool(row["value"])) == (
        ("ok", True) if nth == 10**6 else ("wrong", False)
    )


@pytest.mark.parametrize("name", SIZES)
def test_the_host_variant_is_right_under_clang_too(name):
    words = (name, "--device", "host", "--variant", "host", "--size", SIZES[name], *ONCE)
    assert {row["status"] for row in rates(mpi_jobs.run(CONFIG, (1, *words)))} == {"ok"}


@pytest.mark.parametrize(("config", "device"), [("gcc-host", "host"), (CONFIG, 0)])
@pytest.mark.parametrize(("teams", "threads"), [(1, 2), (2, 1), (7, 1)])
def test_one_kernel_ends_and_is_right_even_if_teams_run_in_turn(config, device, teams, threads):
    words = ("--device", device, "--variant", "one-kernel", "--size", SIZES["cg"], *ONCE)
    words += ("--teams", teams, "--threads", threads)
    done = support.run(support.program(config, "cg"), *words, env=mpi_jobs.ENV)
    assert {row["status"] for row in rates(done)} == {"ok"}


def test_the_lattice_has_19_velocities_in_opposite_pairs():
    tables = re.findall(r'return "([012]{19})"', (support.ROOT / "bench/lbm/lbm.h").read_text())
    velocities = [tuple(int(digit) - 1 for digit in each) for each in zip(*tables, strict=True)]
    assert [sum(map(abs, each)) for each in velocities] == [0] + [1] * 6 + [2] * 12
    assert len(set(velocities)) == 19
    assert all(velocities[q] == tuple(-n for n in velocities[q + 1]) for q in range(1, 19, 2))


@pytest.mark.parametrize("name", SIZES)
def test_the_check_of_mapping_finds_nothing(name, tmp_path):
    kinds = "unmapped-pointer,stale-data,uninitialised,bad-section"
    trace = (sys.executable, support.ROOT / "offbench", "trace", "--check", "--slowdown", 100)
    words = (support.program(CONFIG, name), "--device", 0, "--size", 9, "--repeat", 1)
    done = support.run(*trace, "--fail-on", kinds, "--", *words, env=mpi_jobs.ENV, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
