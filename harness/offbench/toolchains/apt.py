"""Unpacks the distribution's packages into a folder, with no root and no change to the system."""

import functools
import re
import shutil
import zlib
from collections.abc import Sequence
from pathlib import Path

from offbench import project
from offbench.toolchains import store

# The system's hooks tidy the system's own caches, so they must not run.
_SETTINGS = """\
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
Dir::State::Lists "{folder}/lists";
Dir::Cache "{folder}/cache";
Dir::Log "{folder}";
Debug::NoLocking "true";
APT::Sandbox::User "root";
APT::Install-Recommends "false";
Acquire::Languages "none";
Acquire::Retries "2";
"""

# For another release than this system's, of which nothing is installed.
_RELEASE_SETTINGS = """\
Dir::State::status "{folder}/status";
Dir::Etc::SourceList "{folder}/sources.list";
Dir::Etc::SourceParts "{folder}/none";
Dir::Etc::Preferences "{folder}/none";
Dir::Etc::PreferencesParts "{folder}/none";
APT::Default-Release "";
"""
_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"

# apt may want to upgrade the C library, but a second copy does not work with the system's loader.
_SYSTEMS_OWN = re.compile(r"libc6(?!.*-cross)|libc-")


def unpacked(
    name: str,
    title: str,
    packages: Sequence[str],
    also: Sequence[str] = (),
    *,
    rpms: Sequence[str] = (),
) -> Path:
    """A folder with `packages`, `also`, and those of their dependencies that the system lacks."""
    installers = {"apt": [package.partition("=")[0] for package in packages], "dnf": rpms}
    installer = "apt" if shutil.which("apt-get") else "dnf"
    command = f"{installer} install {' '.join(installers[installer])}, or "
    advice = command * bool(installers[installer]) + f"load a module that has {title}"
    return store.fetched(name, advice, lambda root: unpack(root, title, [*packages, *also]))


def library_folders(root: Path) -> list[Path]:
    return sorted(root.glob("usr/lib/*-linux-gnu")) + sorted(root.glob("lib/*-linux-gnu"))


def unpack(
    root: Path,
    title: str,
    packages: Sequence[str],
    *,
    release: str = "",
    left_out: re.Pattern[str] = _SYSTEMS_OWN,
) -> None:
    """Of this system's release, or of another `release` of Debian with all their dependencies."""
    if not shutil.which("apt-get"):
        raise store.UnavailableError("this system has no apt-get")
    folder = project.tools_folder() / "-".join(filter(None, ["apt", release]))
    # Downloads stay here until they are unpacked, so that apt resumes an interrupted fetch.
    archives = folder / f"archives-{root.name}"
    with store.tool_lock("apt"):
        (archives / "partial").mkdir(parents=True, exist_ok=True)
        install = [*_updated_apt(folder, release), "-o", f"Dir::Cache::Archives={archives}"]
        install += ["install", "--yes", "--reinstall", "--download-only", *packages]
        listing = store.output_of([*install, "--print-uris"])
        size = sum(int(size) for size in re.findall(r"^'\S+' \S+ (\d+)", listing, re.MULTILINE))
        source = f"Debian {release}" if release else "the distribution"
        store.say(f"fetching {title} from {source} ({size / 1e6:.0f} MB) into {root}")
        store.output_of(install)
    for archive in sorted(archives.glob("*.deb")):
        if not left_out.match(archive.name):
            store.output_of(["dpkg-deb", "--extract", archive, root])
    shutil.rmtree(archives)


@functools.cache
def _updated_apt(folder: Path, release: str) -> tuple[str, ...]:
    for part in ("lists/partial", "cache/archives/partial"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    if release:
        (folder / "none").mkdir(exist_ok=True)
        (folder / "status").touch()
        source = f"deb [signed-by={_KEYRING}] {_debian_mirror()} {release} main\n"
        (folder / "sources.list").write_text(source)
    settings = _SETTINGS + _RELEASE_SETTINGS * bool(release)
    # Each path by which the folder is reached has its own.
    file = folder / f"apt-{zlib.crc32(bytes(folder)):08x}.conf"
    file.write_text(settings.format(folder=folder))
    command = ("apt-get", "--quiet", "--config-file", str(file))
    store.say("fetching the distribution's package lists (about 10 to 40 MB)")
    try:
        store.output_of([*command, "update"])
    except store.UnavailableError as error:
        store.say(f"going on with the lists that did arrive: {error}")
    return command


def _debian_mirror() -> str:
    """The one that this system already uses."""
    own = _updated_apt(project.tools_folder() / "apt", "")
    sites = store.output_of([*own, "indextargets", "--format", "$(REPO_URI)", "Label: Debian"])
    if not sites.split():
        raise store.UnavailableError(
            "it comes from Debian, and this system's apt has no such source"
        )
    return sites.split()[0]
