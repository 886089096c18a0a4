"""`make install`: the programs and the harness under a prefix, needing nothing of the checkout."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from offbench import project
from offbench.build import contents, pkgconfig, recipes
from offbench.build.built import Build, programs_of
from offbench.build.contents import Link, Tree
from offbench.errors import UsageError
from offbench.toolchains import python


def write(made: Sequence[Build], prefix: Path) -> None:
    home = prefix / "lib" / "offbench"
    if home.exists() and not (home / "COMMIT").exists() and any(home.iterdir()):
        raise UsageError(f"{home} holds something else. Move it, or choose another PREFIX.")
    for_users = pkgconfig.tree(made)
    unfinished = home.with_name(".offbench.unfinished")
    try:
        shutil.rmtree(unfinished, ignore_errors=True)
        _write_tree(unfinished, _tree(made))
        shutil.rmtree(home, ignore_errors=True)
        unfinished.rename(home)
        _write_commands(made, prefix / "bin")
        shutil.rmtree(prefix / "include" / "offbench" / "common", ignore_errors=True)
        for old in prefix.glob("lib/pkgconfig/offbench-*.pc"):
            if pkgconfig.is_ours(old):
                old.unlink()
        _write_tree(prefix, for_users)
    except PermissionError as error:
        raise UsageError(
            f"{error.filename} can't be written. Choose another place, such as PREFIX=$HOME/.local"
        ) from error
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
    names = ", ".join(build.config for build in made)
    print(f"Installed {prefix / 'bin' / 'offbench'}, and {names} in {home / 'build'}")


def _tree(made: Sequence[Build]) -> Tree:
    tree = contents.harness() | contents.fetched_mpi(made)
    libraries = {build.config: contents.libraries_of(build, openblas=True) for build in made}
    tree |= contents.programs(made, libraries) | contents.runtime(libraries)
    tree |= contents.python_libraries(python.requirements(), pure=False)
    # NumPy and the like are compiled for this Python, so name it, outside any virtual environment.
    script = (project.ROOT / "offbench").read_bytes().partition(b"\n")[2]
    base = Path(sys.executable).resolve()
    if not base.is_relative_to(project.tools_folder()):  # A fetched one goes with the checkout.
        tree["offbench"] = b"#!" + bytes(base) + b"\n" + script
    return tree


def _write_commands(made: Sequence[Build], folder: Path) -> None:
    """Names such as `stream` and `doctor` are too common for bin/, so they get a prefix."""
    main = min(made, key=lambda build: recipes.preference(build.config))
    for old in folder.glob("offbench-*"):
        if old.is_symlink() and os.readlink(old).startswith("../lib/offbench/"):
            old.unlink()
    links: Tree = {"offbench": Link("../lib/offbench/offbench")}
    for program in programs_of(main):
        target = f"../lib/offbench/build/{main.config}/{program.name}"
        links[f"offbench-{program.name}"] = Link(target)
    _write_tree(folder, links)


def _write_tree(root: Path, tree: Tree) -> None:
    for name, source in tree.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if isinstance(source, Link):
            path.symlink_to(source.target)
        else:
            path.write_bytes(source if isinstance(source, bytes) else source.read_bytes())
            path.chmod(contents.mode(source))
