"""What release 0.1.0 showed is still there. Additions are allowed."""

import itertools
import re

import observations
import pytest
import support
from observations import NODES, RELEASE, SUITES, recorded


@pytest.fixture(autouse=True)
def _every_program_is_built():
    for config in NODES["cpu"]:
        support.program(config, "mpi-matmul")


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    return tmp_path_factory.mktemp("nodes")


@pytest.fixture(scope="module", params=NODES)
def node(request, nodes):
    path = nodes / request.param
    observations.make_node(support.ROOT, path, NODES[request.param])
    return path


@pytest.mark.parametrize("name", ["program_flags", "command_flags", "case_keys", "json_keys"])
def test_nothing_is_taken_away(name):
    today = getattr(observations, name)(support.ROOT)
    assert [line for line in recorded(name) if line not in today] == []


def test_the_variants_stay_in_their_order():
    promised = recorded("variants")
    assert [line for line in observations.variants(support.ROOT) if line in promised] == promised


@pytest.mark.parametrize("name", ["columns", "compare_columns"])
def test_new_columns_go_last(name):
    assert getattr(observations, name)(support.ROOT)[: len(recorded(name))] == recorded(name)


def test_a_projection_gives_the_same_figures():
    assert observations.scaling(support.ROOT) == recorded("scaling")


def cases_of(plan):
    """Each case with its launches, however long it is sampled and whichever share a process."""
    cases = set()
    for line in plan:
        words = re.sub(r" --(min-time|time-limit) \S+", "", line).split()
        pairs = itertools.pairwise(["", *words])
        lists = [w.split(",") if f in ("--variant", "--type", "--size") else [w] for f, w in pairs]
        cases.update(itertools.product(*lists))
    return cases


@pytest.mark.parametrize("suite", SUITES)
def test_a_suite_keeps_its_cases(node, suite):
    """So that a run of the release has something to be compared with."""
    promised = cases_of(recorded(f"plan_{suite}_{node.name}"))
    assert promised
    assert promised - cases_of(observations.plan(node, "--suite", suite)) == set()


@pytest.mark.parametrize("suite", SUITES)
def test_the_unbound_region_is_planned_beside_the_drivers_launch(node, suite):
    planned = observations.plan(node, "--suite", suite)
    unbound = [line for line in planned if "target-unbound" in line]
    assert unbound == [line for line in planned if "driver-launch" in line]


def test_default_runs_every_program_under_every_gpu_compiler(node):
    planned = " ".join(observations.plan(node, "--suite", "default"))
    for config in ("clang-nvptx", "gcc-nvptx") if node.name == "gpu" else ("clang-emulated",):
        for folder in (support.ROOT / "bench").iterdir():
            assert f"{config}/{folder.name} " in planned


def test_a_copy_of_a_suite_of_the_release_plans_the_same_commands(node):
    planned = observations.plan(node, "--suite", RELEASE / "quick.toml")
    without_new_variants = [re.sub(",(target-unbound|pipelined),", ",", line) for line in planned]
    released = [line for line in without_new_variants if "--variant pipelined" not in line]
    assert released == recorded(f"plan_quick_{node.name}")
