"""One row of the result CSV: one metric of one launch of one case."""

from dataclasses import dataclass, fields

SCHEMA = 1
STATUSES = ("ok", "wrong", "skipped", "fallback", "crashed", "timeout", "build-failed")
UNSUPPORTED = "[unsupported]"  # opens the note of a failure that shows only what a compiler lacks
DEVICE_KINDS = ("gpu", "emulated", "host")


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """The fields are the CSV's columns, in order. An empty number is None."""

    schema: int = SCHEMA
    benchmark: str
    variant: str
    type: str = ""
    size: str = ""
    params: str = ""
    ranks: int = 1
    config: str = ""
    compiler: str = ""
    flags: str = ""
    hostname: str = ""
    device: str = ""
    device_kind: str = ""
    device_name: str = ""
    launch: int = 1
    status: str
    note: str = ""
    metric: str = ""
    unit: str = ""
    value: float | None = None
    samples: int | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    error: float | None = None
    teams: int | None = None
    threads: int | None = None
    device_uuid: str = ""
    reference: str = ""  # in the rows of a variant that others are set beside, its label
    compiler_version: str = ""
    program_hash: str = ""
    started: str = ""
    cpu: int | None = None
    control: str = ""  # the variant that was sampled in turns with this one
    control_us: float | None = None
    share: float | None = None
    sm_mhz: int | None = None
    memory_mhz: int | None = None
    throttled: str = ""
    other_processes: int | None = None
    registers: int | None = None
    team_bytes: int | None = None
    stack_bytes: int | None = None
    kernel_mode: str = ""
    of_peak: float | None = None

    @property
    def is_unsupported(self) -> bool:
        return self.status != "ok" and self.note.startswith(UNSUPPORTED)

    @property
    def outcome(self) -> str:
        """The status as gates take it: what the compiler lacks is skipped, and fails nothing."""
        return "skipped" if self.is_unsupported else self.status

    def param(self, key: str) -> str | None:
        """The value of `key` among the `key=value` pairs of `params`."""
        for pair in self.params.split():
            name, _, value = pair.partition("=")
            if name == key:
                return value
        return None


COLUMNS = tuple(field.name for field in fields(Row))
