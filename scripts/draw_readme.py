"""Draw the pictures in docs/: python scripts/draw_readme.py"""

from io import BytesIO
from pathlib import Path

from matplotlib.patches import FancyBboxPatch
from PIL import Image

import memsim
from memsim.charts.probes import probe_map
from memsim.charts.style import GREY, INK, Picture, describe, look, panels
from memsim.charts.survival import spread_lines
from memsim.models import details

ASKED = [
    "What am I allergic to?",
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

    rows = details.by_kind()
    rows["line"] = rows["line"].where(rows["line"] == "standing", "episodes")
    spread_lines(summary, rows, {"standing": look("facts"), "episodes": look("summary")})
    describe(summary, "Summary: what happened fades", "generations (a large model)", "share kept")
    for line, words in ("standing", "standing facts"), ("episodes", "past episodes"):
        kept = rows.query(f"line == '{line}' and step == {details.FOLLOWED}")["kept"]
        label = f"{words}:\n{kept.sum()} of {len(kept)}"
        summary.text(details.FOLLOWED + 0.3, kept.mean(), label, va="center", size=10)
    summary.set_xlim(right=details.FOLLOWED + 3.2)
    summary.set_xticks(range(details.FOLLOWED + 1))
    return figure


def eviction() -> Picture:
    chat = memsim.example("riya")
    run = memsim.simulate(chat, "window", budget=600, tokenizer="o200k_base")
    figure = probe_map(
        run, [p for question in ASKED for p in chat.probes if p.question == question]
    )
    axes = figure.axes[0]
    describe(axes, "Eviction: is the answer in the window?", axes.get_xlabel(), "")
    return figure


def idea() -> Picture:
    """The whole idea: from the chat on the screen to the model, and back."""
    figure = Picture()
    figure.set_size_inches(9, 2.9)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 9), ylim=(0, 2.9))
    axes.axis("off")

    def box(x: float, y: float, width: float, height: float, colour: str, edge: str) -> None:
        shape = "round,pad=0,rounding_size=0.06"
        axes.add_patch(FancyBboxPatch((x, y), width, height, shape, fc=colour, ec=edge, lw=2))

    def write(x: float, y: float, words: str, **style: object) -> None:
        axes.text(x, y, words, ha="center", va="center", color=INK, **{"size": 10.5, **style})

    def arrow(start: tuple[float, float], end: tuple[float, float]) -> None:
        axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": INK, "lw": 1.6})

    stages = [
        ("The chat", "question", "", "is what you see\non your screen."),
        ("The app", "window", "Its “memory”\nis here.", "is software that\nchooses what to send."),
        ("The request", "facts", "", "is the text that\nthe app has chosen."),
        ("The model", "summary", "It keeps\nnothing.", "reads the request,\nand writes a reply."),
    ]
    for n, (name, part, inside, job) in enumerate(stages):
        x, colour = 0.1 + 2.3 * n, look(part).colour
        box(x, 0.6, 1.9, 2.2, f"{colour}18", colour)
        write(x + 0.95, 2.55, name, size=13, weight="bold")
        write(x + 0.95, 2.15, job)
        write(x + 0.95, 1.25, inside, size=12, style="italic")
        if n:
            arrow((x - 0.38, 1.7), (x - 0.02, 1.7))
    for n in range(5):  # speech bubbles, and then a page of text
        box(
            0.3 + 0.45 * (n % 2 == 0),
            1.62 - 0.22 * n,
            1.05,
            0.15,
            ("#DDCC77", "#BBBBBB")[n % 2],
            "none",
        )
    box(5.2, 0.74, 0.9, 1.03, "white", GREY)
    axes.hlines([0.92 + 0.17 * n for n in range(5)], 5.33, 5.97, GREY)
    axes.plot([7.95, 7.95, 1.05], [0.6, 0.25, 0.25], color=INK, lw=1.6)
    arrow((1.05, 0.22), (1.05, 0.6))
    write(4.5, 0.25, "The reply is added to the chat.", backgroundcolor="white")
    return figure


def main() -> None:
    docs = Path(__file__).resolve().parents[1] / "docs"
    Image.open(BytesIO(idea().png())).save(docs / "idea.png", optimize=True)
    top, bottom = (Image.open(BytesIO(draw().png())) for draw in (cost_and_summary, eviction))
    picture = Image.new("RGB", (top.width, top.height + bottom.height), "white")
    picture.paste(top)
    picture.paste(bottom, (0, top.height))
    picture.save(docs / "map.png", optimize=True)


if __name__ == "__main__":
    main()
