"""Controls above a result that is redrawn in place, and that a saved notebook shows as a still."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import ipywidgets

from memsim.support.errors import MemsimError
from memsim.widgets.markup import Html, problem
from memsim.widgets.screen import Live, Screen, Shown, as_html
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
        super().__init__([row(controls.values()), self.screen] if controls else [self.screen])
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

    def saved(self) -> Html:
        """With nothing to use but its result, it needs no word about its controls."""
        return as_html(self.still()) if [*self.children] == [self.screen] else super().saved()

    def tuck_away(self, *names: str) -> "View":
        """Move these controls into a fold under the others."""
        first = [control for name, control in self.controls.items() if name not in names]
        more = Fold("More settings", [row(self.controls[name] for name in names)])
        self.children = [row(first), more, self.screen]
        return self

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


class Fold(ipywidgets.VBox):
    """Widgets that stay out of sight until `button` is pressed. The keyboard can reach that."""

    def __init__(self, title: str, widgets: Iterable[Any]) -> None:
        self.button = fold_button(title)
        inside = ipywidgets.VBox(list(widgets), layout={"display": "none"})
        self.button.observe(lambda change: offer_if(inside, change.new), "value")
        super().__init__([self.button, inside])


def fold_button(title: str) -> Any:
    return ipywidgets.ToggleButton(description=title, tooltip=title).add_class("m-fold")


def offer_if(widget: Any, wanted: object) -> None:
    """Show a widget, or hide it."""
    widget.layout.display = None if wanted else "none"


def row(widgets: Iterable[Any]) -> Any:
    """Widgets side by side, wrapping on a narrow screen."""
    return ipywidgets.Box(list(widgets)).add_class("m-controls")


def beside(narrow: Iterable[Any], wide: Iterable[Any]) -> Any:
    """Two columns of widgets, which a narrow screen puts one above the other."""
    both = [ipywidgets.VBox(list(column)) for column in (narrow, wide)]
    return ipywidgets.Box(both).add_class("m-beside")


def slider(name: str, value: int, least: int, most: int, step: int = 1, live: bool = True) -> Any:
    """A whole-number slider. For slow work, `live=False` updates on release."""
    words = {"description": name, "readout_format": ",d"}
    made = ipywidgets.IntSlider(value, least, most, step, continuous_update=live, **words)
    return made.add_class("m-stepped") if step > 1 else made


def choice(name: str, options: Iterable[Any] | Mapping[str, Any], value: Any = None) -> Any:
    """A drop-down list. A dict gives each value a label."""
    listed = list(options.items() if isinstance(options, Mapping) else options)
    menu = ipywidgets.Dropdown(options=listed, description=name)
    if value is not None:
        menu.value = value
    return menu


def switch(name: str, value: bool = False) -> Any:
    """A tick box."""
    return ipywidgets.Checkbox(value, description=name, indent=False)


def text_box(name: str, value: str = "", hint: str = "") -> Any:
    """A line of text that takes effect on Enter or its button."""
    return TypingBox(name, value=value, hint=hint, button="Apply", keep=True)


def button(name: str, action: Callable[[], object]) -> Any:
    """A button as wide as its name."""
    made = ipywidgets.Button(description=name)
    made.on_click(lambda _: action())
    return made


def page_buttons(names: Sequence[str]) -> Any:
    return ipywidgets.ToggleButtons(options=names).add_class("m-pages")


def pick_list(options: Iterable[Any] = ()) -> Any:
    """A column of buttons, of which one is chosen."""
    return ipywidgets.ToggleButtons(options=list(options)).add_class("m-list")


def pages(box: Any, buttons: Any, makers: Sequence[Callable[..., Any]]) -> None:
    """Fill the box with the buttons, above the page that they choose. It is made when chosen."""

    def turn(_change: object = None) -> None:
        chosen = makers[buttons.index]()
        if chosen not in box.children:
            box.children = [*box.children, chosen]
        for page in box.children[1:]:
            offer_if(page, page is chosen)

    box.children = [buttons]
    buttons.observe(turn, "index")
    turn()
