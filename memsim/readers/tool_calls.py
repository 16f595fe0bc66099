"""Pairing tool calls with their results, since an API refuses either one without the other."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from memsim.chat.message import Message, ToolCall
from memsim.readers.notices import Notices

NO_RESULT = "[no result]"
Placed = tuple[int | None, Message]  # a message and its position in the file, if it has one


def pair_calls(placed: list[Placed], notices: Notices) -> list[Placed]:
    """Give each call an id and exactly one result, straight after it."""
    taken = {call.id for _, message in placed for call in message.tool_calls}
    fresh = (made for n in count(1) if (made := f"call_{n}") not in taken)
    paired: list[Placed] = []
    waiting: list[ToolCall] = []
    for place, message in placed:
        if message.role == "tool":
            if call := _answered(message, waiting):
                waiting.remove(call)
                paired.append((place, replace(message, tool_call_id=call.id, tool_calls=())))
            else:
                notices.add("Skipped # tool result(s) with no call")
            continue
        asked = message.tool_calls if message.role == "assistant" else ()
        calls = tuple(call if call.id else replace(call, id=next(fresh)) for call in asked)
        if calls and paired and paired[-1][1].tool_calls and not message.content:
            # Some formats write calls that were made together as one message each.
            place, first = paired.pop()
            message = replace(first, tool_calls=first.tool_calls + calls)
        else:
            paired += _stand_ins(waiting, notices)
            if message.tool_calls or message.tool_call_id:
                message = replace(message, tool_calls=calls, tool_call_id=None)
        waiting = list(message.tool_calls)
        paired.append((place, message))
    return [*paired, *_stand_ins(waiting, notices)]


def _answered(result: Message, waiting: list[ToolCall]) -> ToolCall | None:
    if result.tool_call_id:
        return next((call for call in waiting if call.id == result.tool_call_id), None)
    return next((call for call in waiting if call.name == result.name), next(iter(waiting), None))


def _stand_ins(calls: Iterable[ToolCall], notices: Notices) -> Iterator[Placed]:
    for call in calls:
        notices.add(f"Put {NO_RESULT} after # tool call(s) that the file leaves unanswered")
        yield None, Message("tool", NO_RESULT, tool_call_id=call.id)
