"""`doctor FILE` gives each kernel's resources, and says which can't fill a GPU."""

import json
import re
from pathlib import Path

import pytest
import support
from doctor import doctor_node
from tracing import traced

SOURCE = Path(__file__).with_name("levels.c")
COLLAPSED = """program p
  real(8) :: a(64, 64)
  !$omp target teams distribute &
  !$omp& parallel do simd collapse(2) map(from: a)
  do j = 1, 64
    do i = 1, 64
      a(i, j) = i + j
    end do
  end do
  print *, a(1, 1)
end program
"""


@pytest.fixture
def regions(offbench):
    def of(config, source=SOURCE, flags="-O2 -g -w"):
        words = (
            "doctor",
            traced.built(config, source, flags),
            "--arch",
            f"sm_{doctor_node.built_sm()}",
        )
        expect = 3 if config == traced.EMULATED else 0
        found = json.loads(offbench(*words, "--json", expect=expect))["regions"]
        shown = " ".join(offbench(*words, expect=expect).split())
        assert all(each["advice"] in shown for each in found if each["advice"])
        return {each["function"]: each for each in found}

    return of


def uses(region):
    return re.findall(r"It uses (one \w+(?: a team)?)", region["advice"] or "")


@pytest.mark.parametrize("config", [traced.EMULATED, traced.CLANG, traced.GCC])
def test_what_each_region_uses(regions, config):
    found = regions(config)
    lane = ["one lane"] * (config == traced.GCC)
    assert {name: uses(region) for name, region in found.items()} == {
        "one_thread": ["one thread", *lane],
        "only_teams": ["one thread a team", *lane],
        "one_team": ["one team"],
        "chosen_teams": [],
        "in_a_callee": [],
        "no_simd": lane,
        "with_stack": lane,
    }
    if config != traced.EMULATED:
        assert found["with_stack"]["stack_bytes"] >= 300 * 8 > found["no_simd"]["stack_bytes"]
    if config == traced.GCC:
        assert "Add `simd`" in found["no_simd"]["advice"]


def test_registers_are_those_that_the_assembler_reports(offbench):
    flags = ("--config", traced.CLANG, "-O2", "-w", "-Xcuda-ptxas", "-v")
    log = support.run(*traced.TRACE[:2], "cc", *flags, SOURCE, "-o", "app")
    sm = f"sm_{doctor_node.built_sm()}"
    pattern = (
        rf"(?s)function '\w+?_[0-9a-f]+_[0-9a-f]+_(\w+)_l\d+' for '{sm}'.*?Used (\d+) registers"
    )
    found = json.loads(offbench("doctor", "app", "--arch", sm, "--json"))["regions"]
    registers = {each["function"]: str(each["registers"]) for each in found}
    assembled = dict(re.findall(pattern, log.stdout + log.stderr))
    assert int(registers.pop("in_a_callee")) >= int(assembled.pop("in_a_callee")), "once linked"
    assert registers == assembled
    modes = {each["function"]: each["mode"] for each in found}
    assert (modes["no_simd"], modes["only_teams"][:7]) == ("spmd", "generic")


@pytest.mark.parametrize("flags", ["-O2 -g", "-O2"])
def test_a_loop_that_has_simd_is_not_told_to_add_it(regions, tmp_path, flags):
    (tmp_path / "collapsed.f90").write_text(COLLAPSED)
    (region,) = regions(traced.GCC, tmp_path / "collapsed.f90", flags).values()
    if not region["advice"]:
        pytest.skip("this GCC keeps simd under collapse")
    assert uses(region) == ["one lane"]
    assert "collapse" in region["advice"]
    assert "add `simd`" not in region["advice"].lower()
