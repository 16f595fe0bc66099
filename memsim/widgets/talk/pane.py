"""The one chat component: messages, suggestions and a box to type in, with a panel beside them.

It knows nothing of memories. Its owner fills its slots with HTML, and is told what was typed or
pressed. Any element with `data-do` is a control, and bubbles.py makes the usual ones.
"""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import anywidget
from traitlets import Dict, Unicode

from memsim.chat.blocks import valid_text
from memsim.support.errors import MemsimError
from memsim.widgets.markup import Html, text

HERE = Path(__file__).parent
STYLE = (HERE / "pane.css").read_text(encoding="utf-8")
LONGEST = 10_000  # characters in one message
FRAME = """<div class="memsim-chat mathjax_ignore tex2jax_ignore">{head}<div class="mc-both">
<div class="mc-card mc-talk">{log}{note}{form}</div>{side}</div>{foot}</div>"""
FORM = """<div class="mc-waiting"></div>{brief}{problem}{chips}
<form class="mc-row"><input type="text" aria-label="Your message" autocomplete="off">
<button class="mc-main">Send</button></form>"""
SLOTS = ("head", "log", "note", "brief", "problem", "chips", "side", "foot")


class ChatPane(anywidget.AnyWidget):
    """Calls `on_send` with each message, and `actions[name](value)` for each control.

    If one raises a MemsimError, that is shown above the box, and any typed text goes back in it.
    """

    _esm = HERE / "pane.js"
    _css = HERE / "pane.css"
    frame = Unicode().tag(sync=True)
    slots = Dict().tag(sync=True)  # HTML by name; one may hold further elements with `data-slot`
    hint = Unicode().tag(sync=True)  # shown in the empty box; with none, there is no box

    def __init__(
        self,
        on_send: Callable[[str], object],
        actions: Mapping[str, Callable[[str], object]] | None = None,
        hint: str = "Type a message",
    ) -> None:
        empty = {name: _slot(name, "") for name in SLOTS}
        frame = FRAME.format(**empty, form=FORM.format(**empty))
        super().__init__(frame=frame, hint=hint, layout={"width": "100%"})
        self.actions = {"say": lambda typed: self._say(on_send, typed), **(actions or {})}
        self.problem: str | None = None
        self._lock = threading.RLock()  # a model's reply is shown from another thread
        self.on_msg(self._received)

    def show(self, **slots: str) -> None:
        """Replace the HTML in these slots."""
        with self._lock:
            self.slots = {**self.slots, **{name: str(html) for name, html in slots.items()}}

    def submit(self, typed: str) -> bool:
        """Do what typing a message and pressing Enter does. Returns whether it was accepted."""
        return self.press("say", typed)

    def press(self, action: str, value: object = "") -> bool:
        """Do what using the control for that action does. Returns whether it was accepted."""
        self.problem = None
        try:
            self.actions[action](valid_text(str(value)))
        except Exception as error:
            refusal = isinstance(error, MemsimError)
            self.problem = str(error) if refusal else f"{type(error).__name__}: {error}"
            if not refusal:
                raise
        finally:
            self.show(problem=f'<p role="alert">{text(self.problem)}</p>' if self.problem else "")
        return self.problem is None

    def download(self, name: str, content: str) -> None:
        """Have the browser save a file. Nothing is written on the kernel's side."""
        self.send({"file": name, "content": content})

    def _say(self, on_send: Callable[[str], object], typed: str) -> None:
        if len(typed) > LONGEST:
            raise MemsimError(f"A message here can have {LONGEST:,} characters at most.")
        if typed.strip():
            on_send(typed.strip())

    def _received(self, _pane: object, message: dict[str, Any], _buffers: object) -> None:
        accepted = False
        try:
            accepted = self.press(message["do"], message["value"])
        finally:
            self.send({"done": message["id"], "accepted": accepted})


def still_of(**slots: str) -> Html:
    """A chat as HTML that needs no kernel. It has no box, and its controls do nothing."""
    filled = {name: _slot(name, slots.get(name, "")) for name in SLOTS}
    shown = FRAME.format(**filled, form="").replace("<button ", "<button disabled ")
    return Html(f"<style>{STYLE}</style>{shown}")


def styled(html: str) -> Html:
    """Bubbles or cards that stand by themselves, outside any chat."""
    return Html(f'<style>{STYLE}</style><div class="memsim-chat">{html}</div>')


def _slot(name: str, html: str) -> str:
    spoken = ' aria-live="polite"' * (name == "brief")
    return f'<div class="mc-{name}" data-slot="{name}"{spoken}>{html}</div>'
