"""The probe-by-turn map: for each question, on which turns would its answer be in the request?"""

from collections import defaultdict
from collections.abc import Sequence

from memsim._support.errors import MemsimError
from memsim.analysis.recall import NOT_SAID
from memsim.analysis.run import Run
from memsim.charts.style import (
    GREY,
    WARNING,
    Picture,
    describe,
    in_order,
    label,
    legend,
    look,
    panels,
)
from memsim.chat.conversation import Conversation, Probe

COLUMNS = 20  # turns sampled
ROWS = 10  # probes shown unless others are given


def some_probes(chat: Conversation, count: int = ROWS) -> list[Probe]:
    """Probes spread evenly over the chat, in the order in which their answers are first said."""
    ordered = sorted(chat.probes, key=lambda probe: tuple(probe.evidence))
    return [ordered[n] for n in _spread(0, len(ordered) - 1, count)]


def probe_map(
    run: Run,
    probes: Sequence[Probe] | None = None,
    figure: Picture | None = None,
    columns: int = COLUMNS,
    width: float = 9.0,
) -> Picture:
    """One marker for each mechanism that sends the answer, and a dot where none does."""
    probes = some_probes(run.chat) if probes is None else probes
    if not probes:
        raise MemsimError("This conversation has no probes to map.")
    turns = _spread(min(1, len(run.turns)), len(run.turns), columns)
    scores = run.scores(turns, probes)
    step = max(turns[-1] - turns[0], 1) / max(len(turns) - 1, 1)
    sent: dict[str, list[tuple[float, int]]] = defaultdict(list)
    said = scores[scores["verdict"] != NOT_SAID]
    found = said[said["recall"] == 1]
    most = max((via.count("+") + 1 for via in found["via"]), default=1)
    for turn, row, via in zip(found["turn"], found["probe"], found["via"], strict=True):
        for n, name in enumerate(names := in_order(via.split("+"))):
            sent[name].append((turn + (n - (len(names) - 1) / 2) * 0.85 * step / most, row))

    wide = width > 7
    height = (1.35 if wide else 1.55) + 0.23 * len(probes)
    left, bottom = (3.3, 0.9) if wide else (2.2, 1.1)
    figure, (axes,) = panels(figure, width=width, height=height, left=left, bottom=bottom)
    size = min(9.0, 72 * (width - left) / len(turns) / most * 0.75)
    for name in in_order(sent):
        style = look(name)
        x, y = zip(*sent[name], strict=True)
        axes.plot(
            x, y, style.marker, color=style.colour, ms=size, label="sent by " * wide + label(name)
        )
    lost, stale = said[said["recall"] < 1], said[said["outdated"]]
    if len(lost):
        axes.plot(lost["turn"], lost["probe"], ".", color=GREY, ms=4, label="missing")
    if len(stale):
        axes.plot(
            stale["turn"],
            stale["probe"],
            "o",
            color=WARNING,
            ms=15,
            mfc="none",
            label="outdated answer sent" if wide else "outdated",
        )
    title = "Is the answer in the request?" if wide else "Answer in the request?"
    describe(axes, title, "if asked after turn", "")
    questions = [label(probe.question, 40 if wide else 26) for probe in probes]
    axes.set_yticks(range(len(probes)), questions)
    axes.set_xlim(turns[0] - step * 0.7, turns[-1] + step * 0.7)
    axes.set_ylim(len(probes) - 0.4, -0.6)
    axes.grid(False)
    legend(figure, columns=6 if wide else 4)
    return figure


def _spread(first: int, last: int, count: int) -> list[int]:
    """Up to `count` whole numbers from `first` to `last`, evenly spaced."""
    steps = max(count - 1, 1)
    spaced = {first + round(n * (last - first) / steps) for n in range(count)}
    return sorted(spaced) if last >= first else []
