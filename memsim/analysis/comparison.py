"""Run memories by budgets by conversations, on equal terms."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.examples import example
from memsim.chat.tokens import Tokenizer
from memsim.memory.full import Full
from memsim.memory.hybrid import as_memory
from memsim.memory.labels import label_of
from memsim.support.errors import MemsimError, as_list
from memsim.support.progress import progress

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_MEMORIES = ("full", "window", "summary", "facts", "search")
DEFAULT_BUDGETS = (500, 1000, 2000)
NO_RECALL = (
    "A chat with no test questions has no recall, since nothing says what should be remembered. "
    "To add some, end its transcript with a line 'Questions:' and then lines such as 'Where do I "
    "live? York'. In Python, give such lines to chat.with_probes([...])."
)


def tabulate(
    chats: Conversation | str | Iterable[Conversation | str],
    memories: Any,
    budgets: int | Iterable[int | None] | None,
    reserve: int = 0,
    tokenizer: str | Tokenizer | None = None,
    more: Callable[[Run], Mapping[str, Any]] = lambda run: {},
    rounds: bool = True,
    extra: int = 0,
) -> "pd.DataFrame":
    """The table behind `memsim.compare`. `more` gives further columns for a run."""
    import pandas as pd

    conversations = [example(c) if isinstance(c, str) else c for c in as_list(chats)]
    given = [
        as_memory(m)
        for m in as_list(memories.values() if isinstance(memories, Mapping) else memories)
    ]
    labels = distinct(memories if isinstance(memories, Mapping) else map(label_of, given))
    titles = distinct(getattr(chat, "title", "") for chat in conversations)
    limits = list(dict.fromkeys(as_list(budgets)))
    jobs = [
        (title, chat, label, memory, budget)
        for title, chat in zip(titles, conversations, strict=True)
        for label, memory in zip(labels, given, strict=True)
        for budget in ([None] if resends_everything(memory) else limits)
    ]
    if not jobs:
        raise MemsimError("compare needs at least one conversation, one memory and one budget.")
    rows = []
    for title, chat, label, memory, budget in progress(jobs, "Comparing", unit=" runs"):
        run = simulate(chat, memory, budget, reserve, tokenizer, extra=extra, rounds=rounds)
        row = {"conversation": title, "memory": label, "budget": budget}
        written_by = "rules" if run.by_rules else ""
        rows.append({**row, "written_by": written_by, **_measure(run), **more(run)})
    table = pd.DataFrame(rows).astype({"budget": "Int64"})
    table.attrs["unit"] = rows[0]["unit"]
    return table


def resends_everything(memory: Any) -> bool:
    """Whether a memory is `full`, or has it as a part."""
    return any(isinstance(part, Full) for part in as_memory(memory).members)


def refusing_none(runs: Sequence[Callable[[int], Run]], budget: int) -> int:
    """The budget, raised by about a tenth at a time until none of the runs has a call refused."""
    given = budget
    for run in runs:
        while any(packed.overflow for _, packed in run(budget).call_record):
            budget = int(float(f"{budget * 1.1 + 10:.2g}"))
    return budget if budget == given else refusing_none(runs, budget)


def cost_a_turn(table: "pd.DataFrame") -> "pd.Series[float]":
    """For each row of a comparison, what a turn sends plus any upkeep that is known."""
    return table["sent"] + table["upkeep"].fillna(0) / table["turns"].clip(lower=1)


def _measure(run: Run) -> dict[str, Any]:
    turns = run.turns
    scores = run.scores()
    sizes = [packed.size for packed in run.billed_requests]
    return {
        "recall": scores["recall"].mean(),
        "outdated": scores["outdated"].mean(),
        "sent": sum(sizes) / (turns["calls"] > 0).sum() if sizes else float("nan"),
        "total": sum(sizes),
        "upkeep": (turns["upkeep_read"] + turns["upkeep_written"]).sum(skipna=False),
        "overflow": run.calls["overflow"].sum(),
        "turns": len(turns),
        "probes": len(scores),
        "unit": run.unit,
        "calls": len(run.calls),
        "values": len(run.reused),
        "values_kept": run.reused["kept"].mean(),
    }


def distinct(names: Iterable[Any]) -> list[str]:
    """Number any name that repeats, so that two windows are never averaged as one."""
    labels: dict[str, None] = {}
    for name in map(str, names):
        label = name
        number = 1
        while label in labels:
            number += 1
            label = f"{name} ({number})"
        labels[label] = None
    return list(labels)
