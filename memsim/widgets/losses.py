"""Memories side by side on one chat, and which of them are only rules."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from memsim.analysis.losses import (
    LOST,
    NO_TRACE,
    REFUSED,
    SENT,
    fates,
    largest_request,
    suited_budget,
)
from memsim.analysis.run import Run
from memsim.charts.style import WARNING, look, spoken
from memsim.chat.conversation import Conversation
from memsim.chat.examples import ALL_EXAMPLES, example
from memsim.memory.names import MEMORIES
from memsim.support.errors import MemsimError
from memsim.widgets.markup import Html, paragraph, scrolling, table, text, unit

RECORDED = {"summary": "model_summary", "facts": "model_facts", "compact": "model_compact"}
FOR_CHATS = ("window", "summary", "facts", "search")
FOR_AGENTS = ("window", "clear", "compact")
CUT_RARELY = ("window (drop=0.5)", "clear (in_steps)")
MOST_ROWS = 300
_ANY_APP_KEEPS = 8000  # tokens, or about a dozen pages
FILLS = {SENT: look("window").colour, LOST: WARNING, NO_TRACE: WARNING, REFUSED: WARNING}
ONE_QUESTION = "A search sends what matches that one question. Another would find others."


def has_rules(memory: str) -> bool:
    """Whether rules stand in for a model in any part of a memory."""
    return any(part in RECORDED for part in memory.split("+"))


def named(memory: str) -> str:
    """A memory's name, which says so if it `has_rules`."""
    return memory + (" (rules)" if has_rules(memory) else "")


def with_recorded(memories: Iterable[str], chat: Conversation) -> list[str]:
    """After each memory made of rules, put the large model's, if it was recorded on this chat."""
    name = next((name for name in ALL_EXAMPLES if example(name).messages == chat.messages), None)
    here = {kind for kind in MEMORIES if name in getattr(MEMORIES[kind], "examples", ())}
    return [m for memory in memories for m in (memory, *({RECORDED.get(memory, "")} & here))]


def rivals(chat: Conversation) -> list[str]:
    """The memories that are worth comparing on a chat."""
    for_agents = sorted([*FOR_AGENTS, *CUT_RARELY], key=lambda m: FOR_AGENTS.index(m.split()[0]))
    return with_recorded(for_agents if chat.has_tools or chat.log else FOR_CHATS, chat)


def each_run(
    memories: Iterable[str], run: Callable[[str], Run]
) -> tuple[dict[str, Run], list[Html]]:
    """The runs by label, and a line for each reason that some were refused."""
    runs: dict[str, Run] = {}
    refusals: dict[str, list[str]] = {}
    for memory in memories:
        try:
            runs[named(memory)] = run(memory)
        except MemsimError as error:
            why = "The recording needs a larger budget." if "a share" in str(error) else str(error)
            refusals.setdefault(why, []).append(spoken(memory))
    return runs, [paragraph(f"Left out: {', '.join(m)}. {why}") for why, m in refusals.items()]


def least_budget(run: Callable[[str, int], Run], memory: str, budget: int, step: int) -> int:
    """The first budget, from this one up, that has room for the memory to start."""
    for enough in range(budget, budget + 2000 * step, step):
        with suppress(MemsimError):
            run(memory, enough)
            return enough
    return budget  # something else is wrong, which running it will report


def opening_budget(whole: Run) -> int:
    """Too small for this run of the full history, unless that would leave no room to ask."""
    return max(suited_budget(whole), 60)


def small_on_purpose(whole: Run) -> str:
    """What to say of the `opening_budget`."""
    size = largest_request(whole)
    said = "The budget starts small on purpose, to show what would be lost."
    short = f" This chat needs only {size:,} {unit(whole)}, so a real app would keep all of it."
    return said + (short if size <= _ANY_APP_KEEPS else "")


def losses(memories: Sequence[str], run: Callable[[str], Run], height: int = 340) -> Html:
    """A column for each memory: its totals, then what its last request has of each message."""
    runs, refusals = each_run(memories, run)
    if not runs:
        return Html("".join(refusals))
    first = next(iter(runs.values()))
    chat = first.chat
    last = first.call_record[-1][0].turn
    calls = sum(call.turn == last for call, _ in first.call_record)
    earlier = chat.turns[: last - 1]
    places = [turn.start for turn in earlier[:MOST_ROWS]]
    columns = [map(_cell, fates(one.request(last, calls), places)) for one in runs.values()]
    rows = [
        [_short(f"{turn.number}. {turn.question}", 100 if len(runs) < 5 else 45), *cells]
        for turn, *cells in zip(earlier, *columns, strict=False)
    ]
    totals = [_totals(one) for one in runs.values()]
    summed = [[Html(f"<b>{name}</b>"), *(each[name] for each in totals)] for name in totals[0]]
    said = (
        f"At a budget of {first.limits.budget:,} {unit(first)}: what the last request, on turn "
        f"{last:,}, still has of each earlier message from the user."
    )
    notes = [f"Only the first {MOST_ROWS} are listed."] if len(earlier) > MOST_ROWS else []
    notes += ["Traces in a summary are found by matching words, which can be wrong either way."]
    notes += ["Upkeep is what is read and written to make a summary or facts."]
    notes += ["Any refused calls count as if they had been sent."]
    if "search" in runs:
        notes.append(ONE_QUESTION)
    grid = table(["", *map(spoken, runs)], [*summed, *rows])
    # The names stay in sight while the rows scroll.
    pinned = "position:sticky;top:0;background:var(--jp-layout-color0,white);"
    grid = Html(grid.replace('<th style="', f'<th style="{pinned}'))
    body = scrolling(
        [f'<div style="font-size:12px">{grid}</div>'], height, about=str(len(chat.messages))
    )
    return Html(paragraph(said) + "".join(refusals) + body + f"<small>{' '.join(notes)}</small>")


def values_kept(run: Run) -> str:
    kept = run.reused["kept"]
    return f"{kept.mean():.0%} ({kept.sum():,} of {len(kept):,})"


def sent_with_upkeep(run: Run) -> float:
    """All that a model read and wrote for a run's requests and its upkeep. NaN if unknown."""
    return sum(packed.size for packed in run.billed_requests) + _upkeep(run)


def count_or_unknown(count: float) -> str:
    return "unknown" if math.isnan(count) else f"{count:,.0f}"


def _upkeep(run: Run) -> float:
    return math.nan if run.unknown_upkeep else float(run.known_upkeep.to_numpy().sum())


def _totals(run: Run) -> dict[str, str]:
    calls = run.calls
    totals = {
        f"{unit(run)} sent in all": count_or_unknown(sent_with_upkeep(run)),
        "of which upkeep": count_or_unknown(_upkeep(run)),
        "calls refused": f"{calls['overflow'].sum():,} of {len(calls):,}",
    }
    if run.chat.probes:
        totals["test questions with their answer sent"] = f"{run.scores()['recall'].mean():.0%}"
    if len(run.reused):
        totals["values kept"] = values_kept(run)
    return totals


def _short(said: str, longest: int = 100) -> str:
    line = " ".join(said[: longest * 2].split())
    return line[:longest] + ("…" if len(line) > longest else "")


def _cell(fate: str) -> Html:
    colour = FILLS.get(fate, look("summary").colour)
    style = f"background:{colour}33;padding:0 4px;min-width:55px;overflow-wrap:anywhere"
    return Html(f'<div style="{style}">{text(_short(fate))}</div>')
