"""run.json names what made each build's machine code for the GPU."""

import json
import re

import pytest
import support
from mock_node import Node, case

from offbench.build import compile, recipes
from offbench.run import assembler

CUBIN = b"\x7fELF\x02\x01\x01\x33%c" + bytes(9) + b"\xbe\0%c" + bytes(31)
NOTE = b"%s\0Cuda compilation tools, release 13.0, V13.0.%d\0"
PTX = b"// BEGIN PREAMBLE\n.version 7.0\n.target sm_80\n"


@pytest.mark.parametrize(
    ("code", "named"),
    [
        (CUBIN % (7, 129), "ptxas 12.9"),
        (CUBIN % (8, 1) + NOTE % (b"nvlink", 48) + NOTE % (b"ptxas", 88), "ptxas 13.0.88"),
        (PTX, "the JIT of driver 580.1"),
        (b"", ""),
    ],
)
def test_a_bundles_run_records_it(tmp_path, code, named):
    node = Node(tmp_path)
    real = tmp_path / "build/clang-nvptx/matmul"
    script = real.rename(real.with_name(".mock"))
    real.write_bytes(f'#!/bin/sh\nexec "{script}" "$@"\n\n'.encode() + b"#" * 200 + code)
    real.chmod(0o755)
    smi = node.script("bin/nvidia-smi", "#!/bin/sh\necho 'H100, GPU-1, 1 MiB, 580.1'\n")
    node.run(case("tuned"), env={"PATH": f"{smi.parent}:/usr/bin:/bin"})
    record = json.loads((tmp_path / "results/latest/run.json").read_text())
    assert record["configs"]["clang-nvptx"]["assembler"] == named


def test_clangs_is_the_ptxas_that_it_was_given():
    found = assembler.of([support.program("clang-nvptx", "doctor-probe")], "580.1")
    chosen = compile.prepare(recipes.Recipe("clang-nvptx")).chosen
    said = support.run("ptxas", "--version", env=chosen.environment()).stdout
    release, version = re.search(r"release (\S+), V(\S+)", said).groups()
    assert found in (f"ptxas {release}", f"ptxas {version}")


@pytest.mark.parametrize(
    ("config", "named"), [("gcc-nvptx", "the JIT of driver 580.1"), ("clang-emulated", "")]
)
def test_the_other_builds_use_none(config, named):
    assert assembler.of([support.program(config, "doctor-probe")], "580.1") == named
