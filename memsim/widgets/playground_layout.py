"""How the playground looks: its layout, its failures and memories, and its Play button."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import anywidget
import ipywidgets

from memsim.widgets.markup import text
from memsim.widgets.screen import HERE
from memsim.widgets.view import row

WORDS = tomllib.loads((HERE / "playground.toml").read_text(encoding="utf-8"))


class Player(anywidget.AnyWidget):
    """Calls `step` until it returns False, telling it whether Play has just been pressed."""

    _esm = HERE / "player.js"

    def __init__(self, step: Callable[[bool], bool]) -> None:
        super().__init__()
        self.on_msg(lambda _, message, __: self.send({"more": step(message["first"])}))


def page_buttons(names: Sequence[str]) -> Any:
    buttons = ipywidgets.ToggleButtons(options=names, style={"button_width": "auto"})
    return buttons.add_class("memsim-pages")


def pages(box: Any, buttons: Any, makers: Sequence[Callable[[], Any]]) -> None:
    """Fill the box with the buttons, above the page that they choose. It is made when chosen."""

    def turn(_change: object = None) -> None:
        chosen = makers[buttons.index]()
        if chosen not in box.children:
            box.children = [*box.children, chosen]
        for page in box.children[1:]:
            page.layout.display = None if page is chosen else "none"

    box.children = [buttons]
    buttons.observe(turn, "index")
    turn()


def lay_out(playground: Any, no_model: str) -> Any:
    """Its choices on the left, and its results on the right."""
    picks = playground.controls
    rest = [picks[name] for name in ("example", "show", "asking", "reserve", "tokenizer")]
    rest.append(memories("others", picks) if "tuned" in picks else line("", no_model))
    side = [
        line("Choose a failure to see"),
        playground.presets,
        line("Or tick memories.", "With none, the whole chat is sent."),
        memories("four", picks),
        playground.agent_memories,
        picks["budget"],
        ipywidgets.Accordion([ipywidgets.VBox(rest)], titles=["More settings"]),
    ]
    results = [playground.moves, playground.screen, playground.charts, playground.code]
    left = ipywidgets.VBox(side, layout={"width": "320px", "flex": "none"})
    right = ipywidgets.VBox(results, layout={"flex": "1 1 340px", "min_width": "0"})
    return ipywidgets.HBox([left, right], layout={"flex_flow": "row wrap"}).add_class(
        "memsim-playground"
    )


def failures(none: str) -> Any:
    """The presets under their plain titles, and then `none`."""
    titled = [(words["title"], name) for name, words in WORDS["presets"].items()]
    options = [*titled, ("Settings of my own", none)]
    return ipywidgets.RadioButtons(options=options, value=none, layout={"width": "auto"})


def memories(group: str, ticks: Mapping[str, Any]) -> Any:
    """Each memory of a group: a line that says what it does, over its tick boxes."""
    lines = []
    for memory in WORDS[group]:
        if offered := [name for name in memory["ticks"] if name in ticks]:
            for name in offered:
                ticks[name].description = memory["ticks"][name]
            lines += [line(memory["name"], memory["does"]), row(map(ticks.get, offered))]
    return ipywidgets.VBox(lines).add_class("memsim-tight")


def line(bold: str, rest: str = "") -> Any:
    return ipywidgets.HTML(f'<div style="line-height:1.4"><b>{text(bold)}</b> {text(rest)}</div>')
