"""Which alterations `--check` tries, and what it concludes from each."""

import shlex
import signal
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from offbench.binaries import elf, kernels
from offbench.output import progress
from offbench.trace.check import faults, scalars, suspects
from offbench.trace.check.runs import Run, Runner
from offbench.trace.check.search import Alteration, Search, TooManyRunsError
from offbench.trace.findings.finding import TraceFinding
from offbench.trace.kinds import OF_CHECK
from offbench.trace.recording import folder
from offbench.trace.records.layout import Probe, RuntimeKind, Sort
from offbench.trace.records.ledger import Ledger
from offbench.trace.report import TraceReport
from offbench.trace.reruns import launches
from offbench.words import counted, printable

_BOTH = Probe.SUPPLY_DEVICE | Probe.SUPPLY_HOST
_BY_OUTPUT = ("stale-data", "uninitialised", "bad-section")
_NO_DEVICE = (
    "no OpenMP region ran on a device, so no mapping was checked. Under GCC that takes a GPU. "
    "Clang can emulate devices: see `offbench cc --config clang-emulated`."
)


@dataclass
class Checked:
    """`limits` has the kinds that each leaves open, and `obstacle` says why nothing was checked."""

    first: Run
    findings: list[TraceFinding] = field(default_factory=list)
    limits: dict[str, Sequence[str]] = field(default_factory=dict)
    obstacle: str = ""

    def add(self, finding: TraceFinding) -> None:
        if all((each.kind, each.array) != (finding.kind, finding.array) for each in self.findings):
            self.findings.append(finding)

    def beside(self, ordinary: TraceReport) -> list[TraceFinding]:
        """Its findings. The ordinary run's report gets the limits."""
        code, lacks = self.first.launch.code, ordinary.coverage.lacks
        if self.obstacle:
            lacks(f"With --check, {self.obstacle}", *OF_CHECK)
        elif not self.findings and code != ordinary.status:
            lacks(f"Under the check it ended otherwise, {self.first.launch.ending}", *OF_CHECK)
        elif missed := _constructs(ordinary.ledgers) - _constructs(self.first.ledgers):
            lacks(f"The check's runs did not reach {counted(len(missed), 'construct')}.", *OF_CHECK)
        for limit, kinds in self.limits.items():
            lacks(limit, *kinds)
        return self.findings


def _constructs(ledgers: Sequence[Ledger]) -> set[tuple[str, int]]:
    return {(Path(e.module_of(site)).name, site.offset) for e in ledgers for site in e.constructs}


def run(words: Sequence[str], slowdown: float, home: Path | None) -> Checked:
    """These runs come before the ordinary one, which may change the folder that they copy."""
    console = progress.console()
    home = home or folder.home_for(words)
    with launches.launcher("trace --check", home) as launcher, progress.bar(console) as bar:
        task = bar.add_task("runs", total=None)
        runner = Runner(
            words, launcher, slowdown, lambda: bar.update(task, advance=1, refresh=True)
        )
        console.print(
            printable(
                f"offbench trace: {shlex.join(words)} will first run several times with its data "
                "altered, in a copy of this folder. Files outside this folder are not protected."
            )
        )
        examination = _Examination(Search(runner))
        try:
            examination.examine()
        except TooManyRunsError:
            examination.lacks(f"The check stopped after {runner.count} runs.", *OF_CHECK)
        launcher.hand_on_input()
    return examination.checked


class _Examination:
    def __init__(self, search: Search) -> None:
        self._search, self._first = search, search.first
        self.checked = Checked(search.first)

    def lacks(self, limit: str, *kinds: str) -> None:
        self.checked.limits[limit] = kinds

    def _each(self, probes: Probe, *sorts: Sort, having: str = "key") -> list[Alteration]:
        found = (each.it for each in suspects.of(self._first, *sorts))
        return list(
            dict.fromkeys(Alteration(it.key, probes) for it in found if getattr(it, having))
        )

    def examine(self) -> None:
        first = self._first
        if not first.count("calls") or not (first.kernels or first.died_in):
            self.checked.obstacle = _NO_DEVICE
            return
        if self._has_unified_memory():
            self.lacks("The program requires unified memory, so the check has nothing to look for.")
            return
        self._find_long_sections()
        overruns = [each for each in suspects.of(first, Sort.OF_ARRAY) if each.it.overrun]
        for each in overruns:
            self.checked.add(faults.overrun(each))
        if first.died_in:
            self.lacks(f"The check ended where it died, at {first.died_in.place}.", *OF_CHECK)
            if not overruns and first.died_in.construct == "target":
                self._find_fatal_pointers()
            return
        overrun = {each.it.key for each in overruns}
        # This comes first, so that any timings in the output are known for what they are.
        self._search.differs(self._search.run(self._of_reads(overrun)))
        empty = self._search.runner.run({}, skip=1)
        self._search.watches_fetches = bool(self._search.agreement.doubt(empty.output))
        self._find_reads(overrun)
        self._find_stale_data()
        self._find_lost_scalars(checks_itself=first.launch.code == 0 < (empty.launch.code or 0))
        self._note_what_is_open(self._search.agreement.doubt(empty.output))

    def _has_unified_memory(self) -> bool:
        modules = {each.module_of(s) for each in self._first.ledgers for s in each.constructs}
        files = filter(None, (elf.read_or_none(Path(module)) for module in modules))
        is_gomp = any(region.is_gomp for region in self._first.regions.longest_first())
        return any(
            kernels.of_gcc(file).needs_unified_memory
            if is_gomp
            else kernels.llvm_requires_unified_memory(file)
            for file in files
        )

    def _find_long_sections(self) -> None:
        for each in suspects.of(self._first, Sort.OF_SECTION):
            self.checked.add(faults.long_section(each, each.it.offset, each.it.allocated))
        for each in suspects.of(self._first, Sort.OF_STATIC_SECTION):
            file = elf.read_or_none(Path(each.ledger.module_of(each.ledger.sites[each.it.site])))
            start, end = each.it.offset, each.it.offset + each.it.bytes
            holders = [span for span in (file.variables if file else ()) if start in span]
            if holders and end > (whole := max(holders, key=len)).stop:
                self.checked.add(faults.long_section(each, start - whole.start, len(whole)))

    def _find_fatal_pointers(self) -> None:
        """A GPU does not say which address it could not reach. A decoy gets the kernel past it."""
        decoys = self._each(Probe.DECOY, Sort.OF_ARGUMENT, Sort.OF_MEMBER)
        for found in self._search.culprits(decoys, lambda run: run.kernels > self._first.kernels):
            for key, _ in found:
                if seen := suspects.with_key(self._first, key):
                    self.checked.add(faults.unmapped(seen, self._first.died_in))

    def _of_reads(self, overrun: set[int]) -> list[Alteration]:
        """Of the host's memory, of unset data and of guards. GCC makes an unmapped pointer null."""
        sites = [site for ledger in self._first.ledgers for site in ledger.constructs]
        of_llvm = [Sort.OF_ARGUMENT] * any(site.runtime == RuntimeKind.LLVM for site in sites)
        guarded = self._each(Probe.POISON_GUARDS, Sort.OF_ARRAY, having="first_kernel")
        return [
            *self._each(Probe.TRAP, Sort.OF_MEMBER, *of_llvm),
            *self._each(Probe.POISON, Sort.OF_ARRAY, having="left_unset"),
            *(each for each in guarded if each.key not in overrun),
        ]

    def _find_reads(self, overrun: set[int]) -> None:
        def overruns(run: Run) -> set[int]:
            return {e.it.key for e in suspects.of(run, Sort.OF_ARRAY) if e.it.overrun} - overrun

        def shows(run: Run) -> bool:
            return bool(overruns(run)) or self._search.differs(run)

        every = self._of_reads(overrun)
        for found in self._search.culprits(every, shows):
            run = self._search.run(found)
            for key, probes in found:
                self._judge_read(run, key, probes)
        run = self._search.run(every)
        if run.count("skipped_kernels") and any(suspects.of(run, Sort.OF_MEMBER)):
            self._lack_time(run, "unmapped-pointer")
        if self._first.count("unguarded_blocks") or self._first.count("unread_guards"):
            self.lacks("Some blocks had no guards, or theirs were not read.", "bad-section")

    def _judge_read(self, run: Run, key: int, probes: Probe) -> None:
        if not (seen := suspects.with_key(run, key, "overrun", "fetched_unset", "first_kernel")):
            return
        kind = {Probe.TRAP: "unmapped-pointer", Probe.POISON: "uninitialised"}.get(probes)
        if run.launch.code is None:
            self.lacks(f"With {seen.label} altered, it ran out of time.", kind or "bad-section")
        elif probes == Probe.POISON:
            self.checked.add(faults.unset(seen))
        elif probes == Probe.POISON_GUARDS:
            self.checked.add(faults.overrun(seen))
        elif run.died_in and run.died_in.construct == "target":
            self.checked.add(faults.unmapped(seen, run.died_in))

    def _lack_time(self, run: Run, kind: str) -> None:
        skipped = f"{run.count('skipped_kernels'):,} of {counted(run.kernels, 'kernel call')}"
        self.lacks(f"To keep to --slowdown, data was not compared at {skipped}.", kind)

    def _of_stale_data(self) -> list[Alteration]:
        return self._each(_BOTH, Sort.OF_ARRAY, Sort.OF_DECLARED)

    def _find_stale_data(self) -> None:
        every = self._of_stale_data()
        for found in self._search.culprits(every, self._search.differs):
            for each in found:
                self._judge_stale(each.key, [other for other in found if other != each])
        if every and (run := self._search.run(every)).count("skipped_kernels"):
            self._lack_time(run, "stale-data")

    def _judge_stale(self, key: int, context: list[Alteration]) -> None:
        """That the output changes is not enough: a program may keep two versions on purpose."""

        def changed_by(probes: Probe) -> Run | None:
            run = self._search.run([*context, Alteration(key, probes)])
            return run if self._search.differs(run) else None

        both = self._search.run([*context, Alteration(key, _BOTH)])
        before, after = self._first.launch.code, both.launch.code
        seen = suspects.with_key(both, key, "lacked_change", "changed")
        if not seen or (before == 0 and after and (after > 0 or after == -signal.SIGABRT)):
            return  # The program checks its own results, and wants them as they are.
        doubt = f"The output depends on which copy of {seen.label} is read"
        is_cured = before != 0 and after == 0
        to_host = Probe.SUPPLY_HOST | Probe.ALLOW_RESETS
        if after not in (0, before) or seen.it.is_shared:
            self.lacks(f"{doubt}, which may be meant.", "stale-data")
        elif run := changed_by(to_host):
            self.checked.add(faults.stale_on_host(suspects.with_key(run, key, "changed") or seen))
        elif seen.it.lacked_change and changed_by(_BOTH | Probe.ALLOW_RESETS):
            is_copied = seen.it.sends or seen.it.fetches or seen.it.sort == Sort.OF_DECLARED
            if is_copied and (seen.it.idle_to or is_cured or not changed_by(Probe.UNDO_HOST)):
                self.checked.add(faults.stale_on_device(seen))
            elif is_copied:
                where = f"{seen.place('lacked_change')} lacks a change that the host has made"
                self.lacks(f"{doubt}: {where}, but the host has its own use for it.", "stale-data")
        elif is_cured:
            self.checked.add(faults.stale_on_host(seen))
        elif self._was_reset(key, context, to_host):
            why = f"each call of {seen.place('site')} drops the changes of the last"
            self.lacks(f"{doubt}: {why}, which may be meant.", "stale-data")

    def _was_reset(self, key: int, context: list[Alteration], probes: Probe) -> bool:
        run = self._search.run([*context, Alteration(key, probes)])
        seen = suspects.with_key(run, key, "was_reset")
        return bool(seen and seen.it.was_reset)

    def _find_lost_scalars(self, *, checks_itself: bool) -> None:
        """No run can supply such a value, so none shows whether a self-check wants it."""
        for name, region in scalars.lost(self._first):
            if checks_itself:
                said = (
                    f"{region.place} sets its own copy of {name}, yet the program's check passes."
                )
                self.lacks(said, "stale-data")
            else:
                self.checked.add(faults.lost_scalar(name, region))
        if not checks_itself and scalars.has_unread_source(self._first):
            said = "A scalar is fetched that no kernel can reach, and its source can't be read."
            self.lacks(said, "stale-data")

    def _left_open_by_fetches(self) -> list[str]:
        """The kinds that the data which came to the host can't rule out."""
        search = self._search
        if not search.steady_fetches or search.steady_fetches != self._first.fetched:
            return list(_BY_OUTPUT)
        supplied = suspects.of(search.run(self._of_stale_data()), Sort.OF_ARRAY, Sort.OF_DECLARED)
        is_lost = any(e.it.changed and (e.it.dropped or not e.it.fetches) for e in supplied)
        is_unset = None in search.run(self._of_reads(set())).fetched.values()
        return ["stale-data"] * is_lost + ["uninitialised"] * is_unset

    def _note_what_is_open(self, doubt: str) -> None:
        search, first = self._search, self._first
        kinds = self._left_open_by_fetches() if doubt and not self.checked.findings else []
        if search.is_noisy or not search.is_steady:
            doubt, kinds = "its results change from run to run by themselves", list(_BY_OUTPUT)
        if kinds:
            advice = "Have it print a result that repeats, such as a checksum."
            self.lacks(f"The check can't tell what the program reads: {doubt}. {advice}", *kinds)
        if first.count("lost_suspects"):
            self.lacks("The check had no room for some arrays.", *OF_CHECK)
        if any(e.constructs and not e.head.check.has_heap for e in first.ledgers):
            self.lacks("A process ran outside the check, as after a fork.", *OF_CHECK)
