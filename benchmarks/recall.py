"""Recall by memory and budget: python benchmarks/recall.py [path/to/locomo.json]

The recorded memories are scored only at the budgets that they fit on all three examples.
With a LoCoMo file, it also scores the memories that send messages word for word on that.
"""

import sys
import warnings

import pandas as pd

import memsim
from memsim.analysis.comparison import cost_a_turn

BUDGETS = [500, 1000, 2000, 4000]
SHARED = 1200  # a budget in which every memory runs, the recorded ones included
RECORDED = {"model_summary": SHARED, "model_facts": 500, "window+model_facts+search": 1000}
VERBATIM = ["window", "search", "semantic", "tuned", "window+search"]
ALL = [
    *["window", "summary", "facts", "search", "semantic", "tuned"],
    *["window+summary+facts+search", "window+facts+semantic"],
    *RECORDED,
]


def scores(
    chats: list[memsim.Conversation], memories: list[str], budgets: list[int]
) -> pd.DataFrame:
    return pd.concat(
        memsim.simulate(chat, name, budget, tokenizer="o200k_base")
        .scores()
        .assign(memory=name, budget=budget, chat=chat.title)
        for name in memories
        for budget in budgets
        if budget >= RECORDED.get(name, 0)
        for chat in chats
    )


def show(title: str, table: pd.DataFrame, by: str, value: str = "recall") -> None:
    means = table.pivot_table(value, "memory", by, sort=False)
    print(f"\n{title}\n{means.round(3).to_string()}")


def main() -> None:
    chats = [memsim.example(name) for name in memsim.EXAMPLES]
    bundled = scores(chats, ALL, sorted([*BUDGETS, SHARED]))
    show("Bundled probes: recall by budget", bundled, "budget")
    shared = bundled[bundled["budget"] == SHARED]
    show(f"Bundled probes at {SHARED:,} tokens: recall by kind", shared, "kind")
    table = memsim.compare(chats, ALL, SHARED, tokenizer="o200k_base")
    runs = table.assign(cost=cost_a_turn(table)).groupby("memory", sort=False)
    costs = runs[["cost", "recall", "overflow"]].mean()
    print(
        f"\nMeans of the three chats. Cost is a turn's, with upkeep\n{costs.round(3).to_string()}"
    )
    changed = bundled[bundled["kind"] == "changed"]
    show("Changed facts: outdated answer sent", changed, "budget", "outdated")
    for path in sys.argv[1:]:
        with warnings.catch_warnings(action="ignore"):
            locomo = scores(memsim.load(path), VERBATIM, BUDGETS)
        questions = len(locomo) // len(BUDGETS) // len(VERBATIM)
        show(f"LoCoMo, {questions} questions: evidence recall by budget", locomo, "budget")
        show("LoCoMo at 2,000 tokens, by conversation", locomo[locomo["budget"] == 2000], "chat")


if __name__ == "__main__":
    main()
