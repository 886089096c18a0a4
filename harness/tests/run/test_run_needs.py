"""A run builds what it will use and nothing else, and never hides a GPU by doing so."""

import json
import shutil

import pytest
import support
from mock_node import Node, case

from offbench.build import builds, compile
from offbench.build.built import Build
from offbench.toolchains import cuda, fragments, gpus, libraries, recognition

DEVICES = {"clang-emulated": "emulated", "clang-nvptx": "gpu", "gcc-host": "", "gcc-nvptx": "gpu"}
SUITE = (
    case("tuned", "on = 'gpu'")
    + case("tuned", "on = 'gpu'\nper = 'run'\nwrapper = 'bind-gpu'", "reduce")
    + case("tuned", "on = 'emulated'\nwhen = 'no-gpu'", "stream")
    + case("host-tuned", "on = 'host'\nper = 'compiler'")
    + case("host-tuned", "on = 'host'\nper = 'run'", "stream")
)
ON_THE_CPU = {"clang-emulated": "matmul stream", "gcc-host": "matmul"}
PCI_CARD = {"sys/bus/pci/devices/0/vendor": "0x10de\n", "sys/bus/pci/devices/0/class": "0x030200\n"}


class Checkout(Node):
    """Nothing is built yet, and building writes mock programs."""

    def __init__(self, root, patch):
        super().__init__(root)
        shutil.rmtree(root / "build")
        for part in ("mk", "configs"):
            shutil.copytree(support.ROOT / part, root / part, dirs_exist_ok=True)
        for name in ("bench/matmul", "bench/reduce", "bench/stream", "bench/overhead"):
            self.script(f"{name}/main.c", "")
        for name in ("tools/doctor", "tools/bind-gpu"):
            self.script(f"{name}/main.c", "")
        self.devices, self.broken = dict(DEVICES), set()
        self.env["OFFBENCH_DOCTOR_ROOT"] = str(root / "machine")
        patch.setattr(compile, "build", self._build)
        patch.setattr(cuda, "detected_arch", str)
        patch.setattr(recognition, "amd_arch", str)
        patch.setattr(libraries, "system_folders", lambda _: [])
        patch.setattr(
            fragments, "installed_compilers", lambda f: [f.name] * (f.name in self.devices)
        )

    def _build(self, recipe, programs, sources, *, named, with_references):
        if recipe.name not in self.devices:
            return Build(recipe.name, recipe.folder, "unusable") if named else None
        self.script(f"build/{recipe.name}/devices", self.devices[recipe.name]).chmod(0o644)
        lost = {name: "no ld" for name in programs if f"{recipe.name}/{name}" in self.broken}
        obstacles = {name: ["build-failed", error] for name, error in lost.items()}
        (recipe.folder / "obstacles.json").write_text(json.dumps(obstacles))
        for name in set(programs) - set(lost):
            self.program(f"build/{recipe.name}/{name}")
        if "mpi-matmul" in programs:  # as where MPI starts only under its launcher
            self.script(f"build/{recipe.name}/mpi-matmul", "#!/bin/sh\nexit 1")
        if "bind-gpu" in programs:
            self.script(f"build/{recipe.name}/bind-gpu", '#!/bin/sh\nexec "$@"')
        if with_references:
            (self.root / "references").touch()
        return Build(recipe.name, recipe.folder, lost=tuple(lost.items()))

    def with_gpu(self, files=PCI_CARD):
        for name, text in files.items():
            self.script(f"machine/{name}", text)
        return self

    def built(self):
        def programs(folder):
            return sorted(file.name for file in folder.iterdir() if file.stat().st_mode & 0o100)

        return {folder.name: " ".join(programs(folder)) for folder in self.root.glob("build/*")}


@pytest.fixture
def node(tmp_path, monkeypatch):
    return Checkout(tmp_path, monkeypatch)


def test_with_no_gpu_each_compiler_still_has_its_host_rows(node):
    said = node.run(SUITE).stderr
    assert node.built() == ON_THE_CPU
    assert "clang-nvptx" in said
    assert node.column("benchmark", "config", "device", "status") == [
        "stream clang-emulated 0 ok",
        "matmul clang-emulated host ok",
        "matmul gcc-host host ok",
        "stream clang-emulated host ok",
    ]


def test_with_a_gpu_the_run_has_the_rows_that_a_whole_build_gives(node):
    node.with_gpu().run(SUITE)
    assert node.built() == {
        "clang-nvptx": "bind-gpu matmul reduce stream",
        "gcc-host": "matmul",
        "gcc-nvptx": "matmul",
    }
    assert (node.root / "references").exists()
    rows = node.column("benchmark", "config", "device", "status")
    whole = node.root / "whole"
    whole.mkdir()
    whole = Node(whole, DEVICES)
    for config in DEVICES:
        whole.program(f"build/{config}/reduce")
        whole.program(f"build/{config}/stream")
        whole.script(f"build/{config}/bind-gpu", '#!/bin/sh\nexec "$@"')
    whole.run(SUITE)
    assert rows == whole.column("benchmark", "config", "device", "status")


@pytest.mark.parametrize(
    ("flags", "built"),
    [
        (["--program", "reduce"], {"clang-nvptx": "bind-gpu reduce"}),
        (["--device", "host"], ON_THE_CPU),
        (["--device", "0"], {"clang-nvptx": "bind-gpu matmul reduce", "gcc-nvptx": "matmul"}),
        (["--config", "gcc-host"], {"gcc-host": "matmul stream"}),
    ],
)
def test_the_flags_narrow_the_build(node, flags, built):
    node.with_gpu().run(SUITE, "--dry-run", *flags)
    assert node.built() == built


def test_a_named_gpu_config_is_built_with_no_gpu_but_not_the_references(node):
    node.devices["clang-nvptx"] = ""
    node.run(SUITE, "--dry-run", "--config", "clang-nvptx")
    assert node.built() == {"clang-nvptx": "matmul stream"}
    assert not (node.root / "references").exists()


def test_a_compilers_only_config_gives_its_host_rows_with_no_gpu(node):
    node.devices["nvhpc"] = ""
    node.run(SUITE, "--dry-run")
    assert node.built() == ON_THE_CPU | {"nvhpc": "matmul"}


def test_a_gpu_that_no_config_can_use_gets_their_doctors_and_the_emulated_cases(node):
    node.devices |= {"clang-nvptx": "", "gcc-nvptx": ""}
    node.with_gpu().run(SUITE)
    assert all("doctor" in node.built()[config] for config in ("clang-nvptx", "gcc-nvptx"))
    assert "stream clang-emulated 0 ok" in node.column("benchmark", "config", "device", "status")


def test_a_gpu_with_no_usable_toolchain_or_no_build_is_not_called_missing(node):
    del node.devices["clang-nvptx"], node.devices["gcc-nvptx"]
    for flags in ([], ["--no-build"]):
        assert "NVIDIA" in node.with_gpu().run(SUITE, *flags).stdout.splitlines()[-1]
    assert node.built() == ON_THE_CPU


def test_another_config_takes_over_what_the_first_cannot_build(node):
    node.broken = {"clang-nvptx/reduce"}
    node.with_gpu().run(SUITE, "--program", "reduce")
    assert node.column("config", "device_kind", "status") == ["gcc-nvptx gpu ok"]


def test_a_program_that_builds_nowhere_fails_its_cases_on_the_gpu(node):
    node.broken = {"clang-nvptx/reduce", "gcc-nvptx/reduce"}
    node.with_gpu().run(SUITE, "--program", "reduce", expect=1)
    rows = [(row["config"], row["device"], row["status"]) for row in node.rows(metric=None)]
    assert rows == [("clang-nvptx", "0", "build-failed")]


def test_a_later_run_builds_the_rest_and_the_earlier_one_still_resumes(node):
    node.run(SUITE, "--program", "stream", "--output", "first")
    assert node.built() == {"clang-emulated": "stream"}
    node.run(SUITE)
    assert node.built() == ON_THE_CPU
    calls = node.calls()
    node.run(None, "--resume", "first")
    assert node.calls() == calls


@pytest.mark.parametrize("text", [case("tuned", "on = 'gpu'"), case("tuned", program="matmal")])
def test_a_suite_that_cannot_run_builds_nothing(node, text):
    node.run(text, expect=2)
    assert node.built() == {}


def test_the_doctor_is_told_of_gpu_configs_that_no_run_has_built(node, monkeypatch):
    monkeypatch.setenv("OFFBENCH_DOCTOR_ROOT", node.env["OFFBENCH_DOCTOR_ROOT"])
    on_cpu = [Build("gcc-host", node.root)]
    assert builds.missing_for_gpu(on_cpu) == []
    node.with_gpu()
    assert builds.missing_for_gpu(on_cpu) == ["clang-nvptx", "gcc-nvptx"]
    assert builds.missing_for_gpu([*on_cpu, Build("gcc-nvptx-o2", node.root)]) == []


@pytest.mark.parametrize(
    ("files", "vendors"),
    [
        (PCI_CARD, {"NVIDIA"}),
        (PCI_CARD | {"sys/bus/pci/devices/0/class": "0x020000\n"}, set()),
        (PCI_CARD | {"sys/bus/pci/devices/0/vendor": "0x1002\n"}, {"AMD"}),
        ({"dev/nvidia3": ""}, {"NVIDIA"}),
        ({"proc/driver/nvidia/gpus/0/information": ""}, {"NVIDIA"}),
    ],
)
def test_a_gpu_is_found_with_no_working_driver(node, monkeypatch, files, vendors):
    monkeypatch.setenv("OFFBENCH_DOCTOR_ROOT", node.with_gpu(files).env["OFFBENCH_DOCTOR_ROOT"])
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert gpus.vendors() == vendors


def test_a_run_on_the_host_names_the_configs_that_it_leaves_out(node):
    said = node.with_gpu().run(SUITE, "--dry-run", "--device", "host").stderr
    assert "clang-nvptx and gcc-nvptx" in said


@pytest.mark.parametrize("others", ["", case("tuned", "on = 'gpu'", "reduce")])
def test_an_mpi_program_is_not_asked_for_the_devices(node, others):
    node.script("bench/mpi-matmul/main.c", "")
    ranks = case("summa", "on = 'gpu'\nranks = 2\nlauncher = 'env'", "mpi-matmul")
    plan = node.with_gpu().run(ranks + others, "--dry-run").stdout
    assert "clang-nvptx/mpi-matmul" in plan
