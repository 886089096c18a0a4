"""An unpacked bundle whose programs are mocks, to run the real harness in."""

import compileall
import contextlib
import importlib
import multiprocessing
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import support

from offbench import cli, project
from offbench.run import execute, plan, suite, targets

MOCK = Path(__file__).with_name("mock_program.py").read_text()
# Each copy of the package would otherwise compile itself anew.
compileall.compile_dir(project.PACKAGE, quiet=1)
importlib.import_module("offbench.run.session")  # once, for every fork


def _as_a_new_process(cwd, root, args, env, outputs, file_limit):
    os.chdir(cwd)
    os.environ.update(env)
    project.ROOT = root
    project.workspace.cache_clear()
    sys.stdout, sys.stderr = outputs
    if file_limit:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))
    if (root / "harness/matplotlib.py").exists():
        drawing = ("matplotlib", "offbench.output.report", "offbench.output.charts")
        for name in [name for name in sys.modules if name.startswith(drawing)]:
            del sys.modules[name]
        sys.path.insert(0, str(root / "harness"))
    sys.exit(cli.main(args))


def forked(cwd, *args, root=None, env=None, file_limit=None):
    """Runs `offbench ARGS` in a fork, which spares each test the half second that imports take."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        arguments = (cwd, root or cwd, list(map(str, args)), env or {}, (out, errors), file_limit)
        child = multiprocessing.get_context("fork").Process(
            target=_as_a_new_process, args=arguments
        )
        child.start()
        child.join(600)
        child.kill()
        out.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess(args, child.exitcode, out.read(), errors.read())


class Node:
    """`configs` gives each config's devices, as in `{"clang-nvptx": "gpu gpu"}`."""

    def __init__(self, root, configs=None, *, report=False):
        self.root = root
        shutil.copy(support.ROOT / "VERSION", root)
        (root / "Makefile").touch()
        for path in (support.ROOT / "configs/suites").glob("*.toml"):
            self.script(path.relative_to(support.ROOT), path.read_text())
        self.script("bench/matmul/suite.toml", "")
        if not report:
            missing = "raise ModuleNotFoundError(name='matplotlib')"
            self.script("harness/matplotlib.py", missing)
        for config, devices in (configs or {"clang-nvptx": "gpu"}).items():
            self.program(f"build/{config}/matmul")
            (root / "build" / config / "devices").write_text(devices)
        self.env = {"COLUMNS": "80"}

    def script(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)
        return path

    def program(self, name):
        return self.script(name, f"#!{sys.executable} -S\n{MOCK}")

    def _arguments(self, suite, args):
        if suite is not None:
            (self.root / "suite.toml").write_text(suite)
            args = ("--suite", "suite.toml", *args)
        return ["run", *map(str, args)]

    def run(self, suite, *args, expect=0, env=None, file_limit=None):
        env = self.env | (env or {})
        result = forked(self.root, *self._arguments(suite, args), env=env, file_limit=file_limit)
        assert result.returncode == expect, result.stderr + result.stdout
        assert "Traceback" not in result.stderr
        return result

    def start(self, suite, *args):
        """As a user would, from the bundle's own copy of the harness."""
        if not (package := self.root / "harness/offbench").exists():
            shutil.copytree(project.PACKAGE, package)
        as_in_a_terminal = ("env", "--default-signal=INT")  # a script's `&` has Ctrl-C ignored
        return subprocess.Popen(
            [*as_in_a_terminal, sys.executable, "-m", "offbench", *self._arguments(suite, args)],
            env=os.environ | self.env | {"PYTHONPATH": str(package.parent)},
            cwd=self.root,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )

    def rows(self, run="results/latest", metric="gflops"):
        rows = support.parse_csv((self.root / run / "results.csv").read_bytes().decode())
        return [row for row in rows if metric in (None, row["metric"])]

    def column(self, *names):
        return [" ".join(row[name] for name in names) for row in self.rows()]

    def calls(self):
        path = self.root / "calls"
        return path.read_text().splitlines() if path.exists() else []

    def stuck_processes(self):
        """Waits until a mock program is stuck, and gives its process ids."""
        path = self.root / "pids"
        wait_until(lambda: path.exists() and path.read_text())
        return path.read_text().split()


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def command_lines():
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            yield path.read_text(errors="replace").split("\0")


def case(variants, extra="", program="matmul"):
    """A suite entry. `variants` has spaces between the names."""
    return f'[[case]]\nprogram = "{program}"\nvariants = {variants.split()}\n{extra}\n'


def parsed(text, included=None):
    return suite.parse("test", text, included or {}, [], Path())


def planned(text, builds, **options):
    """The jobs of a suite, planned within this process."""
    chosen = parsed(text)
    return plan.Plan(chosen, plan.Options(**options), targets.survey(builds, chosen)).jobs


def outcome(*jobs):
    return [row for job in jobs for row in execute.execute(job, print, lambda: None)]
