"""Any benchmark's table: its variants, compiler beside compiler, with their shares."""

from collections.abc import Iterable, Iterator, Sequence

from offbench.analysis.cases import Place, case_key, grouped, locate, variant_label
from offbench.analysis.peaks import is_past_peak
from offbench.analysis.sizes import short_size, sides
from offbench.findings import Figure, by_place
from offbench.findings.ranking import Ranking
from offbench.report.content import Table, Tone, marked, spaced
from offbench.results.row import Row
from offbench.words import joined, listed, number, share_text

CONFIGS_ACROSS = 2  # what fits in 80 columns
WIDEST_HEADING = 14  # that fits there once for each config and type

Located = Sequence[tuple[Place, Row]]


def _broken(name: str) -> str:
    """On several lines if it is long, cut after a hyphen and not inside a word or a version."""
    cut = name.rfind("-", 0, WIDEST_HEADING) + 1
    return f"{name[:cut]}\n{_broken(name[cut:])}" if cut and len(name) > WIDEST_HEADING else name


def headings(columns: Sequence[tuple[str, str]]) -> list[str]:
    """For each column, a config's name above a detail such as the type."""
    is_crowded = len(columns) > CONFIGS_ACROSS
    return [
        joined(_broken(name) if is_crowded else name, detail, by="\n") for name, detail in columns
    ]


def side_by_side(
    found: Iterable[Figure], most: int = CONFIGS_ACROSS
) -> Iterator[tuple[str, list[Place]]]:
    """The configs that share a device, a few at a time, with the device's name."""
    devices = grouped(by_place(found), lambda p: (p.hostname, p.kind, p.device, p.name))
    several_nodes = len({hostname for hostname, *_ in devices}) > 1
    for (hostname, *_), places in devices.items():
        label = joined(places[0].label, hostname * several_nodes, by=" on ")
        for start in range(0, len(places), most):
            yield label, places[start : start + most]


def _line(row: Row) -> object:
    """What the cases on one line of the table share. Each type has a column."""
    return case_key(row)._replace(type="")


def _lines(ranking: Ranking, located: Located, most: int) -> list[Row]:
    """A row for each variant and size or, past `most`, for each config's largest size."""

    def extent(row: Row) -> tuple[int, int]:
        return ranking.extent(row.size)

    ran = [(place, row) for place, row in located if row.status != "skipped"]
    lines = {_line(row): row for _, row in ran}
    if len(lines) > most:
        tried = grouped(ran, lambda pair: (pair[0], variant_label(pair[1]))).values()
        largest = [max((row for _, row in same), key=extent) for same in tried]
        # An extent that starts with 0 marks a size that only tests for right results. Such a size
        # gets a line only if no config ran the variant at a real one.
        measured = {row.variant for row in largest if extent(row)[0]}
        lines = {_line(r): r for r in largest if extent(r)[0] or r.variant not in measured}
    step = {name: index for index, name in enumerate(dict.fromkeys(r.variant for _, r in located))}
    references = {row.variant for _, row in located if row.reference}
    return sorted(
        lines.values(),
        key=lambda r: (r.variant in references, step[r.variant], r.params, r.ranks, extent(r)),
    )


def _value_cell(ranking: Ranking, figure: Figure, *, with_share: bool) -> str:
    value = number(figure.value)
    if is_past_peak(figure.row):
        return spaced(value, marked("past peak", Tone.BAD))
    if not with_share:
        return value
    text, share = "", ranking.fair_share(figure)
    if share and share > 0:
        text = "<1%" if share < 0.005 else f"{share:.0%}" if share < 1 else share_text(share)
    return spaced(value, marked(f"{text or '-':>4}", Tone.ACCENT if text else Tone.MUTED))


def _table(
    title: str, ranking: Ranking, places: Sequence[Place], located: Located, most: int
) -> Table:
    with_share = any(map(ranking.reference_label, places))
    found = {(p, f.row.type, _line(f.row)): f for p in places for f in ranking.by_place[p]}
    outcomes = {(p, r.type, _line(r)): r.status for p, r in reversed(located) if r.status != "ok"}

    def cell(key: tuple[Place, str, object]) -> str:
        """The value and its share of the reference's, else what became of the case."""
        if key in found:
            return _value_cell(ranking, found[key], with_share=with_share)
        status = outcomes.get(key, "")
        return marked(status, Tone.MUTED if status == "skipped" else Tone.BAD)

    columns = sorted(
        {(place, row.type) for place, row in located if row.status != "skipped"},
        key=lambda column: (places.index(column[0]), column[1]),
    )
    lines = _lines(ranking, located, most)
    heading = "n" if all(len(sides(row.size)) == 3 for row in lines) else "size"
    labels = ["variant", heading][: 1 + any(row.size for row in lines)]
    header = [*labels, *headings([(place.config, real_type) for place, real_type in columns])]
    rows = [
        [variant_label(row), short_size(row.size)][: len(labels)]
        + [cell((*column, _line(row))) for column in columns]
        for row in lines
    ]
    return Table(title, header, rows, numeric=header[1:])


def variant_tables(ranking: Ranking, rows: Sequence[Row], most: int) -> Iterator[Table]:
    """A table for each device. Past `most` lines, it has the largest sizes only."""
    if not ranking.found:
        return
    first = ranking.found[0].row
    own = [r for r in rows if r.benchmark == first.benchmark and r.metric in ("", first.metric)]
    numbered = grouped(enumerate(locate(own)), lambda pair: pair[1][0])
    for label, places in side_by_side(ranking.found):
        located = [pair for _, pair in sorted(n for place in places for n in numbered[place])]
        references = listed(filter(None, map(ranking.reference_label, places)))
        measure = joined(ranking.measure, references, by=", % of ")
        yield _table(f"{first.benchmark} on {label}: {measure}", ranking, places, located, most)
