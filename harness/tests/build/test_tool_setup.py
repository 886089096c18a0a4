"""Set-up prefers what is there, refuses what would not load, and survives a broken fetch."""

import os
import shutil
import struct
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import support
from toy_project import MPI_PROGRAM, path_without, script

from offbench.toolchains import apt, choice, conda, cuda, fragments, mpi, python, store


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """An empty tools folder, with fetching allowed."""
    monkeypatch.setenv("OFFBENCH_TOOLS", str(tmp_path / "tools"))
    monkeypatch.delenv("FETCH", raising=False)
    monkeypatch.setattr(store, "_failed", {})
    return tmp_path / "tools"


@pytest.fixture
def bare(toy, tools, tmp_path):
    """The settings of a machine with GCC and no Clang or MPI, on which the toy has no tools yet."""
    toy.tools = tools
    toy.write(MPI_PROGRAM)
    return {"PATH": path_without(tmp_path / "bin", "clang", "mpi", "conda", "mamba", "nvc")}


def test_fetch_0_says_what_to_install_and_builds_what_it_can(toy, bare):
    log = toy.make(env=bare)
    assert "apt install clang-19" in log
    assert "apt install libopenmpi-dev" in log
    assert "fetching" not in log
    assert {path.name for path in toy.tools.iterdir()} <= {"locks", "chosen"}
    assert "32 64" in toy.lines("gcc-host")
    assert not (toy.root / "build" / "gcc-host" / "ranks").exists()
    assert "no usable toolchain" in toy.make("CONFIG=clang-nvptx", env=bare, expect=2)


def test_without_apt_the_advice_names_rpms_and_modules(toy, bare, tmp_path):
    (tmp_path / "bin" / "apt-get").unlink()
    log = toy.make(env=bare)
    assert "dnf install clang lld libomp-devel, or load a module that has Clang 19" in log
    assert "apt install" not in log


def test_fetches_that_fail_do_not_stop_the_other_toolchains(toy, bare, tmp_path):
    for name in ("apt-get", "micromamba"):
        (tmp_path / "bin" / name).unlink(missing_ok=True)
        script(tmp_path / "bin" / name, "echo 'E: no network' >&2; exit 100")
    log = toy.make(env=bare | {"FETCH": "1"})
    assert "clang-19 could not be fetched (E: no network)" in log
    assert "32 64" in toy.lines("gcc-host")


def test_an_interrupted_fetch_starts_again_in_an_empty_folder(tools):
    def interrupted(folder):
        folder.mkdir()
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store.fetched("tool", "advice", interrupted)
    assert store.present("tool") is None
    folder = store.fetched("tool", "advice", lambda folder: folder.mkdir())
    assert folder == store.present("tool") == tools / "tool"
    assert not (folder / "half").exists()


def test_a_tool_that_many_want_at_once_is_fetched_once(tools):
    calls = []

    def fill(folder):
        calls.append(folder)
        store.output_of(["mkdir", folder])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: store.fetched("tool", "advice", fill), range(8)))
    assert calls == [tools / "tool"]


def elsewhere(tools, how):
    """Gives the tools folder another path. A mount on another node looks like a move."""
    other = tools.with_name("other")
    if how == "copied":
        return shutil.copytree(tools, other, symlinks=True)
    tools.rename(other)
    if how == "linked":
        tools.symlink_to(other)
    return other


def new_tool(folder):
    folder.mkdir()
    (folder / "made at").write_text(str(folder))


@pytest.mark.parametrize("how", ["moved", "copied", "linked"])
def test_a_tool_at_another_path_is_used_as_it_is(tools, monkeypatch, how):
    store.fetched("tool", "advice", new_tool)
    other = elsewhere(tools, how)
    monkeypatch.setenv("OFFBENCH_TOOLS", str(other))
    monkeypatch.setenv("FETCH", "0")
    assert store.fetched("tool", "advice", new_tool) == store.present("tool") == other / "tool"
    assert (other / "tool" / "made at").read_text() == str(tools / "tool")


@pytest.mark.parametrize(
    ("how", "name"), [("moved", "tool-copy2"), ("copied", "tool-copy2"), ("linked", "tool")]
)
def test_a_tool_that_cannot_move_is_fetched_beside_the_first(tools, monkeypatch, how, name):
    store.fetched("tool", "advice", new_tool, store.is_unmoved)
    other = elsewhere(tools, how)
    monkeypatch.setenv("OFFBENCH_TOOLS", str(other))
    for _ in range(2):
        assert store.fetched("tool", "advice", new_tool, store.is_unmoved) == other / name
    assert store.tool_holding(other / name / "made at") == "tool"
    assert (other / "tool" / "made at").read_text() == str(tools / "tool")


def test_nothing_is_written_to_tools_that_are_read_only(tools, tmp_path, monkeypatch):
    tools.mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    access = os.access  # Root may write anywhere but to a read-only mount.
    monkeypatch.setattr(os, "access", lambda path, *more: path != tools and access(path, *more))
    assert "gcc" in choice.choose(fragments.read("gcc-host"), arch="").compiler
    assert not any(tools.iterdir())
    assert any(tmp_path.glob("cache/offbench/notes/chosen/gcc-host-*"))


def test_the_fetched_mpi_is_told_its_new_path(tools, monkeypatch):
    def fill(home):
        script(home / "bin" / "mpicc", f"echo cc -I${{OPAL_PREFIX:-{home}}}")
        (home / "mpi.h").touch()

    store.fetched(mpi.FETCHED, "advice", fill)
    home = elsewhere(tools, "moved") / mpi.FETCHED
    assert mpi.from_wrapper(home / "bin" / "mpicc").compile_flags == ["-isystem", str(home)]


def test_libraries_of_other_pins_stay_for_the_checkout_that_runs_them(tools):
    first = python.environment_with([]).parents[1]
    (first / "installed" / "rich==0.1").touch()
    second = python.environment_with([]).parents[1]
    assert [mark.parents[1] for mark in tools.glob("*/installed/*")] == [first]
    assert python.environment_with([]).parents[1] == second != first


def test_a_conda_client_that_is_there_is_used_and_kept_out_of_home(tools, tmp_path, monkeypatch):
    path = script(tmp_path / "bin" / "micromamba", 'mkdir "$8" && echo "$HOME $*" > "$8/asked"')
    monkeypatch.setenv("PATH", path)
    folder = conda.environment("tool", "a tool", ["tool=1.2"], "advice")
    home, *words = (folder / "asked").read_text().split()
    assert home.startswith(str(tools))
    assert words[-5:] == ["--channel", "conda-forge", "--prefix", str(folder), "tool=1.2"]


def test_libraries_that_are_there_are_not_fetched(tools):
    assert str(python.interpreter_with(["pytest"])) == sys.executable
    assert not tools.exists()


def test_a_python_with_no_pip_takes_the_distributions(tools, tmp_path, monkeypatch):
    def unpack(root, title, packages):
        assert packages == ["python3-pip-whl"]
        (root / "pip-1.whl" / "pip").mkdir(parents=True)
        (root / "pip-1.whl" / "pip" / "__main__.py").write_text(
            f"import sys; open({str(tmp_path / 'asked')!r}, 'w').write(sys.argv[-1])"
        )

    monkeypatch.setattr(apt, "unpack", unpack)
    monkeypatch.setattr(python, "_SYSTEM_WHEELS", tmp_path / "none")
    monkeypatch.setattr(python.importlib.util, "find_spec", lambda name: None)
    assert python.environment_with(["rich"]).is_relative_to(tools)
    assert (tmp_path / "asked").read_text().startswith("rich==")


def test_every_library_is_pinned():
    pinned = {line.partition("==")[0] for line in python.PINS.read_text().splitlines()}
    assert set(python.requirements("test", "lint")) <= pinned


def cubin_header(abi_version, sm=90):
    flags = sm << 8 if abi_version >= 8 else sm
    return b"\x7fELF\x02\x01\x01" + struct.pack("<BB7xHH28xI", 0x33, abi_version, 2, 190, flags)


def test_an_image_from_cuda_13_is_refused_for_a_clang_that_drops_it():
    cuda.check_images(b"host code" + cubin_header(7), (19, 1, 7))
    cuda.check_images(cubin_header(8, sm=100), (21, 1, 0))
    for clang in [(21, 1, 8), (22, 1, 0)]:
        cuda.check_images(cubin_header(8), clang)
    for clang in [(19, 1, 7), (20, 1, 8), (21, 1, 1)]:
        with pytest.raises(store.UnavailableError, match="ABI version 8"):
            cuda.check_images(cubin_header(7) + cubin_header(8), clang)
    with pytest.raises(store.UnavailableError, match="no GPU image"):
        cuda.check_images(b"host code", (19, 1, 7))


def test_a_compiler_on_path_comes_before_the_fetched_one(toy, tools, tmp_path, monkeypatch):
    support.program("clang-emulated", "matmul")
    monkeypatch.setenv("OFFBENCH_TOOLS", str(toy.tools))
    real = choice.choose(fragments.read("clang-emulated"), arch="")
    path = script(tmp_path / "module" / "clang", f'exec "{real.compiler}" "$@"')
    toy.tools = tools
    log = toy.make("CONFIG=clang-emulated", env=real.environment() | {"PATH": path})
    assert f"clang-emulated uses {tmp_path}/module/clang" in log
    assert toy.lines("clang-emulated")[-1] == "4"


def test_the_mpi_on_path_comes_first_and_is_linked_by_path(tools, tmp_path, monkeypatch):
    home = tmp_path / "mpi"
    script(home / "bin" / "mpirun", "")
    path = script(home / "bin" / "mpicc", f"echo gcc -I{home} -L{home} -lmpi -lm")
    (home / "mpi.h").touch()
    (home / "libmpi.so.12.1.0").touch()
    (home / "libmpi.so").symlink_to("libmpi.so.12.1.0")
    monkeypatch.setenv("PATH", path)
    found = mpi.find.__wrapped__()
    assert found.compile_flags == ["-isystem", str(home)]
    assert found.link_flags[-3:] == [f"{home}/libmpi.so", f"-Wl,-rpath,{home}", "-lm"]
    assert (found.launcher, found.library) == (f"{home}/bin/mpirun", "libmpi.so.12")
    assert not tools.exists()


def test_the_vendors_configs_are_marked_as_never_run():
    marked = [name for name in fragments.names() if fragments.read(name).never_run]
    assert marked == ["clang-amdgpu", "cray", "icx", "nvhpc"]
