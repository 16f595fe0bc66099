"""Agents' logs: telling them apart, and reading those of pi, SWE-agent and tau-bench."""

from collections.abc import Callable, Iterator

from memsim.chat.blocks import first, text_of
from memsim.chat.conversation import Conversation
from memsim.chat.log import COMPACTION, OTHER, UNDONE, LoggedCompaction, Usage
from memsim.readers import claude_code, codex
from memsim.readers.agent_steps import (
    Line,
    Step,
    apart,
    branches,
    chat_of,
    count,
    dollars,
    report_unknown,
    said_in,
    typed_only,
    usage_of,
)
from memsim.readers.fields import as_dict, as_text
from memsim.readers.notices import Notices
from memsim.readers.times import time_of

PI_TYPES = """session message compaction branch_summary custom_message custom label session_info
    model_change thinking_level_change usage"""


def reader_for(line: Line) -> Callable[[list[Line], Notices], Iterator[Conversation]] | None:
    """The reader of the log that this line gives away, if it does."""
    if line.get("type") in ("session_meta", "response_item") and "payload" in line:
        return codex.read
    readers = {"user": claude_code.read, "assistant": claude_code.read, "message": _pi}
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
        steps.append(Step(said_in(raw, notices), billed))
    if "traj" in record:
        return chat_of("tau-bench", f"task {as_text(record.get('task_id'))}", steps, notices)
    stats = as_dict(as_dict(record.get("info")).get("model_stats"))
    replies = [step for step in steps if step.billed]
    logged = count(stats, "api_calls")
    if replies and any(m.content.startswith("Exit due to") for m in replies[-1].messages):
        replies.pop().billed = False  # SWE-agent wrote that itself
    if logged and logged != len(replies):
        notices.add("The log counts other calls than its replies", f"{logged}, not {len(replies)}")
    sent = count(stats, "tokens_sent")
    output = count(stats, "tokens_received")
    total = Usage(sent, output, dollars=dollars(first(stats, "instance_cost", "total_cost")))
    return chat_of("SWE-agent", "run", steps, notices, total=total if sent else None)


def _pi(lines: list[Line], notices: Notices) -> Iterator[Conversation]:
    report_unknown(lines, PI_TYPES.split(), notices)
    sent, undone = branches(lines, "id", "parentId", notices)
    steps = _pi_steps(sent, notices) + apart(UNDONE, _pi_steps(undone, Notices()))
    yield chat_of("pi", "session", steps, notices)


def _pi_steps(lines: list[Line], notices: Notices) -> list[Step]:
    steps = []
    model = None
    for line in lines:
        kind = line.get("type")
        raw = as_dict(line.get("message"))
        call = _pi_call(line, raw or line, model)
        if raw.get("role") == "assistant":
            call.messages = said_in(line, notices)
            model = call.model
            call.billed |= not call.usage and raw.get("stopReason") not in ("aborted", "error")
            steps.append(call)
            continue
        if call.billed:
            steps += apart(COMPACTION if kind == "compaction" else OTHER, [call])
        if kind == "compaction":
            summary = as_text(line.get("summary"))
            size = count(line, "tokensBefore") or None
            steps.append(Step(compaction=LoggedCompaction(0, summary, size)))
        elif (added := _pi_added(line, raw, notices)) is None:
            steps.append(Step(typed_only(said_in(line, notices))))
        elif added:
            note = {"role": "system", "content": added, "timestamp": line.get("timestamp")}
            steps.append(Step(said_in(note, notices)))
    return steps


def _pi_added(line: Line, raw: Line, notices: Notices) -> str | None:
    """The text that pi itself sends for a line. None means that it is an ordinary message."""
    if line.get("type") in ("branch_summary", "custom_message"):
        return text_of(first(line, "summary", "content"), notices.tally)
    if raw.get("role") == "bashExecution":
        ran = f"Ran `{as_text(raw.get('command'))}`\n{as_text(raw.get('output'))}"
        return "" if raw.get("excludeFromContext") else ran
    if raw.get("role") == "system":
        parts = raw.get("content"), *as_dict(raw.get("sections")).values()
        return "\n\n".join(text_of(part, notices.tally) for part in parts if part)
    return None if line.get("type") == "message" else ""


def _pi_call(line: Line, raw: Line, model: str | None) -> Step:
    """Any line can have usage. One that names no model used that of the reply before it."""
    figures = as_dict(raw.get("usage"))
    cost = as_dict(figures.get("cost"))
    usage = usage_of(figures, "input output cacheRead cacheWrite", cost.get("total"))
    parts = [dollars(cost.get(name)) for name in ("input", "cacheRead", "cacheWrite", "output")]
    details = {
        "key": line.get("timestamp") and f"{line.get('id')} {line['timestamp']} {usage}",
        "time": time_of(line.get("timestamp")),
        "hour": count(figures, "cacheWrite1h"),
        "costs": tuple(part or 0 for part in parts) if any(parts) else (),
    }
    return Step([], any(usage or ()), usage, raw.get("model") or model, details=details)
