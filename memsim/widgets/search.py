"""The views of the lesson on search."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.evidence import scorable
from memsim.chat.probe import Probe
from memsim.core.request import Request
from memsim.memory.search import Search
from memsim.support.errors import MemsimError, as_list, whole_number
from memsim.text.embeddings import has_embedding_model
from memsim.text.words import keywords
from memsim.widgets.markup import (
    Html,
    columns,
    counted,
    excerpt,
    fold,
    joined,
    lead,
    paragraph,
    quiet,
    table,
    unit,
)
from memsim.widgets.screen import Shown
from memsim.widgets.talk import bubbles
from memsim.widgets.view import View, slider, text_box

FIRST, MOST = 3, 30  # matches that are shown at first, and in the fold under those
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


def ranking(run: Run, request: Request) -> Html:
    """A search's best few matches, and whether each fits in the request. The rest are folded."""
    if not isinstance(run.memory, Search):
        raise MemsimError(f"Only a search has a ranking, and {run.memory.name} is not one.")
    question = request.question.content
    matches = run.state(run.memory.name, request.turn - 1).ranking(question)
    if request.overflow:
        return paragraph("The question does not fit in the budget, so nothing is sent.")
    if not matches:
        return paragraph("No message matches, so none is sent.")
    sent = {place for passage in request.passages for place in passage.sources}
    wanted = {*keywords(question)}
    shown, hidden_sent = [], 0
    for rank, (passage, score) in enumerate(matches, 1):
        message = run.chat.messages[passage.start]
        fits = passage.start in sent
        hidden_sent += fits and rank > FIRST
        if rank <= MOST or fits:
            where = f"{message.role.capitalize()}, turn {run.chat.turn_of(passage.start)}"
            by = f"{rank}. {where}. Score {score:.2f}. {'✓ Sent' if fits else '✗ No room'}"
            shared = [
                word for word in re.findall(r"\w+", message.shown) if wanted & {*keywords(word)}
            ]
            words = excerpt(message.shown, shared, 300)
            shown.append(bubbles.bubble(words, message.role == "user", by, left_out=not fits))
    if unseen := len(matches) - len(shown):
        shown.append(bubbles.gap(f"{unseen:,} more, which are not sent"))
    if len(matches) > FIRST:
        title = f"{len(matches) - FIRST:,} more that match, with {hidden_sent or 'none'} sent"
        shown[FIRST:] = [fold(title, joined(shown[FIRST:]), run.memory.name)]
    return joined(shown)


def _searched(runs: Mapping[str, Run], question: str, turn: int) -> Html:
    said, found = [], {}
    for memory, run in runs.items():
        title, request = TITLES.get(memory, memory), run.ask(question, turn)
        sent = counted(len(request.passages), "message") if request.passages else "nothing"
        said.append(f"{title}, the search sends {sent}.")
        found[title] = ranking(run, request)
    return joined([lead(" ".join(said)), columns(found)])


def room_for(chat: Conversation, question: str, turn: int, matches: int = 3) -> View:
    """A search by keyword after `turn` turns, in a budget that just holds so many best matches."""
    roomy = simulate(chat, "search")
    bare = replace(roomy.ask(question, turn), passages=[]).size
    found = roomy.state("search", turn).ranking(question)[:FIRST]
    sizes = [roomy.limits.tokenizer.message_size(chat.messages[one.start]) for one, _ in found]

    def draw(count: int) -> Html:
        budget = bare + sum(sizes[:count])
        shown = _searched({"search": simulate(chat, "search", budget)}, question, turn)
        return joined([shown, quiet(f"That takes a budget of {budget:,} {unit(roomy)}.")])

    most = max(len(found), 1)
    return View(draw, count=slider("Matches that fit", min(matches, most), 1, most))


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
        return _searched({m: simulated(m, budget) for m in memories}, question, turn - 1)

    last = len(chat.turns)
    return View(
        draw,
        question=text_box("Question", question, hint="Type a question and press Enter"),
        turn=slider(
            "Ask on turn", 1 + (last if turn is None else chat.checked_turn(turn, 0)), 1, last + 1
        ),
        budget=slider("Budget", budget, min(budget, 70), max(budget, 1000), 10, live=False),
    ).tuck_away("turn", "budget")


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
    name, first, *_, last = rows[-1]
    said = f"{name}: {first} early answers are sent after {turns[0]} turns, "
    said += f"and {last} after {turns[-1]}."
    return joined([lead(said), table(["Answers sent", *(f"After {n} turns" for n in turns)], rows)])


def _early(chat: Conversation, turns: int) -> list[Probe]:
    """The probes whose answers are given in so many first turns, and never again."""
    probes = scorable(chat.probes, chat)
    return [probe for probe in probes if probe.evidence[-1] < chat.length_after(turns)]
