"""Controls above a result that is redrawn in place, and that a saved notebook shows as a still."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import ipywidgets

from memsim.support.errors import MemsimError
from memsim.widgets.markup import problem
from memsim.widgets.screen import Live, Screen, Shown
from memsim.widgets.typing_box import TypingBox


class View(Live):
    """Calls `draw` with each control's value, by name, whenever one of them changes.

    `draw` returns a Picture, HTML, or a list of those. If it raises a MemsimError, the message is
    shown instead. Any other error is shown and raised again, so that tests see it.

    `main` names the control that matters most. It starts as the first slider, or else menu.
    """

    def __init__(self, draw: Callable[..., Shown | Sequence[Shown]], **controls: Any) -> None:
        self.draw = draw
        self.controls = controls
        sliders = (n for n, c in controls.items() if type(c).__name__.endswith("Slider"))
        menus = (n for n, c in controls.items() if isinstance(getattr(c, "index", None), int))
        self.main: str | None = next(sliders, next(menus, None))
        self.screen = Screen()
        self.problem: str | None = None
        self.paused = False
        self.panel = row(controls.values())
        super().__init__([self.panel, self.screen])
        for control in controls.values():
            # Running a cell again must not leave the old view listening to the same control.
            if earlier := getattr(control, "memsim_listener", None):
                control.unobserve(earlier, "value")
            control.memsim_listener = self.redraw
            control.observe(self.redraw, "value")
        self.redraw()

    @property
    def shown(self) -> list[Shown]:
        """What is on show now."""
        return self.screen.shown

    def still(self) -> Sequence[Shown]:
        return self.shown

    def set(self, **values: Any) -> "View":
        """Move several controls, and redraw once."""
        self.paused = True
        try:
            for name, value in values.items():
                self.controls[name].value = value
        finally:
            self.paused = False
        self.redraw()
        return self

    def redraw(self, _change: object = None) -> None:
        if self.paused:
            return
        self.paused = True  # `draw` may itself adjust a control, such as a slider's range
        try:
            self.problem = None
            self.screen.show(self.draw(**{n: c.value for n, c in self.controls.items()}))
        except Exception as error:
            refusal = isinstance(error, MemsimError)
            self.problem = str(error) if refusal else f"{type(error).__name__}: {error}"
            self.screen.show(problem(self.problem))
            if not refusal:
                raise
        finally:
            self.paused = False


def row(widgets: Iterable[Any]) -> Any:
    """Widgets side by side, wrapping on a narrow screen."""
    return ipywidgets.Box(list(widgets), layout={"flex_flow": "row wrap", "align_items": "center"})


def slider(name: str, value: int, least: int, most: int, step: int = 1, live: bool = True) -> Any:
    """A whole-number slider. For slow work, `live=False` updates on release."""
    looks = _labelled(name, "400px")
    made = ipywidgets.IntSlider(value, least, most, step, continuous_update=live, **looks)
    return made.add_class("memsim-stepped") if step > 1 else made


def choice(name: str, options: Iterable[Any] | Mapping[str, Any], value: Any = None) -> Any:
    """A drop-down list. A dict gives each value a label."""
    listed = list(options.items() if isinstance(options, Mapping) else options)
    menu = ipywidgets.Dropdown(options=listed, **_labelled(name, "400px"))
    if value is not None:
        menu.value = value
    return menu


def switch(name: str, value: bool = False) -> Any:
    """A tick box."""
    layout = {"width": "auto", "margin": "2px 14px 2px 2px"}
    return ipywidgets.Checkbox(value, description=name, indent=False, layout=layout)


def text_box(name: str, value: str = "", hint: str = "") -> Any:
    """A line of text that takes effect on Enter or its button."""
    return TypingBox(name, value=value, hint=hint, button="Apply", keep=True)


def button(name: str, action: Callable[[], object]) -> Any:
    """A button as wide as its name."""
    made = ipywidgets.Button(description=name, layout={"width": "auto"})
    made.on_click(lambda _: action())
    return made


def _labelled(name: str, width: str) -> dict[str, Any]:
    layout = {"width": width, "max_width": "98%"}
    return {"description": name, "style": {"description_width": "initial"}, "layout": layout}
