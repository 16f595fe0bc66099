"""Pairing tool calls with their results, since an API refuses either one without the other."""

from dataclasses import replace
from itertools import chain, count

from memsim.chat.message import Message, ToolCall
from memsim.readers.notices import Notices

NO_RESULT = "[no result]"
Placed = tuple[int | None, Message]  # a message and its position in the file, if it has one


def pair_calls(placed: list[Placed], notices: Notices, join: bool = True) -> list[Placed]:
    """Give each call an id and exactly one result, straight after it.

    Some formats write calls that were made together as one message each, and `join` undoes that.
    """
    taken = {call.id for _, message in placed for call in message.tool_calls}
    fresh = (name for n in count(1) if (name := f"call_{n}") not in taken)
    rounds: list[list[Placed]] = []  # each a message and the results of its calls
    made: list[dict[str, ToolCall]] = []  # each round's calls, by id
    waiting: dict[str, list[Placed]] = {}  # the round of each call that has no result yet
    unanswered: dict[str, ToolCall] = {}  # those of the last round

    def add_calls(calls: tuple[ToolCall, ...]) -> None:
        for call in calls:
            key = call.id if call.id and call.id not in made[-1] else next(fresh)
            made[-1][key] = unanswered[key] = replace(call, id=key)
            waiting[key] = rounds[-1]

    for place, message in placed:
        last = rounds[-1][0][1] if rounds else Message("user", "")
        if message.role != "tool":
            calls = message.tool_calls if message.role == "assistant" else ()
            if message.tool_calls or message.tool_call_id:
                message = replace(message, tool_calls=(), tool_call_id=None)
            joins = join and calls and rounds and made[-1] and len(rounds[-1]) == 1
            if message.content or not joins:
                rounds.append([(place, message)])
                made.append({})
                unanswered.clear()
            add_calls(calls)
            continue
        key = message.tool_call_id or ""
        if key not in waiting and (not key or key in taken):  # ids may be missing, or all alike
            named = (one for one, call in unanswered.items() if message.name in (None, call.name))
            key = next(chain(named, unanswered), "")
        if key not in waiting and not unanswered and last.role == "assistant":
            # The reply asked for the tool in its own words, as in gptme.
            notices.add("Added an empty call for # tool result(s) that had none")
            key = next(fresh)
            add_calls((ToolCall(key, message.name or "tool", ""),))
        unanswered.pop(key, None)
        if key in waiting:
            waiting.pop(key).append((place, replace(message, tool_call_id=key, tool_calls=())))
        else:
            notices.add("Skipped # tool result(s) with no call")
    for one, own in zip(rounds, made, strict=True):
        answered = {message.tool_call_id for _, message in one}
        if own:
            one[0] = one[0][0], replace(one[0][1], tool_calls=tuple(own.values()))
        for call in own.values():
            if call.id not in answered:
                notices.add(f"The file has no result for # tool call(s), so {NO_RESULT} stands in")
                one.append((None, Message("tool", NO_RESULT, tool_call_id=call.id)))
    return [pair for one in rounds for pair in one]
