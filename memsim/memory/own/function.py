"""A plain function as a memory: `f(messages, room)` gets the history and returns what to send.

What it returns unchanged is recorded as the chat's own messages. What it changed or wrote is sent
as it was returned.
"""

import copy
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self, cast

from memsim.chat.conversation import Turn
from memsim.chat.message import Message
from memsim.chat.probe import Probe
from memsim.core.call import Call
from memsim.core.copies import own_copy
from memsim.core.memory import Cause, Memory
from memsim.core.options import as_call, name_of
from memsim.core.packer import Packer
from memsim.core.passage import Passage, Rewritten
from memsim.core.request import ROUNDS
from memsim.core.settings import UNLIMITED, Settings
from memsim.memory.agents.packer import AgentPacker
from memsim.memory.agents.rounds import continues_round
from memsim.memory.own.returned import Placed, locate, newly_written, said
from memsim.support.errors import MemsimError

Function = Callable[..., Iterable[Mapping[str, Any]]]


class FunctionMemory(Memory):
    """Sends what a function returns. If that is too much, the call overflows, as in an API."""

    takes_spare = True  # in a hybrid it is called once, with the room that is left
    not_copied = ("_sizes",)
    _sizes: dict[Message, int]  # so that each message is counted once
    wrote_on: set[int]  # the turns on which it wrote new text, at a cost that is not known

    def __init__(self, function: Function) -> None:
        name = name_of(function)
        self.name = "function" if name == "<lambda>" else name.lower()
        self.function = function
        self._asks_for = _asks_for(function, self.name)
        self.history = range(0)  # the positions of the finished turns' messages
        self.call: Call | None = None

    def start(self, settings: Settings) -> Self:
        fresh = copy.copy(self)
        fresh.settings = settings
        fresh.function = own_copy(self.function)
        fresh.history = range(settings.first, settings.first)
        fresh._sizes = {}
        fresh.wrote_on = set()
        return fresh

    def remember(self, turn: Turn) -> None:
        self.history = range(self.history.start, turn.stop)
        self.call = None

    def before_call(self, call: Call, pinned_size: int) -> None:
        self.call = call

    def take_over(self, turns: Sequence[Turn]) -> None:
        self.history = range(self.history.start, turns[-1].stop)

    def recall(self, question: str, room: int) -> list[Passage]:
        call = self.call  # None for `run.ask`, which is no real call and must leave no trace
        pinned = range(call.newest, call.stop) if call and call.in_rounds else range(0)
        given, dicts = self.history_to_give()
        places = {id(one): place for one, (place, _) in zip(dicts, given, strict=True)}
        # The function sees the pinned round, so its room includes that round's.
        result = self._run(dicts[:], room + self.settings.size(pinned.start, pinned.stop), question)
        try:
            returned = [(places.get(id(one)), _as_message(one)) for one in result]
        except MemsimError as error:
            raise MemsimError(f"{self.name} returned something else: {error}.") from None
        returned = locate(returned, given, self.settings.chat.messages)
        restated = self._restated([one for one in returned if one[0] in pinned])
        others = list(self._passages([one for one in returned if one[0] not in pinned]))
        if call:
            self.after_call(call, given, returned, result)
        return restated + _joined(others)

    def pack_into(self, packer: Packer, question: str, room: int) -> int:
        """All that it returns is sent, whether or not that fits."""
        taken = 0
        for passage in self.recall(question, max(room, 0)):
            if isinstance(passage, Rewritten) and passage.mechanism == ROUNDS:
                taken += cast(AgentPacker, packer).restate(passage)
            else:
                taken += packer.take([passage], UNLIMITED)
        return taken

    def __repr__(self) -> str:
        return as_call(self.function)

    def why(self, probe: Probe) -> Cause:
        return Cause("not sent", "did not return it, or any text that has the answer's words")

    def history_to_give(self) -> tuple[list[Placed], list[dict[str, Any]]]:
        """The history, as messages with their positions, and as fresh dicts for the function."""
        call = self.call
        chat = self.settings.chat.messages
        places = [*self.history, *(range(call.question + 1, call.stop) if call else ())]
        return [(n, chat[n]) for n in places], [chat[n].to_dict() for n in places]

    def after_call(
        self, call: Call, given: list[Placed], returned: list[Placed], result: list[Any]
    ) -> None:
        if newly_written(returned, given):
            self.wrote_on.add(call.turn)

    def _run(self, messages: list[dict[str, Any]], room: int, question: str) -> list[Any]:
        extras = {"question": question, "size": self._size}
        result = self.function(messages, room, **{name: extras[name] for name in self._asks_for})
        if isinstance(result, str | Mapping) or not isinstance(result, Iterable):
            raise MemsimError(f"{self.name} must return a list of messages, not {result!r:.60}.")
        return list(result)

    def _size(self, messages: Iterable[Any]) -> int:
        """The size of a list of messages, less the overhead of the request."""
        if isinstance(messages, str | Mapping):
            raise MemsimError("size takes a list of messages. For just one, write size([message]).")
        return sum(self.message_size(_as_message(message)) for message in messages)

    def message_size(self, message: Message) -> int:
        if message not in self._sizes:
            self._sizes[message] = self.settings.tokenizer.message_size(message)
        return self._sizes[message]

    def _restated(self, pinned: list[Placed]) -> list[Passage]:
        """The pinned round's messages whose form alone has changed.

        A library may respace a tool call's JSON, say. If this request had the original and the
        next had the library's form, they would differ, and the cached prefix would be lost.
        """
        chat = self.settings.chat.messages
        changed = {n: m for n, m in pinned if n is not None and _only_reformed(m, chat[n])}
        return [Rewritten.of(m, n, n + 1, ROUNDS) for n, m in changed.items()]

    def _passages(self, returned: list[Placed]) -> Iterator[Passage]:
        """Each message with its tool results. A round that lacks any part is left out."""
        chat = self.settings.chat.messages
        places = dict(returned)
        after = self.history[0] if self.history else self.call.question + 1 if self.call else 0
        for place, message in returned:
            if message.role == "tool" or (place is not None and continues_round(chat, place)):
                continue
            if place is not None and places.get(place) is not message:  # returned twice
                continue
            if place is None:
                yield Rewritten.of(message, after, after, self.name)
                continue
            after = place + 1
            lost_its_calls = chat[place].tool_calls and not message.tool_calls
            while not lost_its_calls and continues_round(chat, after):
                after += 1
            if all(n in places for n in range(place, after)):
                yield from [
                    Passage(n, n + 1, mechanism=self.name)
                    if said(places[n]) == said(chat[n])
                    else Rewritten.of(places[n], n, n + 1, self.name)
                    for n in range(place, after)
                ]


def _joined(passages: list[Passage]) -> list[Passage]:
    """The same messages, with neighbours joined into spans to keep the record small."""
    # Rewritten messages go first, or the packer would send the originals with their round.
    rewritten = [passage for passage in passages if passage.text is not None]
    spans: list[Passage] = []
    for passage in sorted(passage for passage in passages if passage.text is None):
        if spans and spans[-1].stop == passage.start:
            passage = passage._replace(start=spans.pop().start)
        spans.append(passage)
    return rewritten + spans


def _asks_for(function: Function, name: str) -> list[str]:
    """The parameters after `messages` and `room` that have no default, and so must be filled."""
    try:
        signature = inspect.signature(function)
        filled = signature.bind_partial("messages", "room").arguments
    except TypeError:
        expected = "A memory that is a function takes (messages, room)"
        given = getattr(function, "__name__", function)
        raise MemsimError(f"{expected}, not {given!r:.60}.") from None
    except ValueError:  # a built-in function that does not tell its parameters
        return []
    asked = []
    for key, one in signature.parameters.items():
        takes_any = one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
        if key in filled or takes_any or one.default is not one.empty:
            continue
        if key not in ("question", "size") or one.kind is one.POSITIONAL_ONLY:
            raise MemsimError(
                f"memsim cannot fill the parameter `{key}` of {name}. After (messages, room), it "
                f"passes only `question` and `size`, by name. Give `{key}` a default, or use "
                f"functools.partial({name}, {key}=...)."
            )
        asked.append(key)
    return asked


def _only_reformed(message: Message, original: Message) -> bool:
    """Whether a message has changed, but has the same text and still pairs calls with results."""

    def substance(one: Message) -> tuple[Any, ...]:
        return one.role, one.content.strip(), one.tool_call_id, [c.id for c in one.tool_calls]

    return said(message) != said(original) and substance(message) == substance(original)


def _as_message(returned: Any) -> Message:
    return returned if isinstance(returned, Message) else Message.from_dict(returned)
