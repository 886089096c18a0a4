"""How to call this machine's conda client. It runs under Python 3.6 too."""

import os
import shutil
from pathlib import Path
from typing import Dict, List

from offbench import project

_CLIENTS = ("micromamba", "mamba", "conda")
# A client that was set up as a shell function is named by one of these, and may not be on PATH.
_VARIABLES = ("MAMBA_EXE", "CONDA_EXE")


def create_command(prefix: Path) -> List[str]:
    """Installs the specs that are put after it into `prefix`. Empty where there is no client."""
    names = [*_CLIENTS, *filter(None, map(os.environ.get, _VARIABLES))]
    for client in filter(None, map(shutil.which, names)):
        options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        return [client, "create", *options, "--prefix", str(prefix)]
    return []


def settings() -> Dict[str, str]:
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
