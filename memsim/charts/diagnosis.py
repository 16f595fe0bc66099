"""Fingerprints: what each mechanism could answer, in the same five tests."""

import textwrap
from collections.abc import Mapping
from typing import Any

from memsim.charts.style import (
    GREY,
    INK,
    WARNING,
    Picture,
    describe,
    label,
    legend,
    look,
    panels,
    spoken,
)
from memsim.diagnosis import Reply
from memsim.support.errors import MemsimError

# Marker, size and fill. The shape gives the reply, so colour is left to name the mechanism.
MARKS = {
    Reply.QUOTED: ("o", 17, True),
    Reply.KNEW: ("D", 12, False),
    Reply.BLANK: (".", 6, True),
    Reply.REFUSED: ("x", 11, True),
}


def fingerprint_chart(
    fingerprints: Mapping[str, Mapping[str, Reply]], figure: Picture | None = None
) -> Picture:
    """A column for each name, from `{name: fingerprint(assistant)}`."""
    if not fingerprints:
        raise MemsimError("Give at least one fingerprint to chart.")
    tests = list(next(iter(fingerprints.values())))
    figure, (axes,) = panels(figure, height=3.5, left=3.0, bottom=1.05)
    neutral = {Reply.BLANK: GREY, Reply.REFUSED: WARNING}
    for reply, (marker, size, filled) in MARKS.items():
        style: dict[str, Any] = {"marker": marker, "ls": "", "mew": 2}
        style["mfc"] = None if filled else "white"
        axes.plot([], [], color=neutral.get(reply, INK), ms=min(size, 8), label=reply, **style)
        for column, (name, replies) in enumerate(fingerprints.items()):
            if rows := [row for row, test in enumerate(tests) if replies[test] == reply]:
                colour = neutral.get(reply, look(name).colour)
                axes.plot([column] * len(rows), rows, color=colour, ms=size, **style)
    describe(axes, "What could it answer after a long chat?", "", "")
    names = (textwrap.wrap(spoken(name), 60 // len(fingerprints)) for name in fingerprints)
    axes.set_xticks(range(len(fingerprints)), ["\n".join(map(label, name[:2])) for name in names])
    axes.set_yticks(range(len(tests)), tests)
    axes.set_xlim(-0.5, len(fingerprints) - 0.5)
    axes.set_ylim(len(tests) - 0.5, -0.5)
    legend(figure, columns=2)
    return figure
