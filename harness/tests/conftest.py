import os

import pytest

from offbench.cli import main


@pytest.fixture(scope="session", autouse=True)
def _compiled_python(tmp_path_factory):
    """Tests start Python very often. Each would otherwise compile all that it imports."""
    with pytest.MonkeyPatch.context() as patch:
        if os.environ.get("PYTHONDONTWRITEBYTECODE"):
            patch.delenv("PYTHONDONTWRITEBYTECODE")
            patch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.mktemp("bytecode")))
        yield


@pytest.fixture
def offbench(tmp_path, capsys, monkeypatch):
    """Runs a command, and gives its output or, for exit code 2, its message."""
    monkeypatch.chdir(tmp_path)

    def run(*words, expect=0):
        try:
            code = main(list(map(str, words)))
        except SystemExit as stop:
            code = stop.code
        run.output = capsys.readouterr()
        assert code == expect, run.output
        return run.output.err if expect == 2 else run.output.out

    return run
