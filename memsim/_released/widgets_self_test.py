"""Names that `memsim.widgets.self_test` once defined, and still answers to."""

from collections import Counter

from memsim.diagnosis._self_test import MECHANISMS, recorded_ticks, script, verdict
from memsim.widgets.markup import Html, paragraph, table


def self_test_record() -> Html:
    """The test's verdicts on a recorded large model, for each mechanism that was behind it."""
    rows, alone, among = [], 0, 0
    for mechanism in MECHANISMS:
        verdicts = [verdict(ticked) for ticked in recorded_ticks(mechanism)]
        alone += verdicts.count([mechanism])
        among += sum(mechanism in names for names in verdicts if len(names) > 1)
        counts = Counter(" or ".join(names) for names in verdicts)
        said = (f"{names}, in {n} of {len(verdicts)} trials" for names, n in counts.items())
        rows.append([mechanism, "; ".join(said)])
    trials = len(MECHANISMS) * len(script()["details"])
    total = (
        f"Of {trials} trials, the test named the right mechanism alone in {alone}, named it as one "
        f"of two in {among}, and missed it in {trials - alone - among}."
    )
    return Html(table(["The real mechanism", "The test's verdict"], rows) + paragraph(total))
