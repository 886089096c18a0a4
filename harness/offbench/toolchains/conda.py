"""Installs conda-forge's packages into a folder, with whichever client this machine has."""

from collections.abc import Callable, Sequence
from pathlib import Path

from offbench.toolchains import conda_client, places, python, store


def environment(
    name: str,
    title: str,
    specs: Sequence[str],
    advice: str,
    suits: Callable[[Path], bool] = places.is_complete,
) -> Path:
    """A folder with `specs` installed. `title` says what that is and how large."""

    def fill(prefix: Path) -> None:
        store.say(f"fetching {title} from conda-forge into {prefix}")
        with store.tool_lock("conda"):
            _create(prefix, specs)

    return store.fetched(name, advice, fill, suits)


def _create(prefix: Path, specs: Sequence[str]) -> None:
    command: Sequence[str | Path] = conda_client.create_command(prefix)
    if not command:
        script = Path(__file__).with_name("rattler_client.py")
        command = [python.environment_with(["py-rattler"]), "-I", script, prefix]
    store.output_of([*command, *specs], conda_client.settings())
