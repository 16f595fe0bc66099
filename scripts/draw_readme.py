"""Draw the README's picture: python scripts/draw_readme.py"""

from io import BytesIO
from pathlib import Path

from PIL import Image

import memsim
from memsim.charts.probes import probe_map
from memsim.charts.style import GREY, Picture, describe, look, panels
from memsim.charts.survival import _spread_lines
from memsim.models import _details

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

    rows = _details.by_kind()
    rows["line"] = rows["line"].where(rows["line"] == "standing", "episodes")
    _spread_lines(summary, rows, {"standing": look("facts"), "episodes": look("summary")})
    describe(summary, "Summary: what happened fades", "generations (a large model)", "share kept")
    for line, words in ("standing", "standing facts"), ("episodes", "past episodes"):
        kept = rows.query(f"line == '{line}' and step == {_details.FOLLOWED}")["kept"]
        label = f"{words}:\n{kept.sum()} of {len(kept)}"
        summary.text(_details.FOLLOWED + 0.3, kept.mean(), label, va="center", size=10)
    summary.set_xlim(right=_details.FOLLOWED + 3.2)
    summary.set_xticks(range(_details.FOLLOWED + 1))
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
