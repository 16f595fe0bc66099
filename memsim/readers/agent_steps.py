"""What the readers of agents' logs share: each lists a log's steps, and those make a chat."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from memsim.chat.blocks import LEFT_OUT, first, kind_of
from memsim.chat.conversation import Conversation
from memsim.chat.log import CHAT, Billed, Log, LoggedCall, LoggedCompaction, Usage
from memsim.chat.message import Message
from memsim.readers.fields import as_dict, as_list, as_text, fields_of, title_of
from memsim.readers.notices import Notices, quoted
from memsim.readers.openai import messages_in
from memsim.readers.tool_calls import Placed, pair_calls

Line = Mapping[str, Any]
NOT_CALLS = "Not counted as calls"
# Agents send these as the user, though nobody typed them to the model.
NOT_TYPED = re.compile(
    r"\s*(?:<(?:environment_context|user_instructions|turn_aborted|user_shell_command|skill"
    r"|subagent_notification|task-notification|teammate-message|local-command-\w+|bash-\w+)[ >]"
    r"|\[Request interrupted|# AGENTS\.md instructions|Warning: apply_patch was requested"
    r"|(?:<system-reminder>(?>.*?</system-reminder>)\s*)+$)",
    re.DOTALL,
)


@dataclass
class Step:
    """A reply, which may be written in pieces; or any other message; or a compaction."""

    messages: list[Message] = field(default_factory=list)
    billed: bool = False
    usage: Usage | None = None
    model: Any = None
    compaction: LoggedCompaction | None = None
    kind: str = CHAT
    details: dict[str, Any] = field(default_factory=dict)  # further fields of its `Billed`


def said_in(line: Line, notices: Notices) -> list[Message]:
    return messages_in(fields_of(line), as_text(line.get("timestamp"))[:30] or "log", notices)


def typed_only(messages: list[Message], added: bool = False) -> list[Message]:
    """What the agent added was sent, but it starts no turn and tells nothing of the user."""
    return [
        replace(m, role="system")
        if m.role == "user" and (added or NOT_TYPED.match(m.content))
        else m
        for m in messages
    ]


def apart(kind: str, steps: list[Step]) -> list[Step]:
    """Steps that are no part of the chat, and count only in its bill."""
    for step in steps:
        step.kind = kind
    return steps


def report_unknown(lines: list[Line], known: list[str], notices: Notices) -> None:
    for line in lines:
        if line.get("type") not in known:
            notices.tally("Left out lines of an unknown type", quoted(line.get("type")))


def count(figures: Line, name: str) -> int:
    text = as_text(figures.get(name)).strip()
    return int(text) if text.isdecimal() and len(text) < 16 else 0


def dollars(value: Any) -> float | None:
    text = as_text(value).strip()
    return float(text) if re.fullmatch(r"\d{1,9}(\.\d+)?(e-\d+)?", text) else None


def usage_of(figures: Line, names: str, cost: Any) -> Usage | None:
    """`names` are the log's for the uncached input, the output, the reads and the writes."""
    if not figures:
        return None
    fresh, output, read, written = (count(figures, name) for name in names.split())
    return Usage(fresh + read + written, output, read, written, dollars(cost))


def branches(lines: list[Line], key: str, link: str, notices: Notices) -> list[list[Line]]:
    """The lines on the branch of the last reply, and the others. With no link, order holds."""
    places: dict[str, int] = {}
    parents = []
    raws = [as_dict(line.get("message")) for line in lines]
    is_linked = any(line.get(link) for line in lines)
    since_reply: set[int] = set()  # the last reply, and all that hangs from it
    for place, (line, raw) in enumerate(zip(lines, raws, strict=True)):
        parent = as_text(first(line, link, "logicalParentUuid"))
        is_root = is_linked and not parent and link in line and _can_open(line, raw)
        parents.append(-1 if is_root else places.get(parent, place - 1))
        places[as_text(line.get(key)) or "#"] = place
        if raw.get("role") == "assistant" and raw.get("model") != "<synthetic>":
            since_reply = {place}
        elif parents[place] in since_reply:
            since_reply.add(place)
    place = max((n for n in since_reply if raws[n]), default=len(lines) - 1)
    path = {place, *(n for n in range(place, len(lines)) if not raws[n])}
    while place >= 0:
        place = parents[place]
        path.add(place)
    # The pieces of one reply, and the results of calls made together, may hang side by side.
    kept = []
    others = []
    ids = {as_text(raws[n].get("id")) for n in path if n >= 0}
    for place, (line, raw) in enumerate(zip(lines, raws, strict=True)):
        blocks = [as_dict(block) for block in as_list(raw.get("content"))]
        belongs = {as_text(x) for x in (raw.get("id"), *(b.get("tool_use_id") for b in blocks))}
        if place in path or belongs & ids - {""} or (key not in line and parents[place] in path):
            kept.append(line)
            ids.update(as_text(block.get("id")) for block in blocks)
        else:
            others.append(line)
            if raw:
                notices.tally(LEFT_OUT, "lines on abandoned branches")
    return [kept, others]


def _can_open(line: Line, raw: Line) -> bool:
    """Whether a line with no parent starts the chat again, as an edit of its first message does."""
    is_compaction = line.get("subtype") == "compact_boundary" or line.get("isCompactSummary")
    is_result = "result" in map(kind_of, as_list(raw.get("content")))
    return not (is_compaction or is_result or raw.get("role") == "assistant")


def chat_of(
    source: str, name: str, steps: list[Step], notices: Notices, **more: Any
) -> Conversation:
    """`more` are further fields of its log."""
    placed: list[Placed] = []
    for number, step in enumerate(steps):
        if step.kind != CHAT:
            continue
        pieces = [message for message in step.messages if message.role == "assistant"]
        text = "\n".join(dict.fromkeys(piece.content for piece in pieces if piece.content))
        calls = tuple(dict.fromkeys(call for piece in pieces for call in piece.tool_calls))
        if step.billed or text or calls:
            reply = pieces[0] if pieces else Message("assistant", "")
            placed.append((number, replace(reply, content=text, tool_calls=calls)))
        if pieces and not step.billed:
            notices.tally(NOT_CALLS, step.details.get("why", "replies that were not billed"))
        others = [message for message in step.messages if message.role != "assistant"]
        placed += [(None if step.billed else number, message) for message in others]
    placed = pair_calls(placed, notices, join=False)
    starts = {n: place for place, (n, m) in enumerate(placed) if m.role != "tool"}
    logged = []
    compactions = []
    billed = []
    place = len(placed)
    for number, step in reversed(list(enumerate(steps))):
        place = starts.get(number, place)
        model = as_text(step.model) or None
        if step.billed and step.usage:
            billed.append(Billed(step.usage, model, place, step.kind, **step.details))
        if step.billed and step.kind == CHAT:
            logged.append(LoggedCall(place, step.usage, model))
        elif step.compaction and step.kind == CHAT:
            compactions.append(step.compaction._replace(place=place))
    more["billed"] = tuple(billed[::-1])
    log = Log(source, tuple(logged[::-1]), tuple(compactions[::-1]), **more)
    return Conversation([message for _, message in placed], title_of(f"{source} {name}"), log=log)
