"""Recall by memory and budget: python benchmarks/recall.py [path/to/locomo.json]

With a LoCoMo file, it also scores the memories that send messages word for word on that.
"""

import sys
import warnings

import pandas as pd

import memsim

BUDGETS = [500, 1000, 2000, 4000]
VERBATIM = ["window", "search", "semantic", "tuned", "window+search"]
ALL = {
    **{name: name for name in ["window", "summary"]},
    "summary (specifics)": memsim.Summary(memsim.Condenser(memsim.specifics)),
    **{name: name for name in ["facts", "search", "semantic", "tuned"]},
    **{name: name for name in ["window+summary+facts+search", "window+facts+semantic"]},
}


def scores(chats: list[memsim.Conversation], memories: dict[str, object]) -> pd.DataFrame:
    return pd.concat(
        memsim.simulate(chat, memory, budget, tokenizer="o200k_base")
        .scores()
        .assign(memory=name, budget=budget, chat=chat.title)
        for name, memory in memories.items()
        for budget in BUDGETS
        for chat in chats
    )


def show(title: str, table: pd.DataFrame, by: str, value: str = "recall") -> None:
    means = table.pivot_table(value, "memory", by, sort=False)
    print(f"\n{title}\n{means.round(3).to_string()}")


def main() -> None:
    bundled = scores([memsim.example(name) for name in memsim.EXAMPLES], ALL)
    show("Bundled probes: recall by budget", bundled, "budget")
    at_1000 = bundled[bundled["budget"] == 1000]
    show("Bundled probes at 1,000 tokens: recall by kind", at_1000, "kind")
    changed = bundled[bundled["kind"] == "changed"]
    show("Changed facts: outdated answer sent", changed, "budget", "outdated")
    for path in sys.argv[1:]:
        with warnings.catch_warnings(action="ignore"):
            locomo = scores(memsim.load(path), {name: name for name in VERBATIM})
        questions = len(locomo) // len(BUDGETS) // len(VERBATIM)
        show(f"LoCoMo, {questions} questions: evidence recall by budget", locomo, "budget")
        show("LoCoMo at 2,000 tokens, by conversation", locomo[locomo["budget"] == 2000], "chat")


if __name__ == "__main__":
    main()
