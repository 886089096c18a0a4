"""What release 0.1.0 showed is still there. Additions are allowed, but seldom to a plan."""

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


def released_plan(node, suite):
    """Today's plan, less new programs and variants, and with `transfer`'s shorter samples."""
    new = re.compile(r"/(stencil|reduce|scan|histogram|spmv|batched|nbody) ")
    planned = [line for line in observations.plan(node, "--suite", suite) if not new.search(line)]
    if suite == "default":
        longer = "4194304,67108864 "
        planned = [p.replace("time 0.02", "time 0.005") if longer in p else p for p in planned]
    return [line.replace(",target-unbound,", ",") for line in planned]


def one_variant_each(plan):
    parts = (re.fullmatch(r"(.* --variant )(\S+)(.*)", line) for line in plan)
    return {part[1] + variant + part[3] for part in parts for variant in part[2].split(",")}


@pytest.mark.parametrize("suite", SUITES)
def test_a_suite_plans_the_same_commands(node, suite):
    name, planned = f"plan_{suite}_{node.name}", released_plan(node, suite)
    promised = recorded(name)
    if name == "plan_default_gpu":  # GCC runs more programs there, and the ladder shares a process
        ladder = re.compile(r"/matmul --device \d .* --size 1024x1024x1024 ")
        now, then = (list(filter(ladder.search, plan)) for plan in (planned, promised))
        assert one_variant_each(now) == one_variant_each(then)
        planned, promised = (
            [p for p in plan if p not in now + then] for plan in (planned, promised)
        )
        planned = [line for line in planned if line in promised or "gcc-nvptx" not in line]
    assert planned == promised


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
    copy = RELEASE / "quick.toml"
    assert released_plan(node, copy) == recorded(f"plan_quick_{node.name}")
