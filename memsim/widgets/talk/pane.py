"""The one chat component: messages, suggestions and a box to type in, with a panel beside them.

It knows nothing of memories. Its owner fills its slots with HTML, and is told what was typed or
pressed. Any element with `data-do` is a control, and bubbles.py makes the usual ones.
"""

import threading
from collections.abc import Callable, Mapping
from typing import Any

from traitlets import Dict, Unicode

from memsim.chat.blocks import valid_text
from memsim.support.errors import MemsimError
from memsim.widgets.assets import Styled, script
from memsim.widgets.markup import FRAME, Html, text

LONGEST = 10_000  # characters in one message
LAYOUT = """{head}<div class="m-both">
<div class="m-card m-talk">{log}{note}{form}</div>{side}</div>{foot}"""
FORM = """<div class="m-pending"></div>{brief}{problem}{chips}
<form class="m-row"><input type="text" aria-label="Your message" autocomplete="off">
<button class="m-main">Send</button></form>"""
SLOTS = ("head", "log", "note", "brief", "problem", "chips", "side", "foot")


class ChatPane(Styled):
    """Calls `on_send` with each message, and `actions[name](value)` for each control.

    If one raises a MemsimError, that is shown above the box, and any typed text goes back in it.
    """

    _esm = script("talk/pane.js")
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
        inside = LAYOUT.format(**empty, form=FORM.format(**empty))
        super().__init__(frame=f'<div class="{FRAME}">{inside}</div>', hint=hint)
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
    return Html(LAYOUT.format(**filled, form="").replace("<button ", "<button disabled "))


def _slot(name: str, html: str) -> str:
    spoken = ' aria-live="polite"' * (name == "brief")
    return f'<div class="m-{name}" data-slot="{name}"{spoken}>{html}</div>'
