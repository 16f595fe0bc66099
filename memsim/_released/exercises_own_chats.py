"""Names that `memsim.exercises.own_chats` once defined, and still answers to."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from memsim.analysis.cost import uniform_chat
from memsim.analysis.explanation import Explanation
from memsim.chat.conversation import Conversation
from memsim.exercises import exercise, expect
from memsim.pricing import Price, overview
from memsim.widgets.losses import named
from memsim.widgets.predict import Question

if TYPE_CHECKING:
    import pandas as pd


def share_sent(chats: Sequence[Conversation]) -> Question:
    table = overview(chats, Price(input=1, output=1))
    if len(table) < 2 or not table["sent"].any():
        why = "Open an export with several chats, and you are asked how they share the cost."
        return Question("how many chats are open?", len(table), why)
    longest = table.nlargest(1, "turns").iloc[0]
    turns, sent = (longest[column] / table[column].sum() for column in ("turns", "sent"))
    why = "Each turn carries all the turns before it, so a long chat weighs more than its turns."
    if sent <= turns:
        why = "Length usually tells, but here other chats have bulkier messages or more calls."
    return Question(
        f"of these {len(table):,} chats, the longest has {turns:.0%} of the turns. What is its "
        "share of all that is sent, in per cent?",
        round(100 * sent),
        f"{why}\n\nThe money below is an API's prices, applied to the visible messages. **An "
        "export cannot show what was really billed**, nor which memory the product used.",
        unit="%",
    )


def dearest(costs: "pd.DataFrame") -> Question:
    top = costs.nlargest(1, "dollars").iloc[0]
    why = "A bill depends on how much is sent, and on how little of that is read from the cache."
    if top["upkeep"]:
        why = (
            "Its bill includes **upkeep**: what it reads and writes to keep its notes, priced as "
            "if a model did that. On a short chat, this can cost more than it saves."
        )
    if costs["dollars"].min() == top["dollars"]:
        why = "They all tie, since the whole chat fits. A memory matters once a chat outgrows that."
    choices = [named(memory) for memory in dict.fromkeys(costs["memory"])]
    return Question("which memory has the largest bill?", named(top["memory"]), why, choices)


def who_sends(explanation: Explanation) -> Question:
    senders = [cause.mechanism for cause in explanation.causes if cause.code == "sent"]
    parts = [cause.mechanism for cause in explanation.causes] or ["window", "facts"]
    return Question(
        f"the chat is over, and you ask “{explanation.probe.question}” What sends the answer?",
        senders[0] if len(senders) == 1 else "More than one" if senders else "Nothing",
        "A window has only what was said lately. A stored fact takes a few words and lasts, but "
        "only if the extractor caught it.",
        [*parts, "More than one", "Nothing"],
    )


@exercise
def check_costliest(costliest: Callable[[Sequence[Conversation], Price], Conversation]) -> str:
    chats = [
        replace(uniform_chat(12, 0, 3, 3), title="many short turns"),
        replace(uniform_chat(2, 0, 2000, 3), title="two pasted documents"),
        replace(uniform_chat(1, 0, 3, 2500), title="one long answer"),
        Conversation([], "no turn at all"),
    ]
    for price in Price(input=1, output=1), Price(input=1, output=8):
        got, wanted = costliest(chats, price), overview(chats, price)["title"].iloc[0]
        expect(isinstance(got, Conversation), "Return the conversation itself.")
        expect(
            got.title == wanted,
            f"With output at {price.output:g} for input at 1, you chose {got.title!r}, and "
            f"{wanted!r} costs more. Simulate each chat, and add up its bill's `dollars`.",
        )
    return "Neither the number of turns nor the length tells the cost. The bill does."
