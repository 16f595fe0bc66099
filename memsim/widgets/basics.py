"""The views of the lessons on the request, the cost and the window."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from memsim.analysis.cost import uniform_chat
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.cost import cost_chart
from memsim.charts.probes import probe_map
from memsim.charts.style import Picture
from memsim.chat.conversation import Conversation
from memsim.chat.evidence import with_evidence
from memsim.chat.probe import Probe
from memsim.chat.tokens import get_tokenizer
from memsim.memory.window import Restart, Window
from memsim.support.errors import MemsimError, whole_number
from memsim.widgets.markup import Html, paragraph, table, unit
from memsim.widgets.request import explained, side_by_side
from memsim.widgets.screen import Shown
from memsim.widgets.talk.view import SYSTEM, Talk
from memsim.widgets.view import View, choice, slider, switch


def turn_by_turn(run: Run, turn: int = 1) -> View:
    """Step through a run's requests."""
    return View(
        lambda turn: side_by_side(run.request(turn), strip=False),
        turn=slider("Turn", run.chat.checked_turn(turn), 1, len(run.turns)),
    )


def request_explorer(chat: Conversation, turn: int | None = None, budget: int = 500) -> View:
    """Watch a request fill its budget, and what the reserve and tool definitions take from it."""
    turn = min(9, len(chat.turns)) if turn is None else turn

    def draw(turn: int, budget: int, reserve: int, extra: int, trim: bool, pin: bool) -> Shown:
        memory = "window" if trim else "full"
        run = simulate(chat, memory, budget, reserve, extra=extra, pin_system=pin)
        return side_by_side(run.request(turn), height=270, strip=False)

    return View(
        draw,
        turn=slider("Turn", chat.checked_turn(turn), 1, len(chat.turns)),
        budget=_budget(budget, 100, 2000, 1),
        reserve=slider("Kept for the reply", 60, 0, 400),
        extra=slider("Tool definitions", 0, 0, 400),
        trim=switch("Leave out the oldest turns to fit", True),
        pin=switch("Always send the system prompt", True),
    )


class TypingView(Talk):
    """The chat with the window alone, at a budget that a few messages will fill."""

    def __init__(self, system: str = SYSTEM) -> None:
        super().__init__("window", 80, system=system)


def counted(texts: Mapping[str, str]) -> Html:
    """Each text's size in words and, if a vocabulary is installed, in tokens."""
    counters = {each.unit: each for each in (get_tokenizer("words"), get_tokenizer())}
    rows = [[name, *(c.count(one) for c in counters.values()), one] for name, one in texts.items()]
    return table(["", *map(unit, counters.values()), "text"], rows)


def cost_explorer() -> View:
    """The cost of re-sending everything, as the messages and the chat grow."""
    figure = Picture()

    def draw(turns: int, system: int, question: int, answer: int) -> list[Shown]:
        chat = uniform_chat(turns, system, question, answer)
        run = simulate(chat, "full", tokenizer="words")
        total = run.turns["total"].iloc[-1]
        naive = run.turns["naive"].iloc[-1]
        ratio = f"{total:,} words sent for {naive:,} typed: {total / naive:.1f} times as many."
        return [cost_chart(run, figure), paragraph(ratio)]

    return View(
        draw,
        turns=slider("Turns", 20, 1, 200),
        system=slider("Words in the system prompt", 10, 0, 500),
        question=slider("Words in your message", 10, 1, 100),
        answer=slider("Words in a reply", 10, 0, 300),
    )


def cost_controls(chat: Conversation) -> View:
    """Re-sending everything, against trimming, summarising and restarting."""
    figure = Picture()
    everything = simulate(chat, "full")

    @lru_cache(maxsize=64)
    def limited(budget: int) -> list[Run]:
        return [simulate(chat, memory, budget) for memory in ("window", "summary")]

    def draw(budget: int, every: int) -> Shown:
        restarts = simulate(chat, Restart(every))
        return cost_chart([everything, *limited(budget), restarts], figure)

    return View(
        draw,
        budget=slider("Budget of window and summary", 1000, 200, 4000, 100),
        every=slider("Restart after (turns)", 20, 1, len(chat.turns)),
    )


def window_map(
    chat: Conversation,
    budget: int = 1000,
    focus: Probe | None = None,
    probes: Sequence[Probe] | None = None,
) -> View:
    """The probe-by-turn map of a window, limited by size or by a number of messages."""
    figure = Picture()
    whole = simulate(chat, "full").turns["sent"].sum()

    def draw(budget: int, messages: int | None) -> list[Shown]:
        run = simulate(chat, Window(messages=messages or None), budget)
        sent = run.turns["sent"].sum()
        total = (
            f"Adding up every request in the chat, this window sends {sent:,} {unit(run)}. That is "
            f"{sent / max(whole, 1):.0%} of the {whole:,} that sending the full history takes."
        )
        return [probe_map(run, probes, figure, focus=focus), paragraph(total)]

    limits = {"no limit": 0, **{str(n): n for n in (4, 10, 20, 40)}}
    return View(
        draw, budget=_budget(budget, 200, 6000, 100), messages=choice("Limit on messages", limits)
    )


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
    figure = Picture()
    last = len(run.turns) + 1

    def draw(turn: int) -> list[Shown]:
        explanation = run.explain(probe, turn=turn - 1)
        return [explained(explanation, 230), probe_map(run, [probe], figure, turn=turn)]

    start = (stay(run, probe)[1] or last) if turn is None else run.chat.checked_turn(turn, 0) + 1
    return View(draw, turn=slider("Ask on turn", start, 1, last))


def _budget(value: int, least: int, most: int, step: int) -> Any:
    """A slider that stretches to take in whatever budget a learner writes in the cell."""
    whole_number("budget", value)
    return slider("Budget", value, min(least, value), max(most, value), step)
