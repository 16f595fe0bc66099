"""Each chart with something to draw, and checks on the words that it shows."""

from functools import cache, partial
from itertools import combinations

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import memsim
from memsim.charts.agents import calls_chart
from memsim.charts.bill import bills_chart
from memsim.charts.comparison import recall_and_cost, three_measures
from memsim.charts.cost import cost_chart, parts_chart
from memsim.charts.diagnosis import fingerprint_chart
from memsim.charts.probes import probe_map, some_probes
from memsim.charts.style import look
from memsim.charts.survival import survival_chart
from memsim.diagnosis import fingerprint
from memsim.models import details
from memsim.pricing import bill

NAMES = "cost parts map bills calls measures sweep fingerprint survival".split()


@cache
def charts():
    riya, price, words = memsim.example("riya"), "gpt-5.2", {"tokenizer": "words"}
    runs = {name: memsim.simulate(riya, name, 600, **words) for name in ("window", "summary")}
    runs["full"] = memsim.simulate(riya, "full", **words)
    hybrid = memsim.simulate(riya, "window+facts", 600, **words)
    bills = {name: bill(run, price) for name, run in runs.items()}
    table = memsim.compare(riya, list(runs), [300, 600], price=price, **words)
    prints = {name: fingerprint(memsim.Mystery(name, budget=600), 60) for name in runs}
    probes = some_probes(riya, 5)
    kinds = {"standing": look("facts"), "gist": look("summary"), "number": look("search")}
    return {
        "cost": partial(cost_chart, list(runs.values())),
        "parts": partial(parts_chart, hybrid),
        "map": partial(probe_map, hybrid, probes, focus=probes[1], turn=30),
        "bills": partial(bills_chart, bills),
        "calls": partial(calls_chart, bill(hybrid, price, by="call").loc[:8], "Calls", call=3),
        "measures": partial(three_measures, table[table["budget"].fillna(600) == 600]),
        "sweep": partial(recall_and_cost, table),
        "fingerprint": partial(fingerprint_chart, prints, budget=600),
        "survival": partial(
            survival_chart, details.by_kind(), kinds, "Details", "generations", "Budget: 150 words"
        ),
    }


def drawn_words(figure):
    """Each text that is really drawn, with its box in pixels."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    renderer, found = canvas.get_renderer(), {}
    renderer.draw_text = lambda *_, **__: None
    draw = Text.draw

    def noting(text, used):
        draw(text, used)
        if used is renderer and text.get_visible() and text.get_text().strip():
            found[text] = Text.get_window_extent(text, renderer)

    Text.draw = noting
    try:
        figure.draw(renderer)
    finally:
        Text.draw = draw
        del renderer.draw_text
    return found


def faults(figure):
    """The words that leave the figure, and those that overlap."""
    boxes = {text: box.padded(-1.5) for text, box in drawn_words(figure).items()}
    inside = figure.bbox.contains
    clipped = [t for t, box in boxes.items() if not (inside(*box.min) and inside(*box.max))]
    overlapping = [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]
    return clipped + overlapping
