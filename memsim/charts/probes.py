"""The probe-by-turn map: for each question, on which turns would its answer be in the request?"""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from typing import Any
from unicodedata import east_asian_width

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from memsim.analysis.recall import score_in
from memsim.analysis.run import Run, as_run
from memsim.charts.fonts import FAMILIES, width_of
from memsim.charts.naming import margin_for
from memsim.charts.style import (
    FONT,
    Ax,
    Picture,
    budget_note,
    describe,
    finish,
    in_order,
    label,
    look,
    panels,
    spoken,
)
from memsim.charts.theme import mixed, theme_of
from memsim.chat.conversation import Conversation
from memsim.chat.evidence import scorable, with_evidence
from memsim.chat.probe import Probe, as_probes
from memsim.support.errors import MemsimError

ROWS = 10  # probes shown unless others are given
MOST_TURNS = 400  # about one for each pixel. A longer chat is sampled, and its axis says so.
OUTDATED = "old answer sent"
TRACK = "track"  # the pale strip along which a lane's bars run, once the answer has been said
LANE, LINE, GAP = 0.165, 0.15, 0.1  # inches: a lane, a line of a question, and between two rows

State = tuple[tuple[str, ...], bool]  # the parts that send the answer; whether an old one is sent
Span = tuple[int, int, State]  # from one turn up to another


def some_probes(chat: Conversation, count: int = ROWS) -> list[Probe]:
    """Probes spread evenly over the chat, in the order in which their answers are first said."""
    ordered = sorted(scorable(chat.probes, chat), key=lambda probe: tuple(probe.evidence))
    return [ordered[n] for n in _spread(0, len(ordered) - 1, count)]


def probe_map(
    run: Run,
    probes: Sequence[Probe] | None = None,
    figure: Picture | None = None,
    width: float = 9.0,
    *,
    focus: Probe | None = None,
    turn: int | None = None,
    ax: Ax | None = None,
) -> Picture | Ax:
    """For each question, a lane for each part of the memory, with a bar where it sends the answer.

    `focus` always has a row, highlighted. A line marks `turn`, which is a request's own turn.
    """
    chat = as_run(run).chat
    if turn is not None and turn != len(chat.turns) + 1:  # a new question comes after the last turn
        chat.checked_turn(turn)
    given = some_probes(chat) if probes is None else as_probes(probes)
    rows = [with_evidence(probe, chat) for probe in given]
    if focus:
        focus = with_evidence(as_probes(focus)[0], chat)
        rows = rows if focus in rows else [focus, *rows]
    if not rows:
        raise MemsimError("This conversation has no probes to map.")
    spans = _spans(run, tuple(rows))
    senders = {name for row in spans for _, _, (via, _) in row for name in via}
    parts = in_order({*senders, *(member.name for member in run.memory.members)})
    lanes = [parts + [OUTDATED] * any(old for _, _, (_, old) in row) for row in spans]
    names = {name: label(spoken(run.label(name)), 24) for name in parts} | {OUTDATED: OUTDATED}
    by_name = ax is None and max(map(len, lanes)) > 1  # the user's axes get a legend

    left, size = (3.1, FONT - 1) if width > 7 else (width * 0.45, FONT - 2.5)
    questions = [_wrapped(probe.question, int(left * 120 / size)) for probe in rows]
    left = min(left, 0.25 + width_of("\n".join(questions), size, (FAMILIES[0],)))
    heights = [
        GAP * min(len(parts), 2) + max(LANE * len(row), LINE * (question.count("\n") + 1))
        for row, question in zip(lanes, questions, strict=True)
    ]
    middles = [
        below - height / 2 for below, height in zip(accumulate(heights), heights, strict=True)
    ]
    right = margin_for(names[name] for row in lanes for name in row) if by_name else 0.2
    margins: dict[str, Any] = {"left": left, "right": right, "bottom": 0.85}
    figure, (axes,) = panels(figure, ax=ax, width=width, height=1.25 + sum(heights), **margins)
    theme = theme_of(axes)
    last = len(chat.turns) + 1

    shapes: dict[str, list[Any]] = defaultdict(list)
    for row, states, middle in zip(lanes, spans, middles, strict=True):
        for number, name in enumerate(row):
            level = middle + LANE * (number - (len(row) - 1) / 2)
            shapes[TRACK] += [_bar(first, last + 1, level) for first, _, _ in states[:1]]
            shapes[name] += [_bar(first, stop, level) for first, stop in _turns_sent(states, name)]
            if by_name:
                style: dict[str, Any] = {"size": theme.note, "color": theme.on_page(theme.grey)}
                axes.text(
                    1.01,
                    level,
                    names[name],
                    transform=axes.get_yaxis_transform(),
                    va="center",
                    **style,
                )
    plain = {TRACK: mixed(theme.ink, theme.paper, 0.93), OUTDATED: theme.warning}
    for name, bars in shapes.items():
        colour = plain.get(name) or theme.visible(look(name).colour)
        key = name if name == OUTDATED else f"sent by {names.get(name)}"
        drawn = PolyCollection(bars, facecolor=colour, linewidth=0, gid=name)
        drawn.set_label(None if by_name or name == TRACK else key)
        axes.add_collection(drawn, autolim=False)
    # Over several lanes the dots go above the first, where they hide no bar.
    lifts = (
        LANE * len(row) / 2 + 0.03 if len(parts) > 1 else LANE * (len(row) - 1) / 2 for row in lanes
    )
    levels = (middle - lift for middle, lift in zip(middles, lifts, strict=True))
    _mark_what_is_said(axes, chat, dict(zip(levels, rows, strict=True)))
    if turn is not None:
        axes.axvline(turn, color=theme.ink, linewidth=1.2 * theme.weight, label=f"turn {turn}")

    sampled = f" ({MOST_TURNS} checked)" if last > MOST_TURNS else ""
    title = "When is the answer in the request?" if width > 7 else "Answer sent?"
    describe(axes, title, "the turn on which we ask" + sampled, "")
    axes.set_yticks(middles, questions, fontsize=size * theme.text / (FONT - 1), linespacing=1.0)
    highlight = {"facecolor": mixed(theme.page, "#E5CE48", 0.3), "lw": 0, "pad": 1.5}
    for probe, tick in zip(rows, axes.get_yticklabels(), strict=True):
        tick.set_bbox(highlight if probe == focus else None)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.set(xlim=(-last * 0.015, last + 0.5), ylim=(sum(heights), 0))
    axes.grid(False)
    return finish(figure, ax, budget_note({"": run.limits.budget}, run.unit), columns=4)


def _mark_what_is_said(axes: Axes, chat: Conversation, rows: Mapping[float, Probe]) -> None:
    """A dot at each turn that gives an answer, on the level of its row."""
    theme = theme_of(axes)
    for field, name, fill, edge in [  # without an edge, a dot is lost on a bar
        ("evidence", "the answer is said here", theme.ink, theme.paper),
        ("outdated_evidence", "an old answer is said", theme.paper, theme.ink),
    ]:
        said = [(chat.turn_of(n), y) for y, probe in rows.items() for n in getattr(probe, field)]
        if said:
            axes.plot(
                *zip(*said, strict=True), "o", mec=edge, mfc=fill, ms=7 * theme.scale, label=name
            )


@lru_cache(maxsize=8)  # so that moving only the turn costs only the drawing
def _spans(run: Run, probes: tuple[Probe, ...]) -> list[list[Span]]:
    """Ask each probe on every turn after its answer is said, and join the turns that are alike."""
    last = len(run.chat.turns) + 1
    said = [[run.chat.turn_of(place) + 1 for place in probe.evidence] for probe in probes]
    turns = sorted({*_spread(1, last, MOST_TURNS), *(n for each in said for n in each[:20])})
    states: list[list[Span]] = [[] for _ in probes]
    for turn, following in pairwise([*turns, last + 1]):
        for probe, starts, row in zip(probes, said, states, strict=True):
            if starts and turn >= starts[0]:
                found = score_in(probe, run.session_after(turn - 1))
                if found.recall is not None:
                    via = found.via if found.recall == 1 else ()
                    row.append((turn, following, (via, bool(found.outdated_via))))
    alike = ([list(same) for _, same in groupby(row, lambda span: span[2])] for row in states)
    return [[(same[0][0], same[-1][1], same[0][2]) for same in row] for row in alike]


def _turns_sent(spans: Sequence[Span], lane: str) -> Iterator[tuple[int, int]]:
    """Each stretch of turns on which this lane has a bar."""

    def has_bar(span: Span) -> bool:
        via, outdated = span[2]
        return outdated if lane == OUTDATED else lane in via

    for sent, alike in groupby(spans, has_bar):
        if sent and (stretch := list(alike)):
            yield stretch[0][0], stretch[-1][1]


def _bar(first: int, stop: int, level: float) -> list[tuple[float, float]]:
    left, right, top, bottom = first - 0.5, stop - 0.5, level - 0.36 * LANE, level + 0.36 * LANE
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def _wrapped(question: str, letters: int) -> str:
    """The question in full, unless it takes more than six lines. Chinese letters are wider."""
    spread = 1 + sum(east_asian_width(letter) in "WF" for letter in question) / len(question)
    lines = textwrap.wrap(question, int(letters / spread), max_lines=6, placeholder="…")
    return "\n".join(label(line, 200) for line in lines)


def _spread(first: int, last: int, count: int) -> list[int]:
    """Up to `count` whole numbers from `first` to `last`, evenly spaced."""
    steps = max(count - 1, 1)
    spaced = {first + round(n * (last - first) / steps) for n in range(count)}
    return sorted(spaced) if last >= first else []
