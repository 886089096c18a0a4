"""What `run --budget` asks of `compare`. It stands apart, so that neither imports the other."""

from collections.abc import Iterator

from offbench.analysis.cases import locate
from offbench.analysis.runs import Results
from offbench.compare.cases import Side
from offbench.compare.controls import is_vendors
from offbench.compare.within import compare_within
from offbench.results.row import Row


def compared_in(run: Results) -> Iterator[tuple[Row, Row, bool]]:
    """A row of the base and of another config for each ratio, and whether it is unclear.

    References are not worth a launch, unless they are controls built from the program's source.
    """
    for comparison in compare_within(Side(run.name, locate(run.rows), run.programs)):
        for result in comparison.results:
            if result.base and result.other and result.estimate:
                base, other = result.base.rows[0], result.other.rows[0]
                is_own = result.is_control and not is_vendors(base.benchmark, base.variant)
                if is_own or not (base.reference or other.reference):
                    yield base, other, result.verdict == "unclear"
