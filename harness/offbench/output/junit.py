"""JUnit XML, which CI servers show as tests."""

import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from offbench.output.gate import Check, Outcome
from offbench.words import joined, legible


def document(title: str, suites: Iterable[tuple[str, Sequence[Check], Mapping[str, str]]]) -> str:
    """Each suite has a name, checks and properties."""
    import junitparser  # A node that lacks it can still write the other formats.

    kinds = {
        Outcome.FAILED: junitparser.Failure,
        Outcome.NOT_SEEN: junitparser.Error,
        Outcome.SKIPPED: junitparser.Skipped,
    }
    whole = junitparser.JUnitXml(title)
    for name, checks, properties in suites:
        suite, cases, uses = junitparser.TestSuite(legible(name)), [], Counter[object]()
        for key, value in properties.items():
            suite.add_property(legible(key), legible(value))
        for check in checks:
            uses[check[:2]] += 1  # Servers keep only one of the cases that share a name.
            unique = joined(check.name, f"#{uses[check[:2]]}" * (uses[check[:2]] > 1))
            case = junitparser.TestCase(legible(unique), legible(check.group))
            if check.outcome is Outcome.PASSED:
                case.system_out = legible(check.message)
            else:
                result = kinds[check.outcome](legible(check.message))
                result.text = result.message
                case.result = [result]
            cases.append(case)
        suite.add_testcases(cases)
        whole.append(suite)
    whole.update_statistics()
    data = io.BytesIO()
    whole.write(data)
    return data.getvalue().decode() + "\n"
