"""Draw the README's picture: python scripts/draw_readme.py"""

from io import BytesIO
from pathlib import Path

from PIL import Image

import memsim
from memsim.charts.probes import probe_map
from memsim.charts.style import GREY, Picture, describe, look, panels
from memsim.charts.survival import followed, survival_lines
from memsim.models import recorded
from memsim.widgets.summary import FOLLOWED, KINDS

ASKED = [
    "Suggest a snack for the train.",
    "What is my sister called?",
    "What is my booking number?",
    "Where do I live?",
]


def cost_and_summary() -> Picture:
    figure, (cost, summary) = panels(None, 2, height=3.1, bottom=0.6, left=0.9, gap=1.0)
    table = memsim.cost_table(turns=20, system=10, question=10, answer=10)
    cost.plot(table["total"], color=look("full").colour, lw=2.2, label="sent to the model")
    cost.plot(table["naive"], ":", color=GREY, lw=2.2, label="typed by the user")
    describe(cost, "Cost: each turn re-sends it all", "turn", "words, running total")
    cost.legend(frameon=False)

    kept = recorded.details().query("writer == 'needs, 150 words' and not control")
    rows = followed(kept[kept["kind"].isin(KINDS)], FOLLOWED)
    survival_lines(summary, rows, "kind", "Summary: details wear away")
    summary.set_xlabel("generations (a large model, recorded)")
    for line in summary.lines:
        x, y = line.get_xydata()[-1]
        summary.text(x + 0.3, y, line.get_label().replace(" (", "\n("), va="center", size=10)
    summary.set_xlim(right=FOLLOWED + 2.7)
    summary.set_xticks(range(0, FOLLOWED + 1, 2), ["original", *range(2, FOLLOWED + 1, 2)])
    return figure


def eviction() -> Picture:
    chat = memsim.example("riya")
    run = memsim.simulate(chat, "window", budget=600, tokenizer="o200k_base")
    figure = probe_map(
        run, [p for question in ASKED for p in chat.probes if p.question == question]
    )
    axes = figure.axes[0]
    describe(axes, "Eviction: is the answer in a 600-token window?", axes.get_xlabel(), "")
    return figure


def main() -> None:
    top, bottom = (Image.open(BytesIO(draw().png())) for draw in (cost_and_summary, eviction))
    picture = Image.new("RGB", (top.width, top.height + bottom.height), "white")
    picture.paste(top)
    picture.paste(bottom, (0, top.height))
    picture.save(Path(__file__).resolve().parents[1] / "docs/map.png", optimize=True)


if __name__ == "__main__":
    main()
