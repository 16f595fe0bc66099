"""Agents' logs: the messages, and which replies were billed. Each reader lists a log's steps."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from memsim.chat.blocks import LEFT_OUT, first
from memsim.chat.conversation import Conversation
from memsim.chat.log import Log, LoggedCall, LoggedCompaction, Usage
from memsim.chat.message import Message
from memsim.readers.fields import as_dict, as_list, as_text, fields_of, title_of
from memsim.readers.notices import Notices
from memsim.readers.openai import messages_in
from memsim.readers.tool_calls import Placed, pair_calls

Line = Mapping[str, Any]
# Codex sends these as the user, though nobody typed them.
CODEX_CONTEXT = re.compile(r"<(environment_context|user_instructions|turn_aborted)>|# AGENTS\.md ")


@dataclass
class Step:
    """A reply, which may be written in pieces; or any other message; or a compaction."""

    messages: list[Message] = field(default_factory=list)
    billed: bool = False
    usage: Usage | None = None
    model: Any = None
    compaction: LoggedCompaction | None = None


def reader_for(line: Line) -> Callable[[list[Line], Notices], Iterator[Conversation]] | None:
    """The reader of the log that this line gives away, if it does."""
    if line.get("type") in ("session_meta", "response_item") and "payload" in line:
        return _codex
    readers = {"user": _claude_code, "assistant": _claude_code, "message": _pi}
    return readers.get(str(line.get("type"))) if "role" in as_dict(line.get("message")) else None


def is_run(record: Line) -> bool:
    """Whether this is a run of tau-bench or SWE-agent."""
    swe = "trajectory" in record or "model_stats" in as_dict(record.get("info"))
    return isinstance(first(record, "history", "messages") if swe else record.get("traj"), list)


def read_run(record: Line, notices: Notices) -> Conversation:
    """Each reply is a call, unless it is part of a demonstration. Only totals are logged."""
    steps = []
    for raw in map(as_dict, first(record, "traj", "history", "messages")):
        billed = raw.get("role") == "assistant" and not raw.get("is_demo")
        steps.append(Step(_said(raw, notices), billed))
    if "traj" in record:
        return _chat("tau-bench", f"task {as_text(record.get('task_id'))}", steps, notices)
    stats = as_dict(as_dict(record.get("info")).get("model_stats"))
    replies, logged = [step for step in steps if step.billed], _count(stats, "api_calls")
    if replies and any(m.content.startswith("Exit due to") for m in replies[-1].messages):
        replies.pop().billed = False  # SWE-agent wrote that itself
    if logged and logged != len(replies):
        notices.add("The log counts other calls than its replies", f"{logged}, not {len(replies)}")
    sent, output = _count(stats, "tokens_sent"), _count(stats, "tokens_received")
    total = Usage(sent, output, dollars=_dollars(first(stats, "instance_cost", "total_cost")))
    return _chat("SWE-agent", "run", steps, notices, total if sent else None)


def _claude_code(lines: list[Line], notices: Notices) -> Iterator[Conversation]:
    def aside(line: Line) -> bool:
        return bool(line.get("isSidechain") or line.get("parent_tool_use_id"))

    has_main = any("message" in line and not aside(line) for line in lines)
    sessions: dict[str, list[Line]] = {}
    session_of: dict[str, str] = {}
    for line in lines:
        key, parent = as_text(line.get("uuid")), as_text(line.get("parentUuid"))
        if has_main and aside(line):
            notices.tally(LEFT_OUT, "lines of sub-agents, whose calls were billed too")
        elif key and key in session_of:
            notices.tally(LEFT_OUT, "repeated lines")
        elif key or line.get("type") in ("user", "assistant", "system"):
            # A resumed session has a new id, and carries on from a line of the old one.
            own = as_text(first(line, "sessionId", "session_id")) or next(reversed(sessions), "")
            session_of[key] = (parent and session_of.get(parent)) or own
            sessions.setdefault(session_of[key], []).append(line)
    for name, session in sessions.items():
        if steps := _claude_steps(_sent(session, "uuid", "parentUuid", notices), notices):
            yield _chat("Claude Code", name[:36], steps, notices)


def _claude_steps(lines: list[Line], notices: Notices) -> list[Step]:
    steps: list[Step] = []
    replies: dict[str, Step] = {}
    for line in lines:
        kind, raw = line.get("type"), as_dict(line.get("message"))
        said = _said(line, notices) if kind in ("user", "assistant") else []
        if line.get("subtype") == "compact_boundary":
            size = _count(as_dict(line.get("compactMetadata")), "preTokens") or None
            steps.append(Step(compaction=LoggedCompaction(0, "", size)))
        elif line.get("isCompactSummary"):
            marked = steps.pop().compaction if steps and steps[-1].compaction else None
            summary = "\n".join(message.content for message in said)
            steps.append(Step(compaction=(marked or LoggedCompaction(0))._replace(summary=summary)))
        elif kind == "user":
            steps.append(Step(_untyped(said) if line.get("isMeta") else said))
        elif line.get("isApiErrorMessage") or raw.get("model") == "<synthetic>":
            notices.tally(LEFT_OUT, "replies that no model wrote")
        elif kind == "assistant":
            key = as_text(raw.get("id")) or f"#{len(steps)}"
            if key not in replies:
                steps.append(replies.setdefault(key, Step(model=raw.get("model"))))
            step = replies[key]
            step.messages += said
            names = "input_tokens output_tokens cache_read_input_tokens cache_creation_input_tokens"
            usage = _usage(raw.get("usage"), names, line.get("costUSD"))
            # Each piece repeats the usage, with the output so far.
            step.usage = max(filter(None, (usage, step.usage)), key=lambda u: u[:2], default=None)
            step.billed = not step.usage or any(step.usage)
    return steps


def _pi(lines: list[Line], notices: Notices) -> Iterator[Conversation]:
    steps = []
    for line in _sent(lines, "id", "parentId", notices):
        kind, raw = line.get("type"), as_dict(line.get("message"))
        if kind == "compaction":
            summary, size = as_text(line.get("summary")), _count(line, "tokensBefore") or None
            steps.append(Step(compaction=LoggedCompaction(0, summary, size)))
        elif kind in ("branch_summary", "custom_message"):
            note = {**line, "role": "system", "content": first(line, "summary", "content")}
            steps.append(Step(_said(note, notices)))
        elif raw.get("role") == "bashExecution":
            ran = f"Ran `{as_text(raw.get('command'))}`\n{as_text(raw.get('output'))}"
            if not raw.get("excludeFromContext"):
                steps.append(Step(_said({**line, "role": "user", "message": ran}, notices)))
        elif kind == "message":
            cost = as_dict(as_dict(raw.get("usage")).get("cost")).get("total")
            usage = _usage(raw.get("usage"), "input output cacheRead cacheWrite", cost)
            billed = any(usage) if usage else raw.get("stopReason") not in ("aborted", "error")
            billed &= raw.get("role") == "assistant"
            steps.append(Step(_said(line, notices), billed, usage, raw.get("model")))
    yield _chat("pi", "session", steps, notices)


def _codex(lines: list[Line], notices: Notices) -> Iterator[Conversation]:
    """A reply is a run of the model's items. Its usage is written after it, or in places before."""
    usages = _codex_usages(lines)
    steps: list[Step] = []
    reply: Step | None = None
    early = model = None  # `early` is a reply of which only the usage has come
    for number, line in enumerate(lines):
        kind, item = line.get("type"), as_dict(line.get("payload"))
        if kind == "turn_context":
            model = item.get("model")
        elif kind == "session_meta" and not steps and (prompt := item.get("base_instructions")):
            steps.append(Step(_said({"role": "system", "content": prompt}, notices)))
        elif kind == "compacted":
            steps.append(Step(compaction=LoggedCompaction(0, as_text(item.get("message")))))
            reply = early = None
        elif number in usages:
            if reply and not reply.usage:
                reply.usage = usages[number]
            else:
                steps.append(early := Step([], True, usages[number], model))
            reply = None
        elif kind == "response_item" and item.get("type") != "ghost_snapshot":
            said = _said(line, notices)
            if said and said[0].role != "assistant":
                steps.append(Step(_untyped(said) if CODEX_CONTEXT.match(said[0].content) else said))
                reply = reply if usages and said[0].role == "tool" else None
                early = early if said[0].role == "tool" else None
                continue
            # Calls that were made together may each be followed by their result.
            together = reply and not reply.usage and said and said[0].tool_calls
            if not reply or not (steps[-1] is reply or together):
                reply, early = early, None
                if not reply:
                    steps.append(reply := Step(billed=True, model=model))
            reply.messages += said
    steps = [step for step in steps if step.messages or step.usage or step.compaction]
    yield _chat("Codex", "session", steps, notices)


def _codex_usages(lines: list[Line]) -> dict[int, Usage]:
    """Each call's usage, by line. Events repeat, and newer logs have two kinds for one call."""
    events: dict[int, Usage] = {}
    records: dict[int, Usage] = {}
    seen = set()
    for number, line in enumerate(lines):
        item = as_dict(line.get("payload"))
        info, is_event = as_dict(item.get("info")) or item, item.get("type") == "token_count"
        if is_event or line.get("type") == "token_usage_record":
            used = as_dict(first(info, "last_token_usage", "usage")) or info
            names = ("input_tokens", "output_tokens", "cached_input_tokens")
            usage = Usage(*(_count(used, name) for name in names))
            mark = is_event, str(first(info, "response_id", "total_token_usage") or number)
            if usage.sent and mark not in seen:
                (events if is_event else records)[number] = usage
            seen.add(mark)
    return max(events, records, key=len)


def _sent(lines: list[Line], key: str, link: str, notices: Notices) -> list[Line]:
    """The lines on the branch of the last message. With no usable link, the file's order holds."""
    places: dict[str, int] = {}
    parents = []
    for place, line in enumerate(lines):
        parents.append(places.get(as_text(line.get(link)), place - 1))
        places[as_text(line.get(key)) or "#"] = place
    place = max((n for n, line in enumerate(lines) if "message" in line), default=-1)
    path = set(range(place, len(lines)))
    while place >= 0:
        path.add(place := parents[place])
    # The pieces of one reply, and the results of calls made together, may hang side by side.
    kept, ids = [], {as_text(as_dict(lines[n].get("message")).get("id")) for n in path if n >= 0}
    for place, line in enumerate(lines):
        raw = as_dict(line.get("message"))
        blocks = [as_dict(block) for block in as_list(raw.get("content"))]
        belongs = {as_text(x) for x in (raw.get("id"), *(b.get("tool_use_id") for b in blocks))}
        if place in path or belongs & ids - {""} or (key not in line and parents[place] in path):
            kept.append(line)
            ids.update(as_text(block.get("id")) for block in blocks)
        elif raw:
            notices.tally(LEFT_OUT, "lines on abandoned branches, whose calls were billed too")
    return kept


def _said(line: Line, notices: Notices) -> list[Message]:
    return messages_in(fields_of(line), as_text(line.get("timestamp"))[:30] or "log", notices)


def _untyped(messages: list[Message]) -> list[Message]:
    """What the agent added was sent, but it starts no turn and tells nothing of the user."""
    return [replace(m, role="system") if m.role == "user" else m for m in messages]


def _count(figures: Line, name: str) -> int:
    text = as_text(figures.get(name)).strip()
    return int(text) if text.isdecimal() and len(text) < 16 else 0


def _dollars(value: Any) -> float | None:
    text = as_text(value).strip()
    return float(text) if re.fullmatch(r"\d{1,9}(\.\d+)?(e-\d+)?", text) else None


def _usage(figures: Any, names: str, cost: Any) -> Usage | None:
    if not as_dict(figures):
        return None
    fresh, output, read, written = (_count(figures, name) for name in names.split())
    return Usage(fresh + read + written, output, read, written, _dollars(cost))


def _chat(
    source: str, name: str, steps: list[Step], notices: Notices, total: Usage | None = None
) -> Conversation:
    placed: list[Placed] = []
    for number, step in enumerate(steps):
        pieces = [message for message in step.messages if message.role == "assistant"]
        text = "\n".join(dict.fromkeys(piece.content for piece in pieces if piece.content))
        calls = tuple(dict.fromkeys(call for piece in pieces for call in piece.tool_calls))
        if step.billed or text or calls:
            reply = pieces[0] if pieces else Message("assistant", "")
            placed.append((number, replace(reply, content=text, tool_calls=calls)))
        if pieces and not step.billed:
            notices.tally("Not counted as calls", "replies that were not billed")
        others = [message for message in step.messages if message.role != "assistant"]
        placed += [(None if step.billed else number, message) for message in others]
    placed = pair_calls(placed, notices, join=False)
    starts = {n: place for place, (n, m) in enumerate(placed) if m.role != "tool"}
    logged, compactions, place = [], [], len(placed)
    for number, step in reversed(list(enumerate(steps))):
        place = starts.get(number, place)
        if step.billed:
            logged.append(LoggedCall(place, step.usage, as_text(step.model) or None))
        elif step.compaction:
            compactions.append(step.compaction._replace(place=place))
    log = Log(source, tuple(logged[::-1]), tuple(compactions[::-1]), total)
    return Conversation([message for _, message in placed], title_of(f"{source} {name}"), log=log)
