"""The playground and the game, with every move that the site offers made beforehand."""

from collections.abc import Iterator
from typing import Any

from memsim.charts.style import spoken
from memsim.diagnosis import Mystery
from memsim.diagnosis.setups import hideable
from memsim.site.charts import with_charts
from memsim.site.frames import Frames
from memsim.widgets.diagnosis import OUTCOMES, SIGNS
from memsim.widgets.markup import SIGNS as MARKS
from memsim.widgets.playground import Playground
from memsim.widgets.playground_parts import PRESETS
from memsim.widgets.request import side_by_side
from memsim.widgets.talk import Talk

TOLD = ("My dog is called Pepper.", "The ferry left from pier 19. Oh well.")
WAITS = (3, 27, 270)  # turns of small talk
QUESTIONS = {
    "What is my dog called?": "Pepper",
    "Which pier did the ferry leave from?": "19",
    "Where did the boat depart?": "19",
    "What have we been talking about?": "19",
}


def tour(talk: Talk) -> Frames:
    """The chat after each of its suggested clicks. It opens on the first question."""
    stills = talk.stills()
    labels = [f"{number} of {len(stills)}" for number in range(1, len(stills) + 1)]
    return Frames(
        "Step through this chat", True, labels, len(labels) - 2, list(stills.values()), []
    )


def presets(playground: Playground) -> Iterator[Frames]:
    """Each preset at its own budget, and at a few on either side that it can run in."""
    slider = playground.controls["budget"]
    for name, preset in PRESETS.items():
        playground.jump_to(name)
        drawn = {preset.budget: with_charts(playground.still())}
        for times in () if preset.fixed else (0.25, 0.5, 2, 4, 8):
            budget = round(preset.budget * times / slider.step) * slider.step
            playground.set(budget=budget)
            if slider.value == budget:
                drawn[budget] = with_charts(playground.still())
        budgets = sorted(drawn)
        labels = [f"{budget:,}" for budget in budgets]
        start = budgets.index(preset.budget)
        yield Frames("Budget", True, labels, start, [drawn[budget] for budget in budgets], [])


def game() -> tuple[dict[str, Any], list[str]]:
    """Each mystery's replies after each wait, and the requests that they give the places of."""
    mysteries = []
    requests: list[str] = []
    for kind in hideable(pair=False):
        mystery = Mystery(kind, budget=600)
        replies = []
        for message in TOLD:
            mystery.tell(message)
        for wait in (0, *WAITS):
            mystery.wait(wait)
            for question, answer in QUESTIONS.items():
                reply = mystery.ask(question, answer)
                shown = mystery.reveal()
                outcome = OUTCOMES[reply][0]
                told = f"{MARKS[outcome]} {reply!r}"
                replies.append({"text": told, "outcome": outcome, "request": len(requests)})
                said = [n for n, one in zip(shown.told, TOLD, strict=True) if answer in one]
                requests.append(side_by_side(shown.asked[-1].request, focus=said, words=[answer]))
        mysteries.append({"name": spoken(kind), "sign": SIGNS[kind], "replies": replies})
    moves = {"told": TOLD, "waits": WAITS, "questions": list(QUESTIONS.items())}
    return {**moves, "mysteries": mysteries}, requests
