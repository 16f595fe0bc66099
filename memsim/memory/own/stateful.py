"""`Stateful(f)`: a function whose result replaces the history, as it does in most real apps."""

from copy import deepcopy
from typing import Any, NamedTuple, Self

from memsim.chat.conversation import Turn
from memsim.chat.message import Message
from memsim.core.call import Call
from memsim.core.settings import Settings
from memsim.memory.own.function import FunctionMemory
from memsim.memory.own.returned import Placed, newly_written, said
from memsim.memory.summary import Generation


class _Kept(NamedTuple):
    place: int | None
    message: Message
    raw: Any  # as the function returned it, with any keys of its own


class Stateful(FunctionMemory):
    """On each request, the function gets what it returned last time, plus the messages since.

    When it writes new text, such as a summary, the messages that it replaced count as upkeep read
    and the text as upkeep written. `generations` lists those texts.
    """

    generations: list[Generation]
    _kept: list[_Kept]
    _seen: int  # the function has been given the chat up to this position, less the question

    def start(self, settings: Settings) -> Self:
        fresh = super().start(settings)
        fresh.generations = []
        fresh._kept = []
        fresh._seen = 0
        return fresh

    def remember(self, turn: Turn) -> None:
        if turn.start < self._seen:
            # The question was held back while it was pinned. It goes before its tool rounds.
            later = (n for n, one in enumerate(self._kept) if (one.place or 0) > turn.start)
            question = _Kept(turn.start, turn.messages[0], turn.messages[0].to_dict())
            self._kept.insert(next(later, len(self._kept)), question)
        super().remember(turn)

    def __repr__(self) -> str:
        return f"Stateful({super().__repr__()})"

    def history_to_give(self) -> tuple[list[Placed], list[dict[str, Any]]]:
        call = self.call
        chat = self.settings.chat.messages
        stop = call.stop if call else self.history[-1] + 1 if self.history else 0
        first = self.history[0] if self.history else call.question if call else 0
        since = [n for n in range(max(first, self._seen), stop) if not call or n != call.question]
        given = [(one.place, one.message) for one in self._kept] + [(n, chat[n]) for n in since]
        return given, [deepcopy(one.raw) for one in self._kept] + [chat[n].to_dict() for n in since]

    def after_call(
        self, call: Call, given: list[Placed], returned: list[Placed], result: list[Any]
    ) -> None:
        raws = (one.to_dict() if isinstance(one, Message) else deepcopy(one) for one in result)
        self._kept = [_Kept(*one, raw) for one, raw in zip(returned, raws, strict=True)]
        self._seen = call.stop
        if not (written := newly_written(returned, given)):
            return
        # Text written into a message replaced that one. A new message replaced all that are gone.
        rewritten = {place for place, _ in written}
        staying = {said(message) if place is None else place for place, message in returned}
        replaced = [
            (place, message)
            for place, message in given
            if (place is not None and place in rewritten)
            or (None in rewritten and (said(message) if place is None else place) not in staying)
        ]
        text = "\n".join(message.content for _, message in written)
        self.upkeep_read += sum(self.message_size(message) for _, message in replaced)
        self.upkeep_written += sum(self.settings.count(message.content) for _, message in written)
        places = [place for place, _ in replaced if place is not None]
        folded = range(min(places), max(places) + 1) if places else range(0)
        self.generations.append(Generation(len(self.generations) + 1, call.turn, folded, text))
