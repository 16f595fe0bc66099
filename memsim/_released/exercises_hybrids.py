"""Names that `memsim.exercises.hybrids` once defined, and still answers to."""

from typing import TYPE_CHECKING

from memsim._released.analysis_comparison import frontier
from memsim._released.widgets_hybrids import Tiers
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.widgets.hybrids import MECHANISMS
from memsim.widgets.predict import Question

if TYPE_CHECKING:
    import pandas as pd


PERSONA = Question(
    "The budget is full, and the persona grows. What gives way?",
    "Both",
    "The persona, long-term memory, recent turns and the question share one budget. The persona "
    "and the question are always sent whole, so the other two have less room.",
    ["Recent turns", "Long-term memory", "Both", "The question"],
)


def all_four(chat: Conversation, budget: int) -> Question:
    recall = simulate(chat, "+".join(MECHANISMS), budget).scores()["recall"]
    return Question(
        f"With all four at work in a budget of {budget:,}, how many of this chat's {len(recall)} "
        "probes have their answer in the request at the end?",
        int((recall == 1).sum()),
        "An answer is missing only if every part misses it. Leave one part ticked to see its "
        "pattern: the window holds what is recent, the summary what it chose to carry on, facts "
        "what was extracted, and search what shares a word with the question.",
        unit="probes",
    )


def paid_gain(tiers: Tiers) -> Question:
    budgets = [control.value for control in tiers.controls.values()]
    text = f"The paid tier has {budgets[1] / budgets[0]:.0f} times the budget. What is its recall?"
    choices = ["Under twice the free tier's", "Twice or more"]
    if tiers.problem:
        return Question(text, "It cannot run", tiers.problem, [*choices, "It cannot run"])
    free, paid = (tiers.runs(budget).mean(numeric_only=True) for budget in budgets)
    return Question(
        text,
        choices[int(paid["recall"] >= 2 * free["recall"])],
        f"Recall goes from {free['recall']:.0%} to {paid['recall']:.0%}. For that, the paid tier "
        f"sends {paid['sent'] / free['sent']:.1f} times as much, and its bill is "
        f"{paid['dollars'] / free['dollars']:.1f} times as large. Replies cost the same on both.",
        choices,
    )


def after_update(chat: Conversation, turn: int) -> Question:
    probe, turn = chat.probes[3], min(max(turn, 1), len(chat.turns))
    run = simulate(chat, "window+facts", 800, update=(turn, "window+search"))
    return Question(
        f"At the end she asks “{probe.question}” Is the answer in the request?",
        "Yes" if run.explain(probe).recall == 1 else "No",
        "The old store is dropped, and nothing tells her so. The new search holds only what has "
        "been said since. The window carries on, as it reads the transcript.",
        ["Yes", "No"],
    )


def recalls_most(table: "pd.DataFrame") -> Question:
    """Among the single mechanisms that every laptop can run, at the table's largest budget."""
    runs, budget = frontier(table), table["budget"].max()
    runs = runs[runs["budget"].eq(budget).fillna(False)].sort_values("recall", ascending=False)
    choices = [name for name in runs["memory"] if "+" not in name and name != "semantic"]
    choices = choices or list(table["memory"].unique())
    figures = (f"`{r.memory}` {r.recall:.0%} for {r.cost:,.0f}" for r in runs.itertuples())
    return Question(
        "Hybrids and search by meaning aside, which recalls the most in the largest budget?",
        choices[0],
        f"Recall, and the cost of a turn with upkeep: {', '.join(figures)}.",
        sorted(choices),
    )
