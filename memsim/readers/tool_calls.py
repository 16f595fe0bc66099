"""Pairing tool calls with their results, since an API refuses either one without the other."""

from dataclasses import replace
from itertools import count

from memsim.chat.message import Message, ToolCall
from memsim.readers.notices import Notices

NO_RESULT = "[no result]"
Placed = tuple[int | None, Message]  # a message and its position in the file, if it has one


def pair_calls(placed: list[Placed], notices: Notices, join: bool = True) -> list[Placed]:
    """Give each call an id and exactly one result, straight after it.

    Some formats write calls that were made together as one message each, and `join` undoes that.
    """
    taken = {call.id for _, message in placed for call in message.tool_calls}
    fresh = (made for n in count(1) if (made := f"call_{n}") not in taken)
    rounds: list[list[Placed]] = []  # each a message and the results of its calls
    waiting: dict[str, list[Placed]] = {}  # the round of each call that has no result yet

    def add_calls(calls: tuple[ToolCall, ...]) -> None:
        place, reply = rounds[-1][0]
        made = {call.id: call for call in reply.tool_calls}
        for call in calls:
            key = call.id if call.id and call.id not in made else next(fresh)
            made[key], waiting[key] = replace(call, id=key), rounds[-1]
        rounds[-1][0] = place, replace(reply, tool_calls=tuple(made.values()))

    for place, message in placed:
        last = rounds[-1][0][1] if rounds else Message("user", "")
        if message.role != "tool":
            calls = message.tool_calls if message.role == "assistant" else ()
            if message.tool_calls or message.tool_call_id:
                message = replace(message, tool_calls=(), tool_call_id=None)
            joins = join and calls and last.tool_calls and len(rounds[-1]) == 1
            if message.content or not joins:
                rounds.append([(place, message)])
            if calls:
                add_calls(calls)
            continue
        unanswered = [call for call in last.tool_calls if call.id in waiting]
        unanswered.sort(key=lambda call: call.name != message.name)
        key = message.tool_call_id or ""
        if key not in waiting and (not key or key in taken):  # ids may be missing, or all alike
            key = next((call.id for call in unanswered), "")
        if key not in waiting and not unanswered and last.role == "assistant":
            # The reply asked for the tool in its own words, as in gptme.
            notices.add("Added an empty call for # tool result(s) that had none")
            add_calls((ToolCall(key := next(fresh), message.name or "tool", ""),))
        if key in waiting:
            waiting.pop(key).append((place, replace(message, tool_call_id=key, tool_calls=())))
        else:
            notices.add("Skipped # tool result(s) with no call")
    for one in rounds:
        answered = {message.tool_call_id for _, message in one}
        for call in one[0][1].tool_calls:
            if call.id not in answered:
                notices.add(f"The file has no result for # tool call(s), so {NO_RESULT} stands in")
                one.append((None, Message("tool", NO_RESULT, tool_call_id=call.id)))
    return [pair for one in rounds for pair in one]
