"""A run's record as tables: by call, by turn, and by part. docs/reference.md has the columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from memsim.chat.conversation import Conversation
from memsim.core.call import Call, Packed
from memsim.core.passage import Rewritten, heading_size, is_note
from memsim.core.request import TOOL_OUTPUT, Limits
from memsim.core.settings import Settings
from memsim.core.sizes import running_sizes
from memsim.memory.agents.cleared import Cleared, cleared_sizes

if TYPE_CHECKING:
    import pandas as pd

CallRecord = Sequence[tuple[Call, Packed]]


def calls(chat: Conversation, limits: Limits, record: CallRecord) -> "pd.DataFrame":
    logged = {c.place: c.usage.sent for c in chat.log.calls if c.usage} if chat.log else {}
    columns = {
        "turn": np.array([call.turn for call, _ in record], int),
        "call": 0,
        "sent": np.array([0 if packed.overflow else packed.size for _, packed in record], int),
        "overflow": np.array([packed.overflow for _, packed in record], bool),
        "logged": [logged.get(call.stop) for call, _ in record],
    }
    table = _table(columns, len(record), None, limits).astype({"logged": "Int64"})
    table["call"] = table.groupby("turn").cumcount() + 1
    return table


def turns(
    chat: Conversation,
    limits: Limits,
    record: Iterable[tuple[Call, Packed]],
    upkeep: Sequence[tuple[int, int]],
) -> "pd.DataFrame":
    length = len(chat.turns)
    first = limits.pinned(chat)
    sent = [0] * length
    made = [0] * length
    left_out = [0] * length
    overflow = np.zeros(length, bool)
    for call, (passages, size, refused, _) in record:
        n = call.turn - 1
        made[n] += 1
        left_out[n] = call.stop - 1 - first  # as of the turn's last call
        if refused:
            overflow[n] = True
            continue
        sent[n] += size
        for passage in passages:
            if passage.text is None or isinstance(passage, Rewritten):
                left_out[n] -= passage.stop - passage.start
    totals = np.array(running_sizes(chat, limits.tokenizer))
    starts = np.array([turn.start for turn in chat.turns], int)
    stops = np.array([turn.stop for turn in chat.turns], int)
    question = totals[starts + 1] - totals[starts]
    spent = np.diff(np.array([(0, 0), *upkeep], int), axis=0)
    columns = {
        "sent": np.array(sent, int),
        "total": np.cumsum(sent, dtype=int),
        "overflow": overflow,
        "question": question,
        "naive": question.cumsum(),
        "reply": totals[stops] - totals[starts + 1],
        "left_out": np.array(left_out, int),
        "upkeep_read": spent[:, 0],
        "upkeep_written": spent[:, 1],
        "calls": np.array(made, int),
    }
    return _table(columns, length, "turn", limits)


def parts(
    chat: Conversation, limits: Limits, record: CallRecord, settings: Settings
) -> "pd.DataFrame":
    def tool_totals(totals: Sequence[int]) -> list[int]:
        sizes = (
            (totals[n + 1] - totals[n] if m.role == "tool" else 0)
            for n, m in enumerate(chat.messages)
        )
        return list(accumulate(sizes, initial=0))

    whole = tool_totals(settings.totals)
    cleared = tool_totals(cleared_sizes(chat, limits.tokenizer))
    fixed = {"system": settings.size(0, limits.pinned(chat))}
    if limits.extra:
        fixed["extra"] = limits.extra
    rows: list[Counter[str]] = [Counter() for _ in chat.turns]
    for call, packed in record:
        row = Counter(fixed)
        blocks = set()
        for p in packed.passages:
            size = settings.size_of(p)
            output = 0
            if p.text is None:
                tools = cleared if isinstance(p, Cleared) else whole
                output = tools[p.stop] - tools[p.start]
            elif isinstance(p, Rewritten) and p.message.role == "tool":
                output = size
            elif is_note(p) and (p.mechanism, p.heading) not in blocks:
                blocks.add((p.mechanism, p.heading))
                size += heading_size(limits.tokenizer, p.heading)
            row[p.mechanism] += size - output
            if output:
                row[TOOL_OUTPUT] += output
        row["question"] = packed.size - row.total()
        rows[call.turn - 1].update({} if packed.overflow else row)
    names = [name for name in dict.fromkeys(n for row in rows for n in row) if name != "question"]
    columns = {name: [row[name] for row in rows] for name in [*names, "question"]}
    return _table(columns, len(rows), "turn", limits)


def _table(columns: dict[str, Any], rows: int, index: str | None, limits: Limits) -> "pd.DataFrame":
    import pandas as pd

    table = pd.DataFrame(columns, index=pd.RangeIndex(1, rows + 1, name=index))
    table.attrs["unit"] = limits.tokenizer.unit
    return table
