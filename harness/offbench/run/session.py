"""A run from start to end: build, plan, measure, report and summarise."""

import argparse
import functools
import shlex
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.console import Console

from offbench import project
from offbench.analysis.cases import failures
from offbench.analysis.runs import results_of
from offbench.build import builds, recipes
from offbench.errors import OffbenchError, UsageError
from offbench.run import budget, build_rows, launch, needs, notices, record, runner, suite, targets
from offbench.run.folder import REPORT, RESULTS, RunFolder, shown, start_run, write_description
from offbench.run.job import Job
from offbench.run.plan import Options, Plan
from offbench.run.process import Process, exit_code_of, interrupt_on_signals
from offbench.summary import text as summary

FIXED_BY_RESUME = (
    "suite",
    "device",
    "config",
    "program",
    "variant",
    "size",
    "launches",
    "budget",
    "no_bind",
    "output",
)

_console = functools.partial(Console, markup=False, emoji=False, highlight=False)


def _located(program: str) -> str:
    """A program's name as it is, and a user's folder by a path that holds from anywhere."""
    if "/" in program and not Path(program).is_dir():
        raise UsageError(f"--program {program!r} is no folder. `offbench new DIR` starts one.")
    return str(Path(program).resolve()) if "/" in program else program


def _suite(args: argparse.Namespace, programs: list[str], device: str) -> suite.Suite:
    if not (args.variant or args.size):
        return suite.load(args.suite, programs)
    if args.suite is not None or len(programs) != 1:
        raise UsageError("--variant and --size take the place of --suite, and need one --program.")
    on_host = targets.HOST in targets.parse_request(device)
    return suite.of_cases(programs[0], args.variant or [], args.size or [], on_host=on_host)


def _targets(chosen: suite.Suite, options: Options, build: bool) -> list[targets.Target]:
    # Whatever can be refused without the programs is refused before a long build.
    targets.parse_request(options.device)
    if options.budget and options.configs:
        budget.require_several(options.configs)
    counts = [(entry, entry.count(entry.variants)) for entry in chosen.entries]
    suite.require_within_limits(counts, options.launches)
    if build and project.has_sources():
        return needs.build(chosen, options)
    built = builds.available(options.configs, build=False, folders=chosen.folders)
    return targets.survey(built, chosen)


def _plan(args: argparse.Namespace) -> tuple[Plan, dict[str, Any]]:
    """With the record of the run that it finishes, which is empty for a new one."""
    earlier: dict[str, Any] = {}
    if not args.resume:
        programs = list(dict.fromkeys(map(_located, args.program or [])))
        device = "all" if args.device is None else args.device
        chosen = _suite(args, programs, device)
        options = Options(
            device, args.config or [], programs, args.launches, args.budget, bool(args.no_bind)
        )
        surveyed = _targets(chosen, options, not args.no_build)
        if recipes.compilers_given():  # Each is wanted, as if --config had named its build.
            options = replace(options, configs=[target.config for target in surveyed])
    elif name := next((n for n in FIXED_BY_RESUME if getattr(args, n) is not None), None):
        flag = f"--{name.replace('_', '-')}"
        raise UsageError(f"--resume takes {flag} from the run that it finishes: leave it out.")
    else:
        earlier, chosen, options, built = record.read(args.resume)
        surveyed = targets.survey(built, chosen)
    plan = Plan(chosen, options, surveyed)
    if not plan.steps:
        configs = [target.config for target in surveyed] or ["no build (run make first)"]
        raise UsageError(notices.no_case(plan, configs))
    if options.budget:
        budget.require_shared_cases(plan)
    return plan, earlier


def _report(folder: RunFolder) -> str:
    """The report's path, or why there is none. The results stand either way."""
    later = f"offbench report {shlex.quote(shown(folder.path))}"
    try:
        from offbench.report.command import write_report

        write_report([folder.path], folder.path / REPORT)
    except ModuleNotFoundError as error:
        return f"none, as the Python library {error.name} is missing. With it, run: {later}"
    except ImportError as error:
        return f"none, as a Python library does not load: {error}. Once it does, run: {later}"
    except OffbenchError as error:
        return f"none: {error}"
    return shown(folder.path / REPORT)


def _measure(
    plan: Plan, folder: RunFolder, described: dict[str, Any], judge: budget.Judge | None
) -> tuple[int, str]:
    """0 or the exit code for the signal that stopped the run, and what became of the budget."""
    interrupt_on_signals()
    resume = f"offbench run --resume {shlex.quote(shown(folder.path))}"
    try:
        progress = _console(stderr=True)
        runner.run(plan.steps, folder, progress)
        spent = budget.Spending(plan, folder, described, judge).spend(progress) if judge else ""
        build_rows.write(folder.path, plan.jobs, folder.rows)
        described["finished"] = described.get("finished") or record.now()
        write_description(folder.path, described)
    except KeyboardInterrupt as stop:
        kept = f"with {len(folder.rows)} rows kept"
        print(f"offbench run: interrupted, {kept}. To finish, run: {resume}", file=sys.stderr)
        return exit_code_of(stop), ""
    except OSError as error:
        raise OffbenchError(
            f"can't write to {folder.path}: {error.strerror}. The {len(folder.rows)} rows so far "
            f"are intact. Make room, then run: {resume}"
        ) from None
    return 0, spent


def _command_line(job: Job) -> str:
    command = launch.command(job)
    if isinstance(command, Process):
        return shlex.join(command.words)
    return f"# {job.label}: {command[0]}"


def run(args: argparse.Namespace) -> int:
    plan, earlier = _plan(args)
    if idle := notices.idle_configs(plan):
        print(idle, file=sys.stderr)
    if args.dry_run:
        for job, _ in plan.steps:
            print(_command_line(job))
        return 0
    judge = budget.load_judge() if plan.options.budget else None
    described = record.of(plan)
    if args.resume:
        record.require_same(earlier, described)
        described = earlier
    folder = RunFolder(args.resume or start_run(args.output, plan.suite.name, described))
    console, start = _console(), time.monotonic()
    warning = notices.introduce(plan, shown(folder.path), console)
    interrupted, spent = _measure(plan, folder, described, judge)
    if interrupted:
        return interrupted
    report = _report(folder)
    is_cut = summary.show(results_of(plan.suite.name, folder.rows, described), console)
    console.print(f"\nCases    {summary.tally(folder.rows)}, in {time.monotonic() - start:.0f} s")
    if spent:
        console.print(f"Budget   {spent}", soft_wrap=True)
    if is_cut:
        console.print(summary.details_line(shown(folder.path)), soft_wrap=True)
    console.print(f"Results  {shown(folder.path / RESULTS)}\nReport   {report}", soft_wrap=True)
    for notice in filter(None, (idle, warning)):
        console.print(notice, style=notices.WARNING_STYLE, soft_wrap=True)
    return 1 if failures(folder.rows) else 0
