"""`memsim table`, which is quick to start because it needs no pandas."""

from argparse import Namespace

from memsim.analysis.cost import cost_rows
from memsim.commands.output import Row, remarks, show


def table(options: Namespace) -> None:
    costs = cost_rows(options.turns, options.system, options.question, options.answer)
    rows: list[Row] = [{**row, "unit": "words"} for row in costs]
    unit = [] if options.format == "table" else ["unit"]
    show(rows, ["turn", "sent", "total", "naive", *unit], options.format)
    total, naive = rows[-1]["total"], rows[-1]["naive"]
    ratio = f"In all, {total} words are sent: {total / naive:.1f} times the naive {naive}."
    remarks(
        [ratio, "naive is the running total if each turn sent only your message."], options.format
    )
