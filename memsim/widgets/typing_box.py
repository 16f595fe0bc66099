"""The one box for typing. It sends the whole text, and only on Enter or its button."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from traitlets import Bool, Int, Unicode

from memsim.chat.blocks import valid_text
from memsim.widgets.assets import Styled, script


class TypingBox(Styled):
    """Calls `on_send` with each text that is not blank, and empties itself like a chat's box.

    If `on_send` returns False, the text goes back in the box. With `keep` the text stays anyway,
    and `value` is what was last sent, so the box can be a View's control. With several `lines`,
    Enter starts a new line and only the button sends. An `eager` box also sends when it is left.
    """

    _esm = script("typing_box.js")

    value = Unicode().tag(sync=True)
    description = Unicode().tag(sync=True)
    placeholder = Unicode().tag(sync=True)
    button = Unicode().tag(sync=True)
    keep = Bool().tag(sync=True)
    eager = Bool().tag(sync=True)
    lines = Int().tag(sync=True)
    disabled = Bool().tag(sync=True)
    _pair = Unicode().tag(sync=True)  # the same for two boxes that are sent together
    _second: "TypingBox | None" = None

    def __init__(
        self,
        name: str,
        on_send: Callable[[str], object] | None = None,
        *,
        value: str = "",
        hint: str = "",
        button: str = "Send",
        keep: bool = False,
        eager: bool = False,
        lines: int = 1,
    ) -> None:
        words = {"description": name, "value": value, "placeholder": hint, "button": button}
        super().__init__(**words, keep=keep, eager=eager, lines=lines)
        self.on_send = on_send
        self.on_msg(self._received)

    def submit(self, text: str) -> bool:
        """Do what typing `text` and pressing Enter does. Returns whether it was accepted."""
        if self.keep or not self.on_send:
            self.value = text
        if not self.keep:
            self.value = ""
        return not (self.on_send and text.strip() and self.on_send(text.strip()) is False)

    def send_with(self, second: "TypingBox") -> None:
        """From now on, Enter in either box sends both, and so does the second box's button."""
        self._second = second
        self.button = ""
        self._pair = second._pair = self.model_id

    def _received(self, _box: object, message: dict[str, Any], _buffers: object) -> None:
        text = valid_text(message["text"])
        accepted = False
        try:
            with self._second.hold_trait_notifications() if self._second else nullcontext():
                if self._second:
                    self._second.value = valid_text(message["second"])
                accepted = self.submit(text)
        finally:
            self.send({"refused": "" if accepted else text})
