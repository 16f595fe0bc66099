"""The views of the lesson on search."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.style import look
from memsim.chat.conversation import Conversation
from memsim.chat.evidence import scorable
from memsim.chat.probe import Probe
from memsim.memory.search import Search
from memsim.support.errors import MemsimError, as_list, whole_number
from memsim.text.embeddings import has_embedding_model
from memsim.widgets.markup import Html, card, columns, paragraph, scrolling, table
from memsim.widgets.screen import Shown
from memsim.widgets.view import View, slider, text_box

MOST = 30  # matches shown
EARLY = 15  # turns, in which an answer counts as early
STEPS = 4  # lengths of chat that are compared
TITLES = {"search": "By keyword", "semantic": "By meaning"}
NO_MODEL = "Search by meaning is left out, as its model is not here. Run `memsim fetch` to get it."


def searches() -> list[str]:
    """The kinds of search that work on this computer. It says so if one is left out."""
    if has_embedding_model():
        return ["search", "semantic"]
    print(NO_MODEL)
    return ["search"]


def ranking(run: Run, question: str, turn: int | None = None, height: int = 290) -> Html:
    """A search's matches, best first, with those that do not fit in the request greyed."""
    if not isinstance(run.memory, Search):
        raise MemsimError(f"Only a search has a ranking, and {run.memory.name} is not one.")
    name = run.memory.name
    request = run.ask(question, turn)
    matches = run.state(name, turn).ranking(question)
    if request.overflow:
        return paragraph("The question does not fit in the budget, so nothing is sent.")
    if not matches:
        return paragraph("No message matches, so none is sent.")
    sent = {place for passage in request.passages for place in passage.sources}
    cards = []
    for rank, (passage, score) in enumerate(matches, 1):
        message = run.chat.messages[passage.start]
        fits = passage.start in sent
        if rank <= MOST or fits:
            where = f"{message.role}, turn {run.chat.turn_of(passage.start)}"
            title = f"{rank}. {where} · score {score:.2f} · {'sent' if fits else 'no room'}"
            cards.append(card(title, message.shown, look(name).colour, faded=not fits))
    if len(cards) < len(matches):
        cards.append(paragraph(f"[{len(matches) - len(cards):,} more matches are not sent]"))
    fitted = sum(passage.start in sent for passage, _ in matches)
    return Html(
        paragraph(f"Matches: {len(matches):,}. Sent: {fitted:,}.") + scrolling(cards, height)
    )


def ranking_explorer(
    chat: Conversation,
    question: str,
    memories: Sequence[str] = ("search",),
    budget: int = 250,
    turn: int | None = None,
) -> View:
    """See how each kind of search ranks the history. It opens once `turn` turns have finished."""
    memories = as_list(memories)
    budget = whole_number("budget", budget, least=1)

    @lru_cache(maxsize=32)
    def simulated(memory: str, budget: int) -> Run:
        return simulate(chat, memory, budget)

    def draw(question: str, turn: int, budget: int) -> Shown:
        if not question.strip():
            return paragraph("Type a question and press Enter.")
        return columns(
            {TITLES.get(m, m): ranking(simulated(m, budget), question, turn - 1) for m in memories}
        )

    last = len(chat.turns)
    return View(
        draw,
        question=text_box("Question", question, hint="Type a question and press Enter"),
        turn=slider(
            "Ask on turn", 1 + (last if turn is None else chat.checked_turn(turn, 0)), 1, last + 1
        ),
        budget=slider("Budget", budget, min(budget, 70), max(budget, 1000), 10, live=False),
    )


def as_it_grows(chats: Sequence[Conversation], memories: Sequence[Any], budget: int) -> Html:
    """How many of the same early answers each search finds, as the chats grow longer."""
    step = min(EARLY, *(len(chat.turns) // STEPS for chat in chats))
    early = [_early(chat, step) for chat in chats]
    if not any(early):
        raise MemsimError(
            "This needs a probe whose answer is given in the first quarter of a chat, within "
            f"{EARLY} turns, and never again."
        )
    turns = [step * n for n in range(1, STEPS + 1)]
    rows = []
    for memory in memories:
        runs = [simulate(chat, memory, budget) for chat in chats]
        counts = []
        for turn in turns:
            each = [run.scores(turn, probes) for run, probes in zip(runs, early, strict=True)]
            found = [recall for scores in each for recall in scores["recall"]]
            counts.append(f"{sum(found):.0f} of {len(found)}")
        rows.append([TITLES.get(memory, runs[0].label()), *counts])
    return table(["Answers sent", *(f"after {turn} turns" for turn in turns)], rows)


def _early(chat: Conversation, turns: int) -> list[Probe]:
    """The probes whose answers are given in so many first turns, and never again."""
    probes = scorable(chat.probes, chat)
    return [probe for probe in probes if probe.evidence[-1] < chat.length_after(turns)]
