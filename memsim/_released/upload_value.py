"""The upload buttons were once FileUploads, and a program may still set their `value`."""

from typing import Any

from traitlets import HasTraits, Tuple, observe


class SetByValue(HasTraits):
    value = Tuple()

    @observe("value")
    def _given(self: Any, change: Any) -> None:
        self.value = ()
        for file in change.new:
            self.on_file(file["name"], bytes(file["content"]))
