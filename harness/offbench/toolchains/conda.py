"""Installs conda-forge's packages into a folder. This runs under Python 3.6 too."""

import os
import shutil
import sys
from pathlib import Path
from typing import Callable, Dict, List, Sequence

from offbench import project
from offbench.toolchains import store

# All three take the same arguments. One that is a shell function is named by a variable.
_CLIENTS = ("micromamba", "mamba", "conda")
_VARIABLES = ("MAMBA_EXE", "CONDA_EXE")


def environment(
    name: str,
    title: str,
    specs: Sequence[str],
    advice: str,
    suits: Callable[[Path], bool] = Path.is_dir,
) -> Path:
    """A folder with `specs` installed. `title` says what that is and how large."""

    def fill(prefix: Path) -> None:
        command = [*_create_command(), str(prefix), *specs]
        store.say(f"fetching {title} from conda-forge into {prefix}")
        with store.tool_lock("conda"):
            store.output_of(command, _settings())

    return store.fetched(name, advice, fill, suits)


def _create_command() -> List[str]:
    """The machine's own client comes first, since it knows the site's mirrors and proxies."""
    names = [*_CLIENTS, *filter(None, map(os.environ.get, _VARIABLES))]
    for client in filter(None, map(shutil.which, names)):
        channel = ["--override-channels", "--channel", "conda-forge"]
        return [client, "create", "--yes", "--quiet", *channel, "--prefix"]
    if sys.version_info[:2] < store.OLDEST_PYTHON:
        raise store.UnavailableError("there is no micromamba, mamba or conda")
    from offbench.toolchains import python

    script = Path(__file__).with_name("rattler_client.py")
    return [str(python.environment_with(["py-rattler"])), "-I", str(script)]


def _settings() -> Dict[str, str]:
    """The clients write to the home folder, so they get another, and the user's own settings."""
    cache = project.tools_folder() / "conda"
    cache.mkdir(exist_ok=True)
    env = {name: str(cache) for name in ("HOME", "MAMBA_ROOT_PREFIX", "XDG_CACHE_HOME")}
    env["CONDA_PKGS_DIRS"] = str(cache / "pkgs")
    for name in ("CONDARC", "MAMBARC", "NETRC"):
        file = os.path.expanduser(f"~/.{name.lower()}")
        if name not in os.environ and os.path.exists(file):
            env[name] = file
    return env
