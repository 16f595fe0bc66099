"""A plain function as a memory: `f(messages, room)` gets the history and returns what to send.

The work here is to find which of the chat's messages the returned dicts are, so that recall can be
scored. What the function changed or wrote is sent as it was returned.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, Self

from memsim._support.errors import MemsimError, function_of
from memsim.chat.conversation import Turn
from memsim.chat.message import Message
from memsim.core.call import Call, continues_round
from memsim.core.memory import Memory, Settings, own_copy
from memsim.core.passage import Passage, Rewritten

Function = Callable[[list[dict[str, Any]], int], Iterable[Mapping[str, Any]]]
Returned = tuple[int | None, Message]  # a message, and its position in the chat if it has one


class FunctionMemory(Memory):
    """Sends what a function returns. If that is too much, its oldest messages are left out."""

    takes_spare = sees_rounds = True  # in a hybrid it is called once, with the room that is left

    def __init__(self, function: Function) -> None:
        expected = "A memory that is a function takes (messages, room)"
        self.function = function_of(2, function, expected)
        name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
        self.name = "function" if name == "<lambda>" else name.lower()
        self.history: list[int] = []  # the positions of the finished turns' messages
        self.call: Call | None = None

    def start(self, settings: Settings) -> Self:
        fresh = self._twin(settings)
        fresh.function, fresh.history = own_copy(self.function), []
        return fresh

    def remember(self, turn: Turn) -> None:
        self.history += range(turn.start, turn.stop)
        self.call = None

    def before_call(self, call: Call) -> None:
        self.call = call

    def take_over(self, turns: Sequence[Turn]) -> None:
        self.history = list(range(turns[0].start, turns[-1].stop))

    def recall(self, question: str, room: int) -> list[Passage]:
        call, chat = self.call, self.settings._chat.messages
        places = self.history + list(range(call.question + 1, call.stop) if call else ())
        pinned = range(call.newest, call.stop) if call else range(0)
        given = [chat[place].to_dict() for place in places]
        by_id = {id(one): place for one, place in zip(given, places, strict=True)}
        # The function sees the pinned round, so its room includes that round's.
        result = self.function(given[:], room + self.settings.size(pinned.start, pinned.stop))
        if isinstance(result, str | Mapping) or not isinstance(result, Iterable):
            raise MemsimError(f"{self.name} must return a list of messages, not {result!r:.60}.")
        try:
            returned = [(by_id.get(id(one)), _as_message(one)) for one in result]
        except MemsimError as error:
            raise MemsimError(f"{self.name} returned something else: {error}.") from None
        located = [one for one in _locate(returned, places, chat) if one[0] not in pinned]
        return self._fitting(list(self._rounds(located)), room)

    def _rounds(self, returned: list[Returned]) -> Iterator[list[Passage]]:
        """Each message with its tool results. A round that lacks any part is left out."""
        chat, places = self.settings._chat.messages, dict(returned)
        after = self.history[0] if self.history else self.call.question + 1 if self.call else 0
        for place, message in returned:
            if message.role == "tool" or (place is not None and continues_round(chat, place)):
                continue
            if place is not None and places.get(place) is not message:  # returned twice
                continue
            if place is None:
                yield [Rewritten.of(message, after, after, self.name)]
                continue
            after = place + 1
            lost_its_calls = chat[place].tool_calls and not message.tool_calls
            while not lost_its_calls and continues_round(chat, after):
                after += 1
            if all(n in places for n in range(place, after)):
                yield [
                    Passage(n, n + 1, mechanism=self.name)
                    if _said(places[n]) == _said(chat[n])
                    else Rewritten.of(places[n], n, n + 1, self.name)
                    for n in range(place, after)
                ]

    def _fitting(self, rounds: list[list[Passage]], room: int) -> list[Passage]:
        """The system messages that the function wrote, and then the latest rounds that fit."""
        is_note = [isinstance(p, Rewritten) and p.message.role == "system" for p, *_ in rounds]
        kept = []
        for n in sorted(range(len(rounds)), key=lambda n: (is_note[n], n), reverse=True):
            size = sum(map(self.settings.size_of, rounds[n]))
            if size <= room:
                room -= size
                kept += [n]
            elif not is_note[n]:
                break
        passages = [passage for n in sorted(kept) for passage in rounds[n]]
        # Rewritten messages go first, or the packer would send the originals with their round.
        offered = [passage for passage in passages if passage.text is not None]
        verbatim = sorted({passage.start for passage in passages if passage.text is None})
        for _, run in groupby(enumerate(verbatim), key=lambda pair: pair[1] - pair[0]):
            span = [place for _, place in run]
            offered.append(Passage(span[0], span[-1] + 1, mechanism=self.name))
        return offered


def _as_message(returned: Any) -> Message:
    return returned if isinstance(returned, Message) else Message.from_dict(returned)


def _said(message: Message) -> tuple[Any, ...]:
    return message.role, message.content, message.name, message.tool_calls, message.tool_call_id


def _locate(returned: list[Returned], places: list[int], chat: Sequence[Message]) -> list[Returned]:
    """Find where copies came from: by all that they say, by tool calls' ids, or by their text."""
    if all(place is not None for place, _ in returned):
        return returned
    known: dict[Any, list[int]] = {}
    for place in places:
        for key in _keys(chat[place]):
            known.setdefault(key, []).append(place)
    found = [place for place, _ in returned]
    options = [next((known[k] for k in _keys(m) if k in known), []) for _, m in returned]
    # Of several equal messages, take the latest that keeps the order...
    later = len(chat)
    for n in reversed(range(len(found))):
        if found[n] is None:
            found[n] = next((place for place in reversed(options[n]) if place < later), None)
            found[n] = max(options[n], default=None) if found[n] is None else found[n]
        later = later if (place_n := found[n]) is None else place_n
    # ...unless the very next message of the chat is one of them, or is a tool result with no id.
    for n, (given_at, message) in enumerate(returned[1:], 1):
        if given_at is None and (last := found[n - 1]) is not None:
            is_result = message.role == "tool" and not options[n] and not message.tool_call_id
            if last + 1 in options[n] or (is_result and continues_round(chat, last + 1)):
                found[n] = last + 1
    return [(at, message) for at, (_, message) in zip(found, returned, strict=True)]


def _keys(message: Message) -> list[Any]:
    ids = message.tool_call_id or tuple(call.id for call in message.tool_calls)
    by_ids, by_text = (message.role, "ids", ids), (message.role, message.content)
    return [_said(message), *[by_ids] * bool(ids), *[by_text] * bool(message.content)]
