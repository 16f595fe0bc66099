"""Check what a memory's `recall` returned, so that a slip is refused in plain words."""

from collections.abc import Iterable, Iterator, Sequence
from operator import index
from typing import Any

from memsim.core.passage import Passage, is_note
from memsim.support.errors import MemsimError


def checked(
    offered: Any, name: str, members: Sequence[str], first: int, stop: int
) -> Iterator[Passage]:
    """The passages that have something to send from the history, which is `first` to `stop`.

    Each is marked with the memory's `name`, unless it names one of that memory's `members`.
    """
    if type(offered) is not list and (
        isinstance(offered, Passage | str) or not isinstance(offered, Iterable)
    ):
        raise MemsimError(f"{name}: recall must return a list of Passage, not {offered!r:.60}.")
    for passage in offered:
        if not isinstance(passage, Passage):
            raise MemsimError(f"{name}: recall must return Passages, not {passage!r:.60}.")
        if passage.mechanism not in members:
            passage = passage._replace(mechanism=name)
        if passage.text is None:
            _check_range(passage, stop)
            if passage.start < first:  # the system prompt is in the request already
                passage = passage._replace(start=first)
            if passage.start < passage.stop:
                yield passage
        elif not isinstance(passage.text, str):
            raise MemsimError(f"{name}: a passage's text is a string, not {passage.text!r:.60}.")
        elif passage.text.strip() or not is_note(passage):
            yield passage


def _check_range(passage: Passage, stop: int) -> None:
    try:
        valid = 0 <= index(passage.start) <= index(passage.stop) <= stop
    except TypeError:
        valid = False
    if not valid:
        raise MemsimError(
            f"{passage.mechanism}: Passage({passage.start!r:.40}, {passage.stop!r:.40}) is not a "
            f"range within the {stop} messages so far. For a text of your own, use "
            "Passage(text=...)."
        )
