"""Where a process's device memory lies at each step, and what each scenario found."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from offbench.analysis.cases import grouped, other_params
from offbench.findings import Figure, by_place, by_place_and, figures_of, select
from offbench.report.content import (
    Advice,
    Bars,
    Chart,
    Display,
    Question,
    Section,
    Table,
    findings_on,
)
from offbench.results.row import Row
from offbench.words import counted, joined, listed

BENCHMARKS = ("footprint",)
RUNTIMES = {"device": "OpenMP", "openacc": "OpenACC"}
HIDE = "Show each process one GPU, with CUDA_VISIBLE_DEVICES or bind-gpu."
OWN_PARAMS = ("step", "gpu", "own", "on", "block", "modifier", "rank", "bound", "gpus", "nodes")
NOT_PAUSED = {
    "refuses omp_pause_resource": "The runtime refuses to pause the device.",
    "acc_shutdown was not called": "acc_shutdown is unsafe in this runtime, and was not called.",
}
CARD_TOTALS = "Only the card's total was known, so other processes count too."


def is_card_total(figure: Figure) -> bool:
    """Whether the reading counts other processes' memory too."""
    return "card's total" in figure.row.note


def _work(row: Row) -> str:
    return " with ".join([row.size, *other_params(row, *OWN_PARAMS)])


def _readings(found: Sequence[Figure]) -> list[Figure]:
    """Those of the own GPU and of any other that was ever in use, or else a CPU's memory."""
    on_gpus = grouped(select(found, metric="device_mib"), lambda f: f.param("gpu")).values()
    used = [same for same in on_gpus if any(f.value >= 1 or f.param("own") for f in same)]
    return [figure for same in used for figure in same] + select(found, metric="resident_mib")


def _holder(figure: Figure) -> str:
    gpu = figure.param("gpu")
    return f"GPU {gpu}{' (own)' if figure.param('own') else ''}" if gpu else "host memory"


def _changes(held: dict[str, float], steps: Iterable[str]) -> Iterator[tuple[str, float]]:
    """The first reading, the last, and any between them that differs from the one before."""
    readings = [(step, held[step]) for step in steps if step in held]
    for index, (step, mib) in enumerate(readings):
        if index in (0, len(readings) - 1) or mib != readings[index - 1][1]:
            yield step, mib


def _one_gpu(found: Sequence[Figure]) -> bool:
    """With no second GPU, the lack of a stray context shows nothing."""
    return len({figure.param("gpu") for figure in select(found, metric="device_mib")}) == 1


def _life(runtime: str, found: Sequence[Figure]) -> str:
    held = {f.param("step"): f.value for f in select(found, metric="device_mib") if f.param("own")}
    sentences = []
    moments = {
        "start": "when main starts",
        "first-call": "after its first call",
        "unmapped": "once its data is unmapped",
        "paused": "after pausing the device" if runtime == "OpenMP" else "after acc_shutdown",
    }
    notes = " ".join(figure.row.note for figure in found if figure.param("step") == "paused")
    unpaused = [said for words, said in NOT_PAUSED.items() if words in notes]
    if unpaused:
        del moments["paused"]
    if said := [f"{mib:,.0f} MiB {moments[step]}" for step, mib in _changes(held, moments)]:
        sentences.append(f"An {runtime} process holds {listed(said)}.")
    sentences += unpaused
    strays = select(found, metric="stray_mib")
    for stray in [figure for figure in strays if figure.value or not _one_gpu(found)][:1]:
        subject = "It has" if sentences else f"An {runtime} process has"
        amount = f"{stray.value:,.0f} MiB on other devices: " if stray.value else ""
        sentences.append(f"{subject} {amount}{stray.row.note or 'no stray context'}.")
    if any(map(is_card_total, found)):
        sentences.append(CARD_TOTALS)
    return " ".join(sentences)


def _pool(kept: Sequence[Figure]) -> str:
    keeping = [f"{f.value:,.0f} MiB of {f.param('block')} blocks" for f in kept if f.value >= 4]
    verdict = f"keeps {listed(keeping)}" if keeping else "keeps under 4 MiB of any size of block"
    return f"The runtime {verdict} after they are freed."


def _not_present(outcomes: Sequence[Figure]) -> str:
    parts = [
        ("stops the program" if figure.value else "silently does nothing")
        + (" with" if figure.param("modifier") == "present" else " without")
        + " the present modifier"
        for figure in outcomes
    ]
    return f"An update of data that was never mapped {listed(parts)}."


def _findings(own: Sequence[Figure]) -> Iterator[str]:
    (work, own), *others = grouped(own, lambda figure: _work(figure.row)).items()
    if others:
        yield f"These figures are for a process that maps {work}."
    for variant, runtime in RUNTIMES.items():
        yield _life(runtime, select(own, variant=variant))
    for figure in select(own, metric="misplaced_mib"):
        yield f"With a map before the device is chosen, {figure.row.note}."
    if kept := select(own, metric="kept_mib"):
        yield _pool(kept)
    if outcomes := select(own, metric="stopped"):
        yield _not_present(outcomes)


def _steps(life: Sequence[Figure]) -> Bars:
    return Bars(
        figures=_readings(life),
        subtitle=f"{RUNTIMES[life[0].row.variant]}, mapping {_work(life[0].row)}",
        label=lambda figure: figure.param("step"),
        series=_holder,
        log=False,
    )


def _ranks(row: Row) -> str:
    bound = "each shown one GPU" if row.param("bound") == "yes" else "without bind-gpu"
    return f"{counted(row.ranks, 'rank')}, {bound}"


def _job(row: Row) -> tuple[str, str]:
    """Its name and its first node. Its ranks differ in their place."""
    return f"{_ranks(row)}, mapping {_work(row)} and up, under {row.config}", row.hostname


def _ranks_finding(verdicts: Sequence[Row], found: Sequence[Figure]) -> str:
    """Where only cards' totals are known, a stray context is certain but its row has no value."""
    job = _ranks(verdicts[0])
    guilty = {row.param("rank"): row.value for row in verdicts if "stray context on" in row.note}
    if not guilty:
        judged = all(row.status == "ok" for row in verdicts) and not _one_gpu(found)
        return f"With {job}, no rank has a stray context." if judged else ""
    mib = sum(filter(None, guilty.values()))
    return (
        f"With {job}, there are stray contexts{f' of {mib:,.0f} MiB' if mib else ''} in "
        f"{counted(len(guilty), 'rank')}. Show each rank one GPU, as bind-gpu does."
    )


def _ranks_table(job: str, found: Sequence[Figure]) -> Table:
    readings = _readings(found)
    steps = list(grouped(readings, lambda figure: figure.param("step")))
    lines = []
    for (rank, holder), same in grouped(readings, lambda f: (f.param("rank"), _holder(f))).items():
        mib = {figure.param("step"): f"{figure.value:,.0f}" for figure in same}
        lines.append([rank, holder, *(mib.get(step, "") for step in steps)])
    shared = any(map(is_card_total, readings))
    title = f"{'MiB of all ranks together' if shared else 'MiB of each rank'}: {job}"
    return Table(title, ["rank", "on", *steps], sorted(lines, key=lambda line: line[0].zfill(9)))


def _held(found: Sequence[Figure], step: str, variants: Collection[str]) -> list[Figure]:
    """On the process's own GPU, the most first."""
    on_gpus = select(found, metric="device_mib", device_kind="gpu")
    readings = (figure for figure in on_gpus if figure.row.variant in variants)
    own = (f for f in readings if f.param("own") and f.param("step") == step and f.value >= 1)
    return sorted(own, key=lambda figure: -figure.value)


def _mib(figure: Figure) -> str:
    return f"{figure.value:,.0f} MiB" + " of the card's total" * is_card_total(figure)


def _whose(figure: Figure) -> str:
    row = figure.row
    ranks = f"one of {row.ranks} ranks" * (row.ranks > 1)
    return joined(row.config, "OpenACC" * (row.variant == "openacc"), ranks, by=", ")


def _strays(own: Sequence[Figure]) -> Iterator[Advice]:
    for needed in _held(own, "unmapped", ["device"])[:1]:
        for stray in select(own, variant="device", metric="stray_mib"):
            yield Advice(
                1 + stray.value / needed.value,
                f"Under {stray.row.config}, a process holds {stray.value:,.0f} MiB on GPUs that it "
                "never uses.",
                "Its runtime opens a context on each GPU that it sees.",
                HIDE,
            )


def _answers(found: Sequence[Figure]) -> dict[Question, str]:
    early, kept = (_held(found, step, RUNTIMES) for step in ("start", "unmapped"))
    said = {}
    for figure in (early or kept)[:1]:
        when = "before main starts" if early else "with no data mapped"
        context = f"The runtime opens it: up to {_mib(figure)} {when} ({_whose(figure)})."
        said[Question.UNASKED_MEMORY] = joined(context, HIDE)
    for figure in kept[:1]:
        said[Question.FREEING] = (
            f"The runtime keeps its context and stacks: up to {_mib(figure)} in footprint with no "
            f"data mapped ({_whose(figure)})."
        )
    return said


def section(rows: Sequence[Row]) -> Section:
    found = figures_of("footprint", rows)
    alone = [figure for figure in found if not figure.param("rank")]
    jobs = grouped((figure for figure in found if figure.param("rank")), lambda f: _job(f.row))
    verdicts = grouped((r for r in rows if r.metric == "stray_mib" and r.param("rank")), _job)
    said = findings_on(by_place(alone).values(), _findings)
    judged = (own for job, own in jobs.items() if job in verdicts)
    said += findings_on(judged, lambda own: [_ranks_finding(verdicts[_job(own[0].row)], own)])
    lives = (figure for figure in alone if figure.row.variant in RUNTIMES)
    chart = Chart(
        "footprint",
        "This process's memory after each step",
        list(map(_steps, by_place_and(lives, lambda f: (f.row.variant, _work(f.row))))),
        "GPUs are numbered as nvidia-smi does. Those that stayed empty are left out.",
    )
    tables = [_ranks_table(job, same) for (job, _), same in jobs.items()]
    # A card's total is no one rank's.
    each = [f for f in found if not (f.param("rank") and is_card_total(f))]
    each.sort(key=lambda figure: figure.row.ranks)
    return Section(
        "Memory at each step",
        said,
        [chart],
        tables,
        display=Display.FOLDED,
        advice=[each for own in by_place(found).values() for each in _strays(own)],
        answers=_answers(each),
    )
