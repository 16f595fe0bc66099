"""How programs once reached the window beside a summary, and still can."""

from typing import Any

from memsim._support.errors import MemsimError
from memsim.core.chain import Chain
from memsim.core.memory import _clash
from memsim.core.transcript import Recent
from memsim.memory.window import Window


class SummaryWindow:
    @property
    def recent(self: Any) -> Window:
        """The turns that have not been folded in, as a window."""
        window = Window()
        window.name, window.settings = self.name, self.settings
        window._transcript = self._transcript
        return window

    @recent.setter
    def recent(self, value: object) -> None:
        raise MemsimError(_clash(self, "recent"))

    def with_window(self: Any, window: Recent, own_part: float) -> Chain:
        """This summary with a window that sends its recent turns, as `+` joins them."""
        return Chain([(self, own_part), (window, 1 - own_part)])
