"""Fingerprints: what each mechanism could answer, in the same five tests."""

import textwrap
from collections.abc import Mapping
from typing import Any

from memsim.charts.style import (
    Ax,
    Picture,
    budget_note,
    describe,
    finish,
    label,
    look,
    panels,
    spoken,
)
from memsim.charts.theme import theme_of
from memsim.chat.tokens import get_tokenizer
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
    fingerprints: Mapping[str, Mapping[str, Reply]],
    figure: Picture | None = None,
    *,
    budget: int | None = None,
    ax: Ax | None = None,
) -> Picture | Ax:
    """A column for each name, from `{name: fingerprint(assistant)}`.

    A fingerprint does not give away its assistant's settings, so the chart states a `budget` only
    if it is told one.
    """
    if not fingerprints:
        raise MemsimError("Give at least one fingerprint to chart.")
    tests = list(next(iter(fingerprints.values())))
    figure, (axes,) = panels(figure, ax=ax, height=3.5, left=3.0, bottom=1.05)
    theme = theme_of(axes)
    neutral = {Reply.BLANK: theme.grey, Reply.REFUSED: theme.warning}
    for reply, (marker, size, filled) in MARKS.items():
        style: dict[str, Any] = {"marker": marker, "ls": "", "mew": 2 * theme.weight}
        style["mfc"] = None if filled else theme.paper
        key = neutral.get(reply, theme.ink)
        axes.plot([], [], color=key, ms=min(size, 8) * theme.scale, label=reply, **style)
        for column, (name, replies) in enumerate(fingerprints.items()):
            if rows := [row for row, test in enumerate(tests) if replies[test] == reply]:
                colour = neutral.get(reply, theme.visible(look(name).colour))
                axes.plot([column] * len(rows), rows, color=colour, ms=size * theme.scale, **style)
    describe(axes, "What could it answer after a long chat?", "", "")
    names = (textwrap.wrap(spoken(name), 60 // len(fingerprints)) for name in fingerprints)
    axes.set_xticks(range(len(fingerprints)), ["\n".join(map(label, name[:2])) for name in names])
    axes.set_yticks(range(len(tests)), tests)
    axes.set_xlim(-0.5, len(fingerprints) - 0.5)
    axes.set_ylim(len(tests) - 0.5, -0.5)
    note = budget_note({"": budget}, get_tokenizer().unit) if budget else ""
    return finish(figure, ax, note, columns=2)
