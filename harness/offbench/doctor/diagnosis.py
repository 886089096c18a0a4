"""A diagnosis: a line for each link of the chain, and the causes found, as text or JSON."""

from dataclasses import asdict, dataclass, field
from typing import Any

from offbench.doctor import causes
from offbench.doctor.causes import Cause


@dataclass(frozen=True)
class Link:
    """One link. The status is `ok`, `fail`, `note` (no obstacle) or `skip` (not examined)."""

    name: str
    status: str
    detail: str


@dataclass
class Diagnosis:
    """`success` is what to say if no cause is found. Only a user's file has `regions`."""

    subject: str
    success: str
    checks: list[Link] = field(default_factory=list)
    found: list[Cause] = field(default_factory=list)
    devices: list[dict[str, Any]] = field(default_factory=list)
    regions: list[dict[str, Any]] | None = None

    def check(self, name: str, status: str, detail: str) -> None:
        self.checks.append(Link(name, status, detail))

    def blame(self, cause: str, *arguments: object) -> None:
        self.found.append(causes.cause(cause, *arguments))

    @property
    def causes(self) -> list[Cause]:
        return sorted(dict.fromkeys(self.found), key=causes.rank)

    @property
    def outcome(self) -> Cause:
        return self.causes[0] if self.found else Cause("ok", self.success, "")

    def as_json(self) -> dict[str, Any]:
        return {
            "subject": self.subject,
            **self.outcome.as_json(),
            "causes": [cause.as_json() for cause in self.causes],
            "checks": [asdict(check) for check in self.checks],
            "devices": self.devices,
            **({} if self.regions is None else {"regions": self.regions}),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Diagnosis":
        checks = [Link(**check) for check in data["checks"]]
        found = [Cause(**cause) for cause in data["causes"]]
        return cls(data["subject"], data["cause"], checks, found, data["devices"])

    def as_text(self, kernels: str = "") -> str:
        """Laid out as the doctor program does it, with the verdict last."""
        lines = [self.subject, ""]
        lines += [f"  {each.status:<5} {each.name:<15} {each.detail}" for each in self.checks]
        lines += ["", *kernels.rstrip().split("\n")] if kernels else []
        for cause in self.causes[1:]:
            lines += _paragraph("Also:", cause)
        lines += _paragraph("Verdict:", self.outcome)
        return "".join(f"{_printable(line)}\n" for line in lines)


def _paragraph(title: str, cause: Cause) -> list[str]:
    fix = [f"  Fix: {cause.fix}"] if cause.fix else []
    return ["", f"{title} {cause.verdict}", f"  {cause.cause}", *fix]


def _printable(line: str) -> str:
    """Names come from the user's files, and must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in line)
