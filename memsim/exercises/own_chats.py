"""The check for the lesson on your own chats."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from memsim.analysis.cost import uniform_chat
from memsim.chat.conversation import Conversation
from memsim.exercises import exercise, expect
from memsim.pricing import Price, overview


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
