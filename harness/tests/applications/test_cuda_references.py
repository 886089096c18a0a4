"""Building and loading the CUDA references. Their kernels run only in test_applications.py."""

import json
from pathlib import Path

import pytest
import sabotage
import standin
import support
from application_cases import SIZES, run
from elftools.elf.elffile import ELFFile

from offbench.build import references

CASE = ("--size", 4096, "--type", "f64")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("references")
    source = Path(__file__).with_name("references_standin.c")
    done = support.run(
        "gcc", "-shared", "-fPIC", "-I.", source, "-o", folder / references.NAME, cwd=support.ROOT
    )
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture
def on_gpu(tmp_path):
    """Runs a program on an emulated device that poses as a GPU."""
    env = sabotage.posing_as_gpu(standin.Node(tmp_path))

    def rows(variants, library=None, fault="", name="scan", flags=()):
        path = f"{library or tmp_path}:{env['LD_LIBRARY_PATH']}"
        own = env | {"LD_LIBRARY_PATH": path, "STANDIN_REFERENCE": fault}
        program = support.program("clang-emulated", name)
        return run(program, *CASE, *flags, "--variant", variants, "--no-device-time", env=own)

    return rows


@pytest.mark.parametrize("name", SIZES)
def test_one_library_has_every_cuda_variant_for_both_compilers(name):
    paths = {
        support.program(c, f"lib/{references.NAME}").resolve() for c in ("clang-nvptx", "gcc-nvptx")
    }
    (path,) = paths
    with path.open("rb") as file:
        symbols = {s.name for s in ELFFile(file).get_section_by_name(".dynsym").iter_symbols()}
    described = json.loads(support.run(support.program("gcc-host", name), "--describe").stdout)
    own = [v["name"] for v in described["variants"] if v["name"] in ("cuda", "cuda-tuned", "cub")]
    wanted = {f"{name}_{v.replace('-', '_')}_{kind}" for v in own for kind in ("f32", "f64")}
    assert wanted == {symbol for symbol in symbols if symbol.startswith(f"{name}_")}


def test_a_row_has_its_share_of_the_reference_and_of_the_peak(on_gpu, library):
    own, cub = on_gpu("standard,cub", library)
    assert (own["status"], own["control"], cub["status"], cub["reference"]) == (
        "ok",
        "cub",
        "ok",
        "CUDA",
    )
    gbps = 2 * 8 * 4096 / float(own["control_us"]) / 1e3
    assert float(own["share"]) == pytest.approx(float(own["value"]) / gbps, rel=1e-4)
    for row in (own, cub):
        assert float(row["of_peak"]) == pytest.approx(float(row["value"]) / 500, rel=1e-5)


@pytest.mark.parametrize(
    ("variant", "fault", "status", "note"),
    [
        ("cub", "idle", "wrong", "output 0 is"),
        ("cub", "failing", "crashed", "an illegal address"),
        ("cub", "unfit", "skipped", "no kernel image is available"),
        ("cuda", "", "skipped", "nvcc"),
    ],
)
def test_a_reference_that_fails_costs_only_its_own_row(
    on_gpu, library, variant, fault, status, note
):
    own, reference = on_gpu(f"standard,{variant}", library, fault)
    assert (own["status"], bool(own["share"])) == ("ok", not fault)
    assert (reference["status"], reference["value"]) == (status, "")
    assert note in reference["note"]


def test_without_the_library_its_rows_are_skipped(on_gpu):
    own, cub = on_gpu("standard,cub")
    assert (own["status"], own["share"], own["of_peak"]) == ("ok", "", "")
    assert (cub["status"], "builds with nvcc" in cub["note"]) == ("skipped", True)


@pytest.mark.parametrize(
    ("fault", "control"), [("", "cuda-tuned"), ("slow-rival", "cub"), ("wrong-rival", "cub")]
)
def test_a_share_is_of_the_fastest_reference_that_is_right(on_gpu, library, fault, control):
    (own,) = on_gpu("standard", library, fault, "reduce", ("--operation", "sum"))
    assert (own["status"], own["control"], bool(own["share"])) == ("ok", control, True)
