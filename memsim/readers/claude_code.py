"""Claude Code's logs. One file can hold several sessions, and the lines of their sub-agents."""

from collections import Counter
from collections.abc import Iterator

from memsim.chat.blocks import LEFT_OUT, first
from memsim.chat.conversation import Conversation
from memsim.chat.log import SUB_AGENT, UNDONE, LoggedCompaction, Usage
from memsim.readers.agent_steps import (
    Line,
    Step,
    apart,
    branches,
    chat_of,
    count,
    report_unknown,
    said_in,
    typed_only,
    usage_of,
)
from memsim.readers.fields import as_dict, as_text
from memsim.readers.notices import Notices
from memsim.readers.times import time_of

TYPES = """user assistant system attachment summary progress queue-operation file-history-snapshot
    last-prompt custom-title ai-title agent-name permission-mode mode pr-link tag"""
USAGE = "input_tokens output_tokens cache_read_input_tokens cache_creation_input_tokens"
LONG_TOKEN = 6  # characters; no ordinary text averages more


def read(lines: list[Line], notices: Notices) -> Iterator[Conversation]:
    report_unknown(lines, TYPES.split(), notices)
    copies = Counter(as_text(line.get("uuid")) for line in lines if line.get("uuid"))
    # If a run's lines are here twice, then its own log was joined to the one that resumed it.
    joined = {_run_of(line) for line in lines if copies[as_text(line.get("uuid"))] > 1}
    for name, session in _sessions(lines, notices).items():
        aside = [line for line in session if _is_aside(line)]
        own = [line for line in session if not _is_aside(line)]
        ids = tuple({as_text(line.get("sessionId")) for line in session})
        parent = ""
        if not any("message" in line for line in own):  # a sub-agent's own file
            own = aside
            aside = []
            ids = ()
            parent = name
        sent, undone = branches(own, "uuid", "parentUuid", notices)
        if steps := _steps(sent, notices):
            steps += apart(UNDONE, _steps(undone, Notices()))
            steps += apart(SUB_AGENT, _steps(aside, Notices()))
            latest = next(filter(None, map(_run_of, reversed(own))), name)
            for step in steps:
                if step.details.get("earlier_run") in (latest, *joined):
                    del step.details["earlier_run"]
            yield chat_of("Claude Code", latest[:36], steps, notices, ids=ids, parent=parent)


def _run_of(line: Line) -> str:
    return as_text(first(line, "sessionId", "session_id"))


def _is_aside(line: Line) -> bool:
    return bool(line.get("isSidechain") or line.get("parent_tool_use_id"))


def _sessions(lines: list[Line], notices: Notices) -> dict[str, list[Line]]:
    sessions: dict[str, list[Line]] = {}
    session_of: dict[str, str] = {}
    for line in lines:
        key = as_text(line.get("uuid"))
        parent = first(line, "parentUuid", "logicalParentUuid")
        if key and key in session_of:
            notices.tally(LEFT_OUT, "repeated lines")
        elif key or line.get("type") in ("user", "assistant", "system", "attachment"):
            # A resumed session has a new id, and carries on from a line of the old one.
            own = _run_of(line) or next(reversed(sessions), "")
            session_of[key] = (parent and session_of.get(as_text(parent))) or own
            sessions.setdefault(session_of[key], []).append(line)
    return sessions


def _steps(lines: list[Line], notices: Notices) -> list[Step]:
    steps: list[Step] = []
    replies: dict[str, Step] = {}
    pieces: dict[str, list[Line]] = {}
    command = None  # a slash command, and what was typed: it is a turn only if the model answers
    for line in lines:
        kind = line.get("type")
        raw = as_dict(line.get("message"))
        if (queued := as_dict(line.get("attachment"))).get("type") == "queued_command":
            prompt = {"role": "user", "content": queued.get("prompt")}
            kind = "user"
            line = {**line, **queued, "type": "user", "message": prompt}
        said = said_in(line, notices) if kind in ("user", "assistant") else []
        if line.get("subtype") == "compact_boundary":
            size = count(as_dict(line.get("compactMetadata")), "preTokens") or None
            steps.append(Step(compaction=LoggedCompaction(0, "", size)))
        elif line.get("isCompactSummary"):
            marked = steps.pop().compaction if steps and steps[-1].compaction else None
            summary = "\n".join(message.content for message in said)
            steps.append(Step(compaction=(marked or LoggedCompaction(0))._replace(summary=summary)))
        elif kind == "user":
            origin = as_dict(line.get("origin")).get("kind", "human")
            added = bool(line.get("isMeta")) or origin != "human"
            slash = any(m.content.lstrip().startswith("<command-") for m in said)
            steps.append(Step(typed_only(said, added or slash)))
            if not added:
                command = (steps[-1], said) if slash else None
        elif line.get("isApiErrorMessage") or raw.get("model") == "<synthetic>":
            notices.tally(LEFT_OUT, "replies that no model wrote")
        elif kind == "assistant":
            if command:
                command[0].messages = command[1]
                command = None
            key = as_text(raw.get("id")) or f"#{len(steps)}"
            if key not in replies:
                replies[key] = Step()
                steps.append(replies[key])
            replies[key].messages += said
            pieces.setdefault(key, []).append({**line, "message": raw})
    for key, reply in replies.items():
        _note_usage(reply, pieces[key])
    return steps


def _usage(line: Line) -> Usage | None:
    return usage_of(as_dict(line["message"].get("usage")), USAGE, line.get("costUSD"))


def _note_usage(step: Step, pieces: list[Line]) -> None:
    """Each piece of a reply repeats the usage, with the output so far."""
    line = max(reversed(pieces), key=lambda piece: (_usage(piece) or ())[:2])
    raw = line["message"]
    usage = _usage(line)
    figures = as_dict(raw.get("usage"))
    step.model = as_text(raw.get("model"))
    if figures.get("speed") == "fast":
        step.model += "-fast"
    step.usage = usage
    step.billed = not usage or any(usage)
    if usage:
        written = "".join(dict.fromkeys(message.shown for message in step.messages))
        step.details = {
            "key": raw.get("id") and f"{raw['id']} {usage.sent} {hash(written)}",
            "time": time_of(line.get("timestamp")),
            "earlier_run": _run_of(line),  # unless it turns out to be the latest
            "hour": count(as_dict(figures.get("cache_creation")), "ephemeral_1h_input_tokens"),
            "placeholder": not raw.get("stop_reason") and usage.output * LONG_TOKEN < len(written),
        }
