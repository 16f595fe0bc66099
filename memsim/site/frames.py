"""A view drawn beforehand at each position of its main control."""

import math
import re
from dataclasses import dataclass
from itertools import count
from typing import Any

import ipywidgets

from memsim.site.charts import with_charts
from memsim.support.errors import MemsimError
from memsim.widgets.view import View

EVERY_TURN = 90  # a slider in steps of one keeps every position, up to this many
MOST = 30  # steps kept of any other slider


@dataclass
class Frames:
    """`drawn` has the HTML for each of `labels`, and `fixed` says where the other controls are."""

    name: str
    slider: bool
    labels: list[str]
    start: int
    drawn: list[str]
    fixed: list[str]


def frames(view: View) -> Frames | None:
    """None if no slider or menu changes the view. The view is left as it was found."""
    if view.problem:
        raise MemsimError(view.problem)
    if (main := view.main) is None or not (positions := _positions(control := view.controls[main])):
        return None
    before = {name: each.value for name, each in view.controls.items()}
    fixed = [_setting(each) for each in view.controls.values() if each is not control]
    # Every control is set each time, since drawing one frame may have moved another control.
    stills = (view.set(**{**before, main: value}).still() for _, value in positions)
    drawn = [with_charts(still) for still in stills]
    view.set(**before)
    if len(set(drawn)) == 1:
        return None
    return Frames(
        name=control.description or main.capitalize(),
        slider=type(control).__name__.endswith("Slider"),
        labels=[label for label, _ in positions],
        start=[value for _, value in positions].index(before[main]),
        drawn=drawn,
        fixed=[setting for setting in fixed if setting],
    )


def packed(drawn: list[str]) -> dict[str, Any]:
    """Frames repeat most of each other, so each is a list of numbers of shared pieces."""
    pieces: dict[str, int] = {}
    split = (re.split(r"(?=<div|<picture|<img|<tr)", frame) for frame in drawn)
    numbered = [[pieces.setdefault(piece, len(pieces)) for piece in frame] for frame in split]
    return {"pieces": list(pieces), "frames": numbered}


def _options(control: Any) -> list[tuple[str, Any]]:
    """A menu's labels and values."""
    if isinstance(control, ipywidgets.SelectMultiple):
        return []
    labels, values = (getattr(control, f"_options_{part}", ()) for part in ("labels", "values"))
    return list(zip(labels, values, strict=True))


def _positions(control: Any) -> list[tuple[str, Any]]:
    """The labels and values to draw: both ends, the present value, and round numbers between."""
    if not isinstance(control, ipywidgets.IntSlider | ipywidgets.FloatSlider):
        return _options(control)
    span = control.max - control.min
    stride = control.step
    most = MOST if control.continuous_update else MOST // 2  # the others are slow to draw
    if span / stride > (EVERY_TURN if stride == 1 and control.continuous_update else most):
        strides = (digit * 10**power for power in count(-3) for digit in (1, 2, 5))
        stride = next(each for each in strides if span / each <= most)
    multiples = range(math.ceil(control.min / stride), math.ceil(control.max / stride))
    values = {type(control.value)(round(n * stride, 10)) for n in multiples}
    values |= {control.min, control.value, control.max}
    return [(f"{value:,.10g}", value) for value in sorted(values)]


def _setting(control: Any) -> str:
    value = getattr(control, "label", None) or control.value
    if isinstance(value, bool):
        value = "yes" if value else ""
    elif isinstance(value, int | float):
        value = f"{value:,.10g}"
    elif isinstance(value, tuple):
        value = ", ".join(map(str, value))
    hidden = control.layout.display == "none"
    return f"{control.description}: {value}" if value and control.description and not hidden else ""
