"""The views of the lessons on the request, the cost and the window."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from memsim.analysis.cost import uniform_chat
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.cost import cost_chart, sizes_chart
from memsim.charts.probes import probe_map
from memsim.charts.style import Picture
from memsim.chat.conversation import Conversation
from memsim.chat.evidence import with_evidence
from memsim.chat.probe import Probe
from memsim.chat.tokens import get_tokenizer
from memsim.core.request import Limits
from memsim.memory.window import Restart, Window
from memsim.support.errors import MemsimError, whole_number
from memsim.widgets.markup import Html, lead, paragraph, table, unit
from memsim.widgets.request import explained, side_by_side
from memsim.widgets.screen import Shown
from memsim.widgets.talk.view import SYSTEM, Talk
from memsim.widgets.view import View, choice, offer_if, slider, switch


def turn_by_turn(run: Run, turn: int = 1) -> View:
    """Step through a run's requests."""
    return View(
        lambda turn: side_by_side(run.request(turn)),
        turn=slider("Turn", run.chat.checked_turn(turn), 1, len(run.turns)),
    )


def request_explorer(chat: Conversation, turn: int | None = None, budget: int = 500) -> View:
    """Watch a request fill its budget, and what the reserve and tool definitions take from it."""
    turn = min(9, len(chat.turns)) if turn is None else turn

    def draw(turn: int, budget: int, reserve: int, extra: int, trim: bool, pin: bool) -> Shown:
        memory = "window" if trim else "full"
        try:
            run = simulate(chat, memory, budget, reserve, extra=extra, pin_system=pin)
        except MemsimError:  # no turn at all has room, so this one is refused like the rest
            whole = simulate(chat, "full", pin_system=pin).request(turn)
            limits = Limits(whole.limits.tokenizer, budget, reserve, extra, pin)
            least = [] if trim else whole.passages
            return side_by_side(replace(whole, passages=least, limits=limits, overflow=True))
        return side_by_side(run.request(turn))

    return View(
        draw,
        turn=slider("Turn", chat.checked_turn(turn), 1, len(chat.turns)),
        budget=_budget(budget, 100, 2000, 1),
        reserve=slider("Kept for the reply", 60, 0, 400),
        extra=slider("Tool definitions", 0, 0, 400),
        trim=switch("Leave out the oldest turns to fit", True),
        pin=switch("Always send the system prompt", True),
    ).tuck_away("reserve", "extra", "trim", "pin")


class TypingView(Talk):
    """The chat with the window alone, at a budget that a few messages will fill."""

    def __init__(self, system: str = SYSTEM) -> None:
        super().__init__("window", 80, system=system)


def counted(texts: Mapping[str, str]) -> Html:
    """Each text's size in words and, if a vocabulary is installed, in tokens."""
    counters = {each.unit: each for each in (get_tokenizer("words"), get_tokenizer())}
    rows = [[name, *(c.count(one) for c in counters.values()), one] for name, one in texts.items()]
    return table(["", *(unit(one).capitalize() for one in counters.values()), "Text"], rows)


def cost_explorer() -> View:
    """The cost of re-sending everything, as the messages and the chat grow."""
    figure = Picture()

    def draw(turns: int, system: int, question: int, answer: int) -> list[Shown]:
        chat = uniform_chat(turns, system, question, answer)
        run = simulate(chat, "full", tokenizer="words")
        total = run.turns["total"].iloc[-1]
        naive = run.turns["naive"].iloc[-1]
        said = f"You type {naive:,} words, and the model is sent {total:,}"
        return [
            lead(f"{said}. That is {total / naive:.1f} times as many."),
            cost_chart(run, figure),
        ]

    return View(
        draw,
        turns=slider("Turns", 20, 1, 200),
        system=slider("Words in the system prompt", 10, 0, 500),
        question=slider("Words in your message", 10, 1, 100),
        answer=slider("Words in a reply", 10, 0, 300),
    ).tuck_away("system", "question", "answer")


def cost_controls(chat: Conversation) -> View:
    """Re-sending everything, against trimming, summarising and restarting."""
    sizes, totals = Picture(), Picture()
    everything = simulate(chat, "full")

    @lru_cache(maxsize=64)
    def limited(budget: int) -> list[Run]:
        return [simulate(chat, memory, budget) for memory in ("window", "summary")]

    def draw(budget: int, every: int) -> list[Shown]:
        runs = [everything, *limited(budget), simulate(chat, Restart(every))]
        whole, *others = (run.turns["sent"].max() for run in runs)
        said = (
            f"With the full history, a request grows to {whole:,} {unit(everything)}. "
            f"With the other three, it never passes {max(others):,}."
        )
        return [lead(said), sizes_chart(runs, sizes), cost_chart(runs, totals, only_total=True)]

    return View(
        draw,
        budget=slider("Budget", 1000, 200, 4000, 100),
        every=slider("Restart after (turns)", 20, 1, len(chat.turns)),
    ).tuck_away("every")


def window_map(
    chat: Conversation,
    budget: int = 1000,
    focus: Probe | None = None,
    probes: Sequence[Probe] | None = None,
) -> View:
    """The probe-by-turn map of a window, limited by size or by a number of messages."""
    figure = Picture()
    whole = simulate(chat, "full").turns["sent"].sum()

    room = _budget(budget, 200, 6000, 100)

    def draw(budget: int, messages: int) -> list[Shown]:
        offer_if(room, not messages)  # or whichever limit is tighter would hide the other
        run = simulate(chat, Window(messages=messages or None), None if messages else budget)
        full = run.turns[run.turns["left_out"] > 0]
        said = "This window has room for the whole chat, so it loses nothing."
        if len(full):
            held = (full.index - 1 - full["left_out"] / 2).mean()
            said = f"This window holds about {held:.0f} turns, whatever is said in them."
        sent = run.turns["sent"].sum()
        total = (
            f"Adding up every request in the chat, it sends {sent:,} {unit(run)}. That is "
            f"{sent / max(whole, 1):.1%} of the {whole:,} that sending the full history takes."
        )
        return [lead(said), probe_map(run, probes, figure, focus=focus), paragraph(total)]

    limits = {"a budget of tokens": 0, **{f"the last {n} messages": n for n in (4, 10, 20, 40)}}
    return View(draw, budget=room, messages=choice("Limit it to", limits))


def stay(run: Run, probe: Probe) -> tuple[int, int | None]:
    """The turn on which a probe's answer is first said, and the first later one that lacks it."""
    evidence = with_evidence(probe, run.chat).evidence
    if not evidence:
        raise MemsimError(f"Nobody says {probe.answers[0]!r} in this chat. Try another answer.")
    said = run.chat.turn_of(evidence[0])
    scores = run.scores(range(said, len(run.turns) + 1), [probe])
    lost = scores["turn"][scores["recall"] < 1]
    return said, int(lost.min()) + 1 if len(lost) else None


def probe_explorer(run: Run, probe: Probe, turn: int | None = None) -> View:
    """Ask one probe on any turn. It opens just after `turn`, or else where the answer is lost."""
    last = len(run.turns) + 1
    start = (stay(run, probe)[1] or last) if turn is None else run.chat.checked_turn(turn, 0) + 1
    return View(
        lambda turn: explained(run.explain(probe, turn=turn - 1)),
        turn=slider("Ask on turn", start, 1, last),
    )


def _budget(value: int, least: int, most: int, step: int) -> Any:
    """A slider that stretches to take in whatever budget a learner writes in the cell."""
    whole_number("budget", value)
    return slider("Budget", value, min(least, value), max(most, value), step)
