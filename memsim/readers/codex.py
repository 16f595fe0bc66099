"""Codex's logs. A reply is a run of the model's items, with its usage after it or before."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from memsim.chat.blocks import first
from memsim.chat.conversation import Conversation
from memsim.chat.log import COMPACTION, UNDONE, LoggedCompaction, Usage
from memsim.readers.agent_steps import (
    Line,
    Step,
    apart,
    chat_of,
    count,
    report_unknown,
    said_in,
    typed_only,
)
from memsim.readers.fields import as_dict, as_text
from memsim.readers.notices import Notices
from memsim.readers.times import time_of

TYPES = "session_meta turn_context response_item event_msg compacted token_usage_record"
USAGE = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
AT_ONCE = 1  # seconds; lines are copied faster than this, and no model answers so fast


def read(lines: list[Line], notices: Notices) -> Iterator[Conversation]:
    report_unknown(lines, TYPES.split(), notices)
    meta = next((as_dict(x.get("payload")) for x in lines if x["type"] == "session_meta"), {})
    steps = _steps(lines, _copied(lines) if meta.get("forked_from_id") else 0, notices)
    steps = [step for step in steps if step.messages or step.usage or step.compaction]
    for one, other in pairwise(steps):
        for call, beside in (one, other), (other, one):
            if beside.compaction and call.usage and not call.messages:
                call.kind = COMPACTION
    started = as_dict(as_dict(meta.get("source")).get("subagent"))
    parent = as_text((as_dict(started.get("thread_spawn")) or meta).get("parent_thread_id"))
    ids = (as_text(meta.get("id")),)
    yield chat_of("Codex", "session", steps, notices, ids=ids, parent=parent)


def _copied(lines: list[Line]) -> int:
    """How many lines of a fork are its parent's, which are all stamped with the fork's time."""
    times = [time_of(line.get("timestamp")) for line in lines]
    pauses = (not a or not b or abs(b - a) >= AT_ONCE for a, b in pairwise(times))
    return next((number for number, pause in enumerate(pauses, 1) if pause), len(lines))


def _steps(lines: list[Line], copied: int, notices: Notices) -> list[Step]:
    usages = _usages(lines)
    steps: list[Step] = []
    reply: Step | None = None
    early: Step | None = None  # a reply of which only the usage has come
    model = None
    for number, line in enumerate(lines):
        kind = line.get("type")
        item = as_dict(line.get("payload"))
        if kind == "turn_context":
            model = item.get("model")
        elif kind == "session_meta" and not steps and (prompt := item.get("base_instructions")):
            steps.append(Step(said_in({"role": "system", "content": prompt}, notices)))
        elif kind == "compacted":
            steps.append(Step(compaction=LoggedCompaction(0, as_text(item.get("message")))))
            reply = early = None
        elif item.get("type") == "thread_rolled_back":
            _undo(steps, count(item, "num_turns"))
            reply = early = None
        elif number in usages:
            if not reply or reply.usage:
                reply = early = Step(billed=True, model=model)
                steps.append(reply)
            reply.usage = usages[number]
            time = time_of(line.get("timestamp"))
            reply.details = {"key": time and f"{number} {time} {reply.usage}", "time": time}
            reply = None
        elif kind == "response_item" and item.get("type") != "ghost_snapshot":
            said = said_in(line, notices)
            if said and said[0].role != "assistant":
                steps.append(Step(typed_only(said)))
                reply = reply if usages and said[0].role == "tool" else None
                early = early if said[0].role == "tool" else None
            else:
                # Calls that were made together may each be followed by their result.
                together = reply and not reply.usage and said and said[0].tool_calls
                if not reply or not (steps[-1] is reply or together):
                    reply = early
                    early = None
                    if not reply:
                        reply = Step(billed=True, model=model)
                        steps.append(reply)
                reply.messages += said
        if number == copied - 1:
            reply = early = None
            for step in steps:
                step.billed = False
                step.details = {"why": "a fork's copies of its parent's calls"}
    return steps


def _undo(steps: list[Step], turns: int) -> None:
    """The last turns were billed, and are not sent again."""
    typed = (n for n, step in enumerate(steps) if any(m.role == "user" for m in step.messages))
    starts = [n for n in typed if steps[n].kind != UNDONE]
    if turns and starts:
        apart(UNDONE, steps[starts[-turns:][0] :])


def _usages(lines: list[Line]) -> dict[int, Usage]:
    """Each call's usage, by line. A call has an event, or a record, or both, and events repeat."""
    usages: dict[int, Usage] = {}
    unpaired: Counter[object] = Counter()
    seen = set()
    for number, line in enumerate(lines):
        item = as_dict(line.get("payload"))
        info = as_dict(item.get("info")) or item
        is_event = item.get("type") == "token_count"
        if is_event or line.get("type") == "token_usage_record":
            used = as_dict(first(info, "last_token_usage", "usage")) or info
            usage = Usage(*(count(used, name) for name in USAGE))
            mark = is_event, str(first(info, "response_id", "total_token_usage") or number)
            if not usage.sent or mark in seen:
                continue
            seen.add(mark)
            if unpaired[not is_event, usage[:3]]:
                unpaired[not is_event, usage[:3]] -= 1
            else:
                unpaired[is_event, usage[:3]] += 1
                usages[number] = usage
    return usages
