"""A bundle, an installation and a wheel each run with no checkout."""

import compileall
import re
import shutil
import sys
import textwrap
from pathlib import Path

import pytest
import support
from toy_project import MPI_PROGRAM, lines_of, path_without

from offbench.toolchains import mpi, store

MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,sm",
}


def python_says(root, code, **options):
    """Runs code against a shipped tree, with none of this Python's own libraries."""
    start = f"import sys; sys.path[:0] = [{str(root / 'harness')!r}, {str(root / 'python')!r}]\n"
    return lines_of(sys.executable, "-I", "-S", "-c", start + textwrap.dedent(code), **options)


def loaded_libraries(program):
    return dict(re.findall(r"(\S+) => (.*) \(0x", "\n".join(lines_of("ldd", program))))


def with_tracer(toy):
    for folder in ("tools/trace", "common/vendor", "common/base"):
        rest = shutil.ignore_patterns("build.c")
        shutil.copytree(support.ROOT / folder, toy.root / folder, ignore=rest, dirs_exist_ok=True)
    (toy.root / "common/device").mkdir(exist_ok=True)
    for name in ("affinity", "image_files"):
        for path in support.ROOT.glob(f"common/device/{name}.*"):
            shutil.copy(path, toy.root / "common/device")


def test_a_bundle_unpacks_with_tar_and_runs_with_no_checkout_or_compiler(toy, tmp_path):
    support.program("gcc-nvptx", "matmul")
    with_tracer(toy)
    assert re.search(r"offbench-bundle.tar.xz: [\d.]+ MiB", toy.make("bundle", "CONFIG=gcc-nvptx"))
    assert "compressing" not in toy.make("bundle", "CONFIG=gcc-nvptx"), "the runtime is reused"
    node = tmp_path / "node"
    node.mkdir()
    unpacking = support.run("tar", "xf", toy.root / "dist" / "offbench-bundle.tar.xz", cwd=node)
    assert (unpacking.returncode, unpacking.stderr) == (0, "")
    shutil.rmtree(toy.root)

    (root,) = node.iterdir()
    folder = root / "build" / "gcc-nvptx"
    assert "32 64" in lines_of(folder / "toy")
    assert loaded_libraries(folder / "toy")["libgomp.so.1"].startswith(str(root))
    assert (folder / "lib" / "libgomp-plugin-nvptx.so.1").exists()
    assert all(link.resolve().is_relative_to(root) for link in (folder / "lib").iterdir())
    assert not (folder / "lib" / "libopenblas.so.0").exists(), "it would hide the node's own"

    env = {"PATH": path_without(tmp_path / "bin", "gcc", "clang", "cc", "make")}
    code = """
        import charset_normalizer, elftools.elf.elffile, jinja2, rich.progress, rich.markdown, tomli
        from offbench.build import builds
        from offbench import project
        print(*[build.config for build in builds.available()], project.results_folder())
    """
    assert python_says(root, code, env=env) == [f"gcc-nvptx {root / 'results'}"]
    assert lines_of(sys.executable, "-S", root / "offbench", "--version")[0].startswith("offbench ")
    traced = support.run(sys.executable, "-S", root / "offbench", "trace", folder / "toy", env=env)
    assert re.search(r"bits32 \S+ +target +\S+% +1 ", traced.stderr), traced.stderr


def test_an_installation_runs_with_no_checkout(toy, tmp_path):
    toy.make("install", "CONFIG=gcc-host", f"DESTDIR={tmp_path}/stage", "PREFIX=/opt/my tools")
    prefix = (tmp_path / "stage" / "opt" / "my tools").rename(tmp_path / "moved")
    shutil.rmtree(toy.root)
    home = prefix / "lib" / "offbench"
    assert "32 64" in lines_of(prefix / "bin" / "offbench-toy")
    assert lines_of(prefix / "bin" / "offbench", "--version")[0].startswith("offbench ")
    code = """
        import matplotlib.figure, numpy, scipy.special
        from offbench import project
        print(project.results_folder())
    """
    assert python_says(home, code, cwd=tmp_path) == [str(tmp_path / "results")]

    (tmp_path / "mine.c").write_text(
        '#include "common/info.h"\n#include <stdio.h>\nint main(void) { puts(info()); }\n'
    )
    env = {"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")}
    lines_of("sh", "-c", "cc $(pkg-config --cflags --libs offbench) mine.c", env=env, cwd=tmp_path)
    assert lines_of(tmp_path / "a.out")[0] == "gcc-host"
    refusal = support.run(prefix / "bin" / "offbench", "cc", "mine.c")
    assert refusal.returncode == 2
    assert "pkg-config" in refusal.stderr


def test_an_installation_carries_the_fetched_mpi(toy, tmp_path):
    if shutil.which("mpicc") or not store.present(mpi.FETCHED):
        pytest.skip("set-up did not fetch an MPI here")
    toy.write(MPI_PROGRAM)
    toy.make("install", "CONFIG=gcc-host", f"PREFIX={tmp_path}")
    home = tmp_path / "lib" / "offbench"
    program = home / "build" / "gcc-host" / "ranks"
    assert not any(str(toy.tools) in path for path in loaded_libraries(program).values())
    code = (
        "from offbench.build import builds\n"
        "print(*builds.mpi_launcher(*builds.available()), sep='\\n')"
    )
    launcher = python_says(home, code)
    assert launcher[-1] == str(home / "mpi" / "bin" / "mpirun")
    assert lines_of(*launcher, "--oversubscribe", "-n", 2, program, env=MPI_SETTINGS) == ["2", "2"]


def test_install_replaces_nothing_that_is_not_its_own(toy, tmp_path):
    theirs = tmp_path / "lib" / "offbench" / "notes.txt"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    log = toy.make("install", "CONFIG=gcc-host", f"PREFIX={tmp_path}", expect=2)
    assert str(theirs.parent) in log
    assert theirs.read_text() == "mine"


def test_a_wheel_builds_its_programs_in_the_cache_and_knows_its_commit(toy, tmp_path):
    pytest.importorskip("hatchling")
    with_tracer(toy)
    git = ["git", "-C", toy.root, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "VERSION"], ["commit", "--message", "Start"]):
        lines_of(*git, *words)
    commit = lines_of(*git, "rev-parse", "HEAD")
    lines_of(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=toy.root)
    site = tmp_path / "site"
    shutil.unpack_archive(next((toy.root / "dist").glob("*.whl")), site / "harness", "zip")
    shutil.rmtree(toy.root)

    code = """
        from offbench.build import builds
        from offbench import project
        from pathlib import Path
        (build,) = builds.available(["gcc-host"], programs=["toy"], folders=[Path("mine")])
        print(build.folder, build.program("mine"), project.commit(), sep="\\n")
    """
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "main.c").write_text("int main(void) { return 7; }\n")
    env = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "FETCH": "0"}
    folder, mine, *said = python_says(site, code, env=env, cwd=tmp_path)
    assert folder.startswith(str(tmp_path / "cache" / "offbench"))
    assert "32 64" in lines_of(f"{folder}/toy")
    assert said == commit
    assert support.run(mine).returncode == 7
    compileall.compile_dir(site / "harness/offbench/source", quiet=1)  # as pip does on installing
    workspace = python_says(site, "import offbench.project as p; print(p.workspace())", env=env)
    assert workspace == [str(Path(folder).parents[1])]
    env |= {"PYTHONPATH": str(site / "harness")}
    traced = support.run(
        sys.executable, "-m", "offbench", "trace", f"{folder}/toy", env=env, cwd=site
    )
    assert re.search(r"bits32 \S+ +target +\S+% +1 ", traced.stderr), traced.stderr
    assert any((site / "harness" / "offbench").rglob("*.html"))
