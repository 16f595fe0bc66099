"""Names that `memsim.charts.survival` once defined, and still answers to."""

import pandas as pd

from memsim.charts.style import Picture, legend, panels
from memsim.charts.survival import followed, survival_lines


def writers_chart(table: "pd.DataFrame", steps: int, figure: Picture | None = None) -> Picture:
    """Each writer in a table of `details` for so many generations, beside the control."""
    figure, (each, control) = panels(figure, 2, height=3.6, bottom=1.15, gap=0.75)
    # The control has only the first chunk's details, so it is set against just those.
    rewritten = table["writer"].isin(table["writer"][table["control"]])
    first = table[rewritten & (table["age"] == table["generation"])]
    names = first["writer"].str.replace(" words", ", no new text")
    for axes, rows, title in [
        (each, followed(table[~table["control"]], steps), "Prompts and sizes"),
        (control, first.assign(writer=names.where(first["control"], first["writer"])), "Control"),
    ]:
        count = sum(rows["age"] == 0) // rows["writer"].nunique()
        survival_lines(axes, rows, "writer", f"{title} ({count} details a line)", counts=False)
    control.set_ylabel("")
    legend(figure, columns=4)
    return figure
