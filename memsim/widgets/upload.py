"""A button that uploads one file. The browser refuses an oversized one without reading it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import anywidget
from traitlets import Int, Unicode

from memsim.chat.blocks import valid_text
from memsim.readers.limits import MB


class Upload(anywidget.AnyWidget):
    """Calls `on_file` with a name and its bytes, or else `on_refusal` with a sentence."""

    _esm = Path(__file__).with_suffix(".js")
    limit = Int(100 * MB).tag(sync=True)
    label = Unicode().tag(sync=True)

    def __init__(
        self,
        on_file: Callable[[str, bytes], object],
        on_refusal: Callable[[str], object],
        **traits: Any,
    ) -> None:
        super().__init__(**traits)
        self.on_file = on_file
        self.on_refusal = on_refusal
        self._content = bytearray()
        self.on_msg(self._received)

    def _received(self, _self: object, file: dict[str, Any], pieces: Sequence[bytes]) -> None:
        name = valid_text(file["name"])
        size = file["size"]
        if file.get("start") == 0:
            self._content = bytearray()
        if file.get("start") != len(self._content):
            self._content = bytearray()
            why = "the browser could not send it"
            if size > self.limit:
                why = f"{size / MB:,.1f} MB is over the limit of {self.limit / MB:g} MB"
            self.on_refusal(f"{name} was not uploaded: {why}.")
            return
        self._content += b"".join(pieces)
        if len(self._content) == size:
            content = bytes(self._content)
            self._content = bytearray()
            self.on_file(name, content)
