"""The questions that readers bring, each with the run's answer or the command that gives one."""

from collections.abc import Sequence
from typing import NamedTuple

from offbench.analysis.cases import cases_with
from offbench.findings import Figure, select
from offbench.findings.projection import inputs_of
from offbench.report.content import Question, Section
from offbench.report.sections.projection import SIDE, verdict
from offbench.results.row import Row
from offbench.words import counted, joined

TO_FIND_OUT = "To find out:"
_COMMANDS = {
    Question.UNASKED_MEMORY: "offbench run --program footprint",
    Question.FREEING: "offbench run --program footprint,scratch",
    Question.HOST_MEMORY: "offbench run --suite managed",
    Question.LARGE_OR_SMALL: "offbench scaling RUN --latency US --bandwidth GB/S",
}


class Answer(NamedTuple):
    question: str
    text: str
    is_measured: bool  # it quotes the run's figures


def _on_gpu(rows: Sequence[Row], found: Sequence[Figure]) -> str:
    own = "For your own program: offbench trace -- ./app"
    if strayed := cases_with([row for row in rows if row.status == "fallback"], ["fallback"]):
        return f"{counted(len(strayed), 'case')} fell back: offbench doctor says why. {own}"
    if not found:
        return f"No result here is a GPU's: offbench doctor checks the node. {own}"
    return f"Each GPU result here came with proof of that. {own}"


def _large_or_small(found: Sequence[Figure]) -> str:
    said = verdict((SIDE,) * 3, "f64", inputs_of(found, "f64"))
    return said and f"{said} Projected for f64 matmul at n = {SIDE}."


def answers(
    rows: Sequence[Row], found: Sequence[Figure], sections: Sequence[Section]
) -> list[Answer]:
    on_gpus = select(found, device_kind="gpu")
    said = {
        question: joined(*(section.answers.get(question) for section in sections))
        for question in _COMMANDS
    }
    if select(on_gpus, benchmark="mpi-exchange"):
        said[Question.LARGE_OR_SMALL] = _large_or_small(on_gpus)
    return [
        Answer(Question.ON_GPU.value, _on_gpu(rows, on_gpus), is_measured=False),
        *(
            Answer(question.value, text or f"{TO_FIND_OUT} {_COMMANDS[question]}", bool(text))
            for question, text in said.items()
        ),
    ]
