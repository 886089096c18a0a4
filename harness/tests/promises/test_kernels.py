"""The examples, and kernels that users wrote for commit 8bd6255, build and run.

Each of kernels/ is what that commit's `offbench new` wrote, and some more from its manual. They are
never to be edited: users can't be asked to edit theirs.
"""

import json
from pathlib import Path

import pytest
import support

KERNELS = Path(__file__).with_name("kernels")
EXAMPLES = support.ROOT / "examples"


@pytest.fixture
def measure(offbench):
    """Runs a folder's own suite, and gives the role of each variant, all of which must be ok."""

    def roles(folder):
        config = "gcc-host" if any(folder.glob("*.f90")) else "clang-emulated"
        support.program(config, "doctor")
        offbench("run", "--program", folder, "--config", config, "--launches", 1, "--output", "run")
        rows = support.parse_csv(Path("run/results.csv").read_text())
        variants = json.loads(Path("run/run.json").read_text())["programs"][folder.name]["variants"]
        kinds = ["host"] if config == "gcc-host" else ["host", "emulated"]
        assert {(row["variant"], row["device_kind"], row["status"]) for row in rows} == {
            (variant["name"], kind, "ok") for variant in variants for kind in kinds
        }
        return [variant["role"] for variant in variants]

    return roles


@pytest.mark.parametrize("name", ["sweep-c", "sweep-cpp", "sweep-f90"])
def test_an_earlier_kernel_runs_and_has_the_roles_that_its_names_gave_it(measure, name):
    assert measure(KERNELS / name) == ["", "reference", "plain"]


@pytest.mark.parametrize("name", sorted(path.parent.name for path in EXAMPLES.glob("*/suite.toml")))
def test_an_example_runs(measure, name):
    assert measure(EXAMPLES / name) == (["plain", "standard"] if name == "transpose" else ["", ""])
