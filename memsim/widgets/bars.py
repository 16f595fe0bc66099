"""Bars made of HTML, which need no chart."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memsim.core.request import Request
from memsim.widgets.markup import Html, colour, text

FIXED = ("system", "extra", "question")  # the parts of a request that no memory chooses
METER = "The bar is the budget. Its grey part is the system prompt and the new message."


class Bar(NamedTuple):
    """It has the colour of its `memory`, and may go on in a `faint` part."""

    name: str
    memory: str
    length: float
    figure: str
    faint: float = 0


def bars(rows: Sequence[Bar], whole: float = 0) -> Html:
    """A lane for each. A bar that is `whole` long fills its lane. By default, the longest does."""
    most = whole or max((row.length for row in rows if row.length > 0), default=1)
    lanes = []
    for name, memory, length, figure, faint in rows:
        drawn = _meter([_piece(length / most, memory), _piece(faint / most, memory, faint=True)])
        lanes.append(f"<span>{text(name)}</span>{drawn}<span>{text(figure)}</span>")
    return Html(f'<div class="m-bars{" m-of-whole" * bool(whole)}">{"".join(lanes)}</div>')


def sizes_of(request: Request) -> dict[str, int]:
    """The size of each part of a request, with any tool definitions."""
    extra = request.limits.extra
    return {**request.parts, **({"extra": extra} if extra else {})}


def meter(request: Request) -> Html:
    """How much of its budget a request fills. With no budget, there is nothing to show."""
    if not (budget := request.limits.budget):
        return Html("")
    sizes = sizes_of(request)
    reserve = request.limits.reserve
    whole = max(budget, sum(sizes.values()) + reserve)
    fixed = sum(sizes.pop(part, 0) for part in FIXED)
    pieces = [_piece(fixed / whole), *(_piece(size / whole, part) for part, size in sizes.items())]
    return _meter([*pieces, _piece(reserve / whole, faint=True)], f' role="img" title="{METER}"')


def _meter(pieces: Iterable[str], attributes: str = "") -> Html:
    return Html(f'<div class="m-meter"{attributes}>{"".join(pieces)}</div>')


def _piece(share: float, part: str = "system", faint: bool = False) -> str:
    kind = ' class="m-faint"' * faint
    return f'<i{kind} style="--share:{share:.1%};--colour:{colour(part)}"></i>' if share > 0 else ""
