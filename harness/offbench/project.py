"""Where the project's files are, in a checkout, a bundle, an installation or a pip install.

A checkout, a bundle and an installation all hold this package as `<root>/harness/offbench`; only
a checkout has sources. A wheel holds the sources inside the package and builds in a cache folder.
Python 3.6 must be able to import this, and to ask for the version and the tools folder.
"""

import functools
import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
FROM_WHEEL = (PACKAGE / "source").is_dir()
ROOT = PACKAGE / "source" if FROM_WHEEL else PACKAGE.parents[1]


def version() -> str:
    return (ROOT / "VERSION").read_text().strip()


def has_sources() -> bool:
    return (ROOT / "mk" / "programs.mk").exists()


def is_checkout() -> bool:
    return has_sources() and not FROM_WHEEL


def suites_folder() -> Path:
    return ROOT / "configs" / "suites"


def results_folder() -> Path:
    """Beside the Makefile of a checkout or a bundle; once installed, in the working folder."""
    return (ROOT if (ROOT / "Makefile").exists() else Path.cwd()) / "results"


def commit() -> str:
    """The commit that the sources came from, with `-dirty` if they were edited, or `unknown`."""
    if (ROOT / "COMMIT").exists():
        return (ROOT / "COMMIT").read_text().strip()
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        return "unknown"
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    return result.stdout.strip() or "unknown"


def tools_folder() -> Path:
    """Where set-up keeps everything that it fetches."""
    chosen = os.environ.get("OFFBENCH_TOOLS")
    if chosen:
        return Path(chosen).resolve()
    return (ROOT / ".tools" if is_checkout() else _cache_folder() / "tools").resolve()


def notes_folder() -> Path:
    """Where set-up keeps its locks and choices: with the tools, unless those are read-only here."""
    tools = tools_folder()
    is_read_only = tools.exists() and not os.access(tools, os.W_OK)
    return _cache_folder() / "notes" if is_read_only else tools


@functools.lru_cache(maxsize=None)
def workspace() -> Path:
    """The folder that holds `build/`. For a wheel, it is a copy of the sources in the cache."""
    if not FROM_WHEEL:
        return ROOT
    digest = hashlib.sha256()
    for path in sorted(ROOT.rglob("*")):
        # pip compiles the scripts among the sources, and each .pyc holds the time of installing.
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(bytes(path.relative_to(ROOT)) + path.read_bytes())
    copy = _cache_folder() / f"{version()}-{digest.hexdigest()[:12]}"
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=copy.parent) as scratch:
            try:
                shutil.copytree(ROOT, Path(scratch) / "copy").rename(copy)
            except OSError:
                if not copy.exists():  # Otherwise another run made the same copy first.
                    raise
    return copy


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "offbench"
