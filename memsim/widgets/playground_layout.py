"""How the playground's page of failures looks: its list, its folds and its Play button."""

import tomllib
from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets

from memsim.widgets.assets import HERE, Styled, script
from memsim.widgets.markup import Html, paragraph, quiet, text
from memsim.widgets.screen import Screen
from memsim.widgets.view import Fold, beside, fold_button, pick_list, row

WORDS = tomllib.loads((HERE / "playground.toml").read_text(encoding="utf-8"))
FIRST = 5  # failures in the short list, as in style.css


class Player(Styled):
    """Calls `step` until it returns False, telling it whether Play has just been pressed."""

    _esm = script("player.js")

    def __init__(self, step: Callable[[bool], bool]) -> None:
        super().__init__()
        self.on_msg(lambda _, message, __: self.send({"more": step(message["first"])}))


def failures() -> Any:
    """The presets under their plain titles."""
    return pick_list((words["title"], name) for name, words in WORDS["presets"].items())


def lay_out(playground: Any, no_model: str) -> Any:
    """A short list of failures, beside one picture. All else is in folds."""
    picks = playground.controls
    more = fold_button(f"{len(WORDS['presets']) - FIRST} more")
    listed = playground.presets.add_class("m-short")
    more.observe(
        lambda change: (listed.remove_class if change.new else listed.add_class)("m-short"), "value"
    )
    own = [
        row(picks[name] for name in ("example", "probe", "show")),
        Screen(quiet("Tick any memories. With none, the whole chat is sent.")),
        memories("four", picks),
        playground.agent_memories,
        memories("others", picks) if "tuned" in picks else Screen(quiet(no_model)),
        row(picks[name] for name in ("reserve", "tokenizer", "asking")),
    ]
    results = [row([picks["budget"]]), playground.steps, playground.screen]
    results += [Fold("Try settings of your own", own), playground.code]
    return beside([listed, more], results)


def memories(group: str, ticks: Mapping[str, Any]) -> Any:
    """Each memory of a group: a line that says what it does, over its tick boxes."""
    lines = []
    for memory in WORDS[group]:
        if offered := [name for name in memory["ticks"] if name in ticks]:
            for name in offered:
                ticks[name].description = memory["ticks"][name]
            said = paragraph(Html(f"<b>{text(memory['name'])}</b> {text(memory['does'])}"))
            lines += [Screen(said), row(map(ticks.get, offered))]
    return ipywidgets.VBox(lines)
