"""Small conversations for tests."""

import random

from hypothesis import strategies as st

import memsim
from memsim.chat.message import Message, ToolCall


def said(*texts, system=None, reply="Noted."):
    """A chat in which the user says each text in turn."""
    messages = [Message("system", system)] if system else []
    for text in texts:
        messages += [Message("user", text), Message("assistant", reply)]
    return memsim.Conversation(messages)


def boxes(turns):
    return said(*(f"Box {n} holds {7 * n} pens." for n in range(1, turns + 1)), system="Be brief.")


def contents(request):
    return "\n".join(message["content"] for message in request.messages)


def words(chat, memory, budget=None, **options):
    return memsim.simulate(chat, memory, budget, tokenizer="words", **options)


def sent(run):
    return [run.request(row.turn, call=row.call).messages for row in run.calls.itertuples()]


PIECES = [
    "I live in Graz.",
    "My cat is called Pip.",
    "tea",
    "/usr/bin",
    "\n",
    "  ",
    "naïve 東京",
    "42",
]
PIECES += ["I do not", "never,", "She", "no", "-5", "they said:", "not sure but"]
PIECES += ["Remember that /etc holds 3 files.", "<|endoftext|>", "I like olives!", "rain today?"]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join)


@st.composite
def chats(draw, tools=True, greeting=True):
    """Hypothesis draws the shape, and one seed gives all the texts, which is far quicker."""
    rng = random.Random(draw(st.integers(0, 2**32)))

    def text():
        return " ".join(rng.choices(PIECES, k=rng.choice([0, 1, 2, 3, 5, 8, 12])))

    messages = [Message("system", text()) for _ in range(draw(st.integers(0, 1)))]
    if greeting and draw(st.booleans()):
        messages.append(Message("assistant", text()))
    for turn in range(draw(st.integers(1, 14))):
        messages.append(Message("user", text(), rng.choice([None, "Ann"])))
        for k in range(draw(st.sampled_from([0, 0, 1, 3])) if tools else 0):
            calls = tuple(
                ToolCall(f"c{turn}.{k}.{n}", "look", "{}") for n in range(rng.randint(1, 2))
            )
            messages.append(Message("assistant", text(), tool_calls=calls))
            messages += [Message("tool", text(), tool_call_id=call.id) for call in calls]
        messages += [Message("assistant", text()) for _ in range(rng.choice([0, 1, 1, 2]))]
    return memsim.Conversation(messages)


def agent(*rounds):
    """A turn for each number, with so many tool rounds. Result n has 20 words, and opens "Rn"."""
    messages, n = [Message("system", "Be careful.")], 0
    for turn, many in enumerate(rounds, 1):
        messages.append(Message("user", f"Do task {turn}"))
        for _ in range(many):
            n += 1
            messages.append(Message("assistant", "", tool_calls=(ToolCall(f"c{n}", "look", "{}"),)))
            messages.append(Message("tool", f"R{n}" + " line" * 19, tool_call_id=f"c{n}"))
        messages.append(Message("assistant", "Done."))
    return memsim.Conversation(messages)
