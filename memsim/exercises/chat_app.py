"""The checks for the steps of "Build a chat app". Each uses its own stand-in, never a server."""

import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from types import SimpleNamespace
from typing import Any

from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.examples import example
from memsim.chat.tokens import get_tokenizer
from memsim.exercises import exercise, expect
from memsim.exercises.build import expect_sent, sample_chat, what_is_sent
from memsim.models.stand_in import ASKS_FOR_SUMMARY, as_response, extract, size
from memsim.simple import Messages, facts, window

_SCRIPT = sample_chat("I am Sam.", "Hello, Sam.", "Name a fruit.", "Mango.", "Who am I?", "Sam.")


def _play(app: Callable[..., Any], script: Messages, *more: Any) -> list[Messages]:
    """Run an app on the script's questions, give it the script's replies, and list its requests."""
    questions, replies = ([message["content"] for message in script[n::2]] for n in (0, 1))
    requests: list[Messages] = []

    def model(messages: Messages) -> Any:
        expect(isinstance(messages, list), "Give the model a list of messages.")
        for one in messages:
            nested = "Your request has a list inside it. Put a star before that list's name."
            expect(not isinstance(one, list), nested)
            is_text = isinstance(one, dict) and isinstance(one.get("content"), str)
            expect(is_text, f'A message is a dict whose "content" is text. You sent {one!r:.80}.')
        expect(len(requests) < len(questions), "Call the model only once for each question.")
        requests.append(deepcopy(messages))
        return as_response(messages, replies[len(requests) - 1])

    returned = app(model, list(questions), *more)
    made = f"For {len(questions)} questions, yours made {len(requests)} requests."
    expect(len(requests) == len(questions), f"{made} Call `model` once for each question.")
    for request, asked in zip(requests, script[::2], strict=True):
        expect(request[-1:] == [asked], f"End each request with the new message, such as {asked}.")
        expect(request[0]["role"] == "system", "Start each request with SYSTEM.")
    expect(
        returned == replies,
        f"Yours returned {returned!r:.100}. Return a list with the text of each reply, which is "
        "`response.choices[0].message.content`.",
    )
    return requests


@exercise
def check_loop(chat: Callable[..., Any]) -> str:
    _play(chat, _SCRIPT)
    return "Your app can talk. It has no memory yet, because each request stands alone."


@exercise
def check_history(chat: Callable[..., Any]) -> str:
    for hint in (
        'Send the history. Add each question to it, and each reply with the role "assistant".',
        "That was a second chat. Start each one with an empty history.",
    ):
        for n, request in enumerate(_play(chat, _SCRIPT)):
            when = f"After SYSTEM in request {n + 1}"
            expect_sent(request[1:], _SCRIPT[: 2 * n + 1], when, hint)
    return "That is all the memory that a basic chat app has. It sends the whole chat every time."


@exercise
def check_dollars(dollars: Callable[[Sequence[Any]], float]) -> str:
    responses = [as_response(_SCRIPT[:1], "Hello.") for _ in range(3)]
    for response, read, written in zip(responses, (1000, 3000, 6000), (100, 300, 200), strict=True):
        counts = {"prompt_tokens": read, "completion_tokens": written}
        response.usage = SimpleNamespace(**counts, total_tokens=read + written)
    got = dollars(responses)
    wanted = (10_000 * 2 + 600 * 8) / 1e6
    expect(isinstance(got, int | float), f"Return a number of dollars. Yours returned {got!r:.60}.")
    expect(
        abs(got - wanted) < 1e-9,
        "Three calls read 1,000, 3,000 and 6,000 tokens, and wrote 100, 300 and 200. That costs "
        f"{wanted:g} dollars, and yours gave {got:g}. Every call is billed, for all that it read "
        "(`prompt_tokens`) and all that it wrote (`completion_tokens`), each at its own price.",
    )
    return "You pay for the first message again on every later turn. Lesson 2 charts that growth."


@exercise
def check_trim(trim: Callable[..., Messages]) -> str:
    history = _riya(8)
    for room in (size(history[-7:]), size(history[-2:]), size(history), size(history[-2:]) - 1):
        sent = what_is_sent(trim, history, room)
        wanted = window(history, room, size)
        said = f"Given 8 turns and a room of {room}, yours kept {len(sent)} messages."
        expect(size(sent) <= room, f"{said} Their size is {size(sent)}, which is too much.")
        expect(sent == history[len(history) - len(sent) :], f"{said} Keep the latest, in order.")
        expect(len(sent) % 2 == 0, f"{said} Drop a question and its reply together.")
        expect(sent == wanted, f"{said} There is room for {len(wanted)} messages.")
    expect(trim([], 50) == [], "Before the first turn, the history is empty. Return it as it is.")
    return "Your app can now chat for ever, and forgets whatever leaves this window."


@exercise
def check_summarise(summarise: Callable[..., str]) -> str:
    old = [{"role": "system", "content": "Earlier, Sam chose the blue tiles."}, *_SCRIPT]
    requests: list[Messages] = []

    def model(messages: Messages) -> Any:
        requests.append(deepcopy(messages))
        return as_response(messages, "Sam likes mango.")

    returned, _ = (summarise(model, deepcopy(old), limit) for limit in (90, 300))
    expect(len(requests) == 2, "Call `model` once, with a list of messages.")
    request, longer = ("\n".join(message["content"] for message in one) for one in requests)
    asks = ASKS_FOR_SUMMARY.search(request)
    expect(asks, 'Nothing in your request asks for a summary. Use the word "summarise".')
    for message in old:
        lacking = f"Your request lacks {message['content']!r}. The model sees only what you send."
        expect(message["content"] in request, lacking)
    expect(requests[0][-1]["role"] == "user", 'End with a "user" message for the model to answer.')
    lengths = [re.findall(r"\d+", one) for one in (request, longer)]
    expect(lengths[0] != lengths[1], "Tell the model how long the summary may be, using `limit`.")
    expect(returned == "Sam likes mango.", f"Return the reply's text, and not {returned!r:.80}.")
    return "That is a complete request for a summary. Only a real model can show how good it is."


@exercise
def check_note(note: Callable[[Messages], Messages]) -> str:
    history = sample_chat("My name is Sam.", "Hello.", "I live in Porto.", "I live in Narnia.")
    history += sample_chat("I live in Graz now.", "Noted.")
    for length, hint in [
        (0, "With no facts, return an empty list."),
        (4, 'Read only the messages whose role is "user". The assistant said "I live in Narnia."'),
        (6, "Keep the facts in a dict, so that a new fact replaces the one with the same key."),
    ]:
        wanted = facts(history[:length], 10_000, size, extract)
        expect_sent(
            what_is_sent(note, history[:length]), wanted, f"After {length // 2} turns", hint
        )
    return "Those facts will now last, however old the messages that they came from."


@exercise
def check_app(app: Callable[..., Any]) -> str:
    script = _riya(30)
    budget = 500
    requests = _play(app, script, budget)
    chat = Conversation.from_messages([requests[0][0], *script])
    run = simulate(chat, "window+facts", budget + get_tokenizer().request_overhead)
    for turn, yours in enumerate(requests, 1):
        ours = run.request(turn).messages
        when = f"On turn {turn} of Riya's chat"
        notes = [[m for m in one[1:] if m["role"] == "system"] for one in (yours, ours)]
        hint = "Send what `note` returns straight after SYSTEM. Make it from the whole history."
        expect_sent(notes[0], notes[1], f"{when}, as its note of facts", hint)
        expect(
            len(yours) == len(ours),
            f"{when}, your request has {len(yours)} messages and a size of {size(yours)}. memsim's "
            f"has {len(ours)} and a size of {size(ours)}, in a budget of {budget}. The room for "
            "`trim` is the budget, less the size of SYSTEM, the note and the new question.",
        )
        order = "SYSTEM, the note, the trimmed history and the new question"
        expect(yours == ours, f"{when}, the messages differ. Send {order}, in that order.")
    return f"All {len(requests)} of your requests are exactly those of memsim's window+facts."


def _riya(turns: int) -> Messages:
    return [m.to_dict() for turn in example("riya").turns[:turns] for m in turn.messages]
