"""One process of a run: its cases and its command line."""

from dataclasses import dataclass, field, replace

from offbench.analysis.sizes import size_label
from offbench.build.built import Obstacle
from offbench.results.row import Row
from offbench.run.entry import Entry, Words
from offbench.run.program import Program
from offbench.run.queries import OpenMPDevice
from offbench.run.targets import HOST, Target
from offbench.words import joined

# A case's time limit bounds its sampling. Start-up, the inputs and the check come on top.
START_SECONDS = 30
LIMITS_PER_CASE = 3


def key_of(pair: str) -> str:
    return pair.partition("=")[0]


def merged(params: str, *more: str) -> str:
    """`params`, and then each further pair whose key is new."""
    for pairs in more:
        keys = set(map(key_of, params.split()))
        params = joined(params, *(pair for pair in pairs.split() if key_of(pair) not in keys))
    return params


@dataclass(frozen=True)
class Job:
    """An empty type or size leaves it to the program; `ranks` is 0 without MPI."""

    entry: Entry
    program: Program
    target: Target
    device: OpenMPDevice
    device_flag: str
    variants: Words
    types: Words = ("",)
    sizes: Words = ("",)
    options: dict[str, str] = field(default_factory=dict)
    ranks: int = 0
    marks: str = ""  # the settings in which it differs from other jobs of the same cases
    unbound: bool = False  # whether the run was given --no-bind

    def arguments(self) -> list[str]:
        entry = self.entry
        flags = {
            "device": self.device_flag,
            "variant": ",".join(self.variants),
            "type": ",".join(self.types),
            "size": ",".join(self.sizes),
            **self.options,
            "time-limit": f"{entry.time_limit:g}",
            "min-time": f"{entry.min_time:g}" if entry.min_time else "",
        }
        words = [word for name, value in flags.items() if value for word in (f"--{name}", value)]
        return [*words, *["--no-bind"] * self.unbound, *entry.args, "--csv", "-"]

    def marked(self, row: Row) -> Row:
        """With what the suite has to add to its `params`."""
        return replace(row, params=merged(row.params, self.entry.params, self.marks))

    @property
    def obstacle(self) -> Obstacle | None:
        """The status and the note for all cases of a program that can't run under this config."""
        return self.target.build.obstacle(self.entry.program) or self.target.trouble

    @property
    def timeout(self) -> float:
        cases = len(self.variants) * len(self.types) * len(self.sizes)
        return self.entry.timeout or START_SECONDS + LIMITS_PER_CASE * self.entry.time_limit * cases

    @property
    def device_count(self) -> str:
        count = len(self.target.of_kind(self.device.kind))
        return f"devices={count}" if self.device_flag == "all" else ""

    @property
    def params(self) -> str:
        """As far as the suite can tell."""
        pairs = [f"{name}={value}" for name, value in self.options.items()]
        return joined(*pairs, self.device_count, self.entry.params)

    @property
    def key(self) -> str:
        """The same for two jobs that measure the same thing, whatever their time limits."""
        entry = self.entry
        cases = (self.variants, self.types, self.sizes, self.params, entry.args, entry.env)
        launch = (self.ranks, entry.wrapper, entry.launcher, entry.launcher_args)
        return repr((self.target.config, entry.program, self.device_flag, cases, launch))

    @property
    def label(self) -> str:
        sizes = [size_label(size) for size in self.sizes]
        lists = {"variants": self.variants, "types": self.types, "sizes": sizes}
        words = [v[0] if len(v) == 1 else f"{len(v)} {name}" for name, v in lists.items()]
        ranks = f"{self.ranks} ranks" if self.ranks > 1 else ""
        case = joined(self.entry.program, *words, merged(self.params, self.marks), ranks)
        where = HOST if self.device_flag == HOST else f"{self.device.kind} {self.device_flag}"
        return f"{case} ({self.target.config}, {where})"
