"""The probe-by-turn map: for each question, on which turns would its answer be in the request?"""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from math import ceil
from unicodedata import east_asian_width

from matplotlib.collections import PolyCollection

from memsim.analysis.recall import score_in
from memsim.analysis.run import Run, as_run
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
MISSING = "missing"
OUTDATED = "outdated sent"
THICKNESS = 0.62  # of a bar, in rows
HATCHES = {"summary": "////", "facts": "....", "search": "\\\\\\\\", "semantic": "xxxx"}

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
    """A bar over the turns on which a question would be sent with its answer, and by what.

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
    found = tuple(rows)

    wide = width > 7
    left, size = (3.5, FONT - 1.5) if wide else (width * 0.52, FONT - 2.5)
    questions = [_wrapped(probe.question, int(left * 120 / size)) for probe in rows]
    heights = [0.23 + 0.14 * question.count("\n") for question in questions]
    middles = [sum(heights[:row]) + heights[row] / 2 for row in range(len(rows))]
    shapes = defaultdict(list)
    for middle, spans in zip(middles, _spans(run, found), strict=True):
        for first, stop, state in spans:
            for name, low, high in _lanes(state):
                x = (first - 0.5, stop - 0.5)
                y = (middle + low * 0.23, middle + high * 0.23)
                shapes[name].append([(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])])

    across = 5 if wide else 3
    keys = len(shapes) + 1 + (turn is not None) + any(probe.outdated for probe in rows)
    bottom = 0.62 + 0.22 * ceil(keys / across)
    figure, (axes,) = panels(
        figure, ax=ax, width=width, height=bottom + 0.4 + sum(heights), left=left, bottom=bottom
    )
    theme = theme_of(axes)
    for name in sorted(in_order(shapes), key=lambda name: (name == OUTDATED, name == MISSING)):
        plain = {MISSING: mixed(theme.ink, theme.paper, 0.6), OUTDATED: theme.warning}.get(name)
        sender = ("sent by " if wide else "") + label(spoken(run.label(name)), 24)
        bars = PolyCollection(
            shapes[name],
            facecolor=plain or theme.visible(look(name).colour),
            edgecolor=theme.paper,
            linewidth=0,
            gid=name,
            hatch=HATCHES.get(name.removeprefix("model_")),
            label=name if plain else sender,
        )
        if name == MISSING:  # its key must be a thin line too
            bars.set_label(None)
            axes.plot([], [], color=plain, label=name)
        axes.add_collection(bars, autolim=False)
    for field, name, fill, edge in [  # without an edge, a dot is lost on a bar
        ("evidence", "answer said", theme.ink, theme.paper),
        ("outdated_evidence", "old answer", theme.paper, theme.ink),
    ]:
        said = [
            (run.chat.turn_of(place), middle)
            for probe, middle in zip(found, middles, strict=True)
            for place in getattr(probe, field)
        ]
        if said:
            axes.plot(
                *zip(*said, strict=True), "o", mec=edge, mfc=fill, ms=6 * theme.scale, label=name
            )
    if turn is not None:
        axes.axvline(turn, color=theme.ink, linewidth=1.2 * theme.weight, label=f"turn {turn}")

    last = len(run.chat.turns) + 1
    sampled = f" ({MOST_TURNS} checked)" if last > MOST_TURNS else ""
    title = "Is the answer in the request?" if wide else "Answer sent?"
    describe(axes, title, "if asked on turn" + sampled, "")
    axes.set_yticks(middles, questions, fontsize=size * theme.text / (FONT - 1), linespacing=1.0)
    highlight = {"facecolor": mixed(theme.page, "#E5CE48", 0.3), "lw": 0, "pad": 1.5}
    for probe, tick in zip(rows, axes.get_yticklabels(), strict=True):
        tick.set_bbox(highlight if probe == focus else None)
    axes.tick_params(axis="y", length=0)
    axes.set_xlim(-last * 0.015, last + 0.5)
    axes.set_ylim(sum(heights), 0)
    axes.grid(False)
    return finish(figure, ax, budget_note({"": run.limits.budget}, run.unit), columns=across)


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


def _lanes(state: State) -> Iterator[tuple[str, float, float]]:
    """What to draw across a row, with its edges: the senders share a bar, and a loss is a line."""
    via, outdated = state
    edge = THICKNESS / 2
    for n, name in enumerate(in_order(via)):
        yield name, THICKNESS * n / len(via) - edge, THICKNESS * (n + 1) / len(via) - edge
    if not via:
        yield MISSING, -0.04, 0.04
    if outdated:
        yield OUTDATED, edge, edge + 0.16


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
