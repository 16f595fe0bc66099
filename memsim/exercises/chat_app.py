"""The checks for the steps of "Build a chat app". Each uses its own stand-in, never a server."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from decimal import Decimal
from math import isclose
from numbers import Real
from types import SimpleNamespace
from typing import Any

from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.examples import example
from memsim.chat.tokens import get_tokenizer
from memsim.exercises import exercise, expect
from memsim.exercises.messages import as_messages, expect_sent, facts_in, sample_chat, what_is_sent
from memsim.exercises.summary_prompt import expect_good_instructions
from memsim.models.stand_in import as_response, extract, size
from memsim.simple import Messages, facts, window

_SCRIPT = sample_chat("I am Sam.", "Hello, Sam.", "Name a fruit.", "Mango.", "Who am I?", "Sam.")
_REPEATING = sample_chat(*["Go on.", "Very well."] * 6, "Stop.", "Goodbye.")


class _ScriptedModel:
    """A model that gives these replies in turn, and keeps the requests that it is sent."""

    def __init__(self, replies: list[str], too_many: str) -> None:
        self.requests: list[Messages] = []
        self._replies = replies
        self._too_many = too_many

    def __call__(self, messages: Messages) -> Any:
        expect(isinstance(messages, list) and messages, "Give the model a list of messages.")
        expect(len(self.requests) < len(self._replies), self._too_many)
        self.requests.append(deepcopy(as_messages(messages)))
        for role in (message["role"] for message in messages):
            known = role in ("system", "user", "assistant")
            expect(known, f'A role is "system", "user" or "assistant", and not {role!r:.40}.')
        return as_response(messages, self._replies[len(self.requests) - 1])


def _play(app: Callable[..., Any], script: Messages, *more: Any) -> list[Messages]:
    """Run an app on the script's questions, give it the script's replies, and list its requests."""
    questions, replies = ([message["content"] for message in script[n::2]] for n in (0, 1))
    model = _ScriptedModel(replies, "Call the model only once for each question.")
    returned = app(model, list(questions), *more)
    requests = model.requests
    made = f"For {len(questions)} questions, yours made {len(requests)} requests."
    expect(len(requests) == len(questions), f"{made} Call `model` once for each question.")
    for n, (request, asked) in enumerate(zip(requests, script[::2], strict=True), 1):
        hint = "End each request with the new message."
        expect_sent(request[-1:], [asked], f"At the end of request {n}", hint)
        expect(request[0]["role"] == "system", "Start each request with SYSTEM.")
        expect(request[0] == requests[0][0], "Start each request with SYSTEM, unchanged.")
    expect(
        returned == replies,
        f"Yours returned {returned!r:.100}. Return a list with the text of each reply in this "
        "chat, which is `response.choices[0].message.content`.",
    )
    return requests


@exercise
def check_loop(chat: Callable[..., Any]) -> str:
    hint = "In this step, make a new list for each request, with only SYSTEM and the question."
    for script in (_SCRIPT, _REPEATING):
        for n, request in enumerate(_play(chat, script)):
            expect_sent(request[1:], [script[2 * n]], f"After SYSTEM in request {n + 1}", hint)
    return "Your app can talk. It has no memory yet, because each request stands alone."


@exercise
def check_history(chat: Callable[..., Any]) -> str:
    for script in (_SCRIPT, _REPEATING):
        for n, request in enumerate(_play(chat, script)):
            sent, wanted = request[1:], script[: 2 * n + 1]
            when = f"After SYSTEM in request {n + 1}"
            expect_sent(sent, wanted, when, _history_hint(sent, wanted))
    return "That is all the memory that a basic chat app has. It sends the whole chat every time."


def _history_hint(sent: Messages, wanted: Messages) -> str:
    if len(wanted) == 1 and sent[:2] == _SCRIPT[:2]:
        return "That was a second chat. Start each one with an empty history."
    if len(sent) > len(wanted):
        return "Send each message once. Add a question to the history only after it is answered."
    if len(sent) == 1:
        return "Send the history, between SYSTEM and the new question."
    if sent == wanted[-len(sent) :] and len(wanted) > 3:
        return "Send the whole history, however long it is."
    return 'Add each question to the history, and then its reply with the role "assistant".'


@exercise
def check_dollars(dollars: Callable[[Sequence[Any]], float]) -> str:
    for read, written in [
        ([1000, 3000, 6000], [100, 300, 200]),
        ([42], [7]),
        ([50, 50, 95, 140, 210], [20, 20, 35, 10, 65]),
    ]:
        got: Any = dollars([_response(*counts) for counts in zip(read, written, strict=True)])
        is_number = isinstance(got, Real | Decimal)
        expect(is_number, f"Return a number of dollars. Yours returned {got!r:.60}.")
        wanted = (sum(read) * 2 + sum(written) * 8) / 1e6
        expect(
            isclose(got, wanted),
            f"In a chat whose calls read {read} tokens and wrote {written}, the cost is "
            f"{wanted:.12g} dollars, and yours gave {float(got):.12g}. "
            + _dollars_hint(float(got), read, written),
        )
    return "You pay for the first message again on every later turn. Lesson 2 charts that growth."


def _response(read: int, written: int) -> Any:
    response = as_response(_SCRIPT[:1], "Hello.")
    response.usage = SimpleNamespace(
        prompt_tokens=read, completion_tokens=written, total_tokens=read + written
    )
    return response


def _dollars_hint(got: float, read: list[int], written: list[int]) -> str:
    reading, writing = sum(read) * 2 / 1e6, sum(written) * 8 / 1e6
    mistakes = [
        (reading, "What the model wrote (`completion_tokens`) is billed too."),
        ((reading + writing) * 1e6, "The prices are for a million tokens."),
        ((reading + writing) * 1e3, "The prices are for a million tokens, and not a thousand."),
        (read[-1] * 2 / 1e6 + writing, "Every call pays for its whole request, not only the last."),
        *((round(reading + writing, places), "Do not round it.") for places in range(2, 6)),
    ]
    for result, hint in mistakes:
        if got and isclose(got, result):
            return hint
    return (
        "Every call is billed, for all that it read (`prompt_tokens`) and all that it wrote "
        "(`completion_tokens`), each at its own price."
    )


@exercise
def check_trim(trim: Callable[..., Messages]) -> str:
    uneven = [*_REPEATING[:4], *sample_chat("Say more.", "more " * 80), *_SCRIPT]
    for history in (_riya(8), uneven):
        for start in range(len(history)):
            _expect_trimmed(trim, history, size(history[start:]))
            _expect_trimmed(trim, history, size(history[start:]) - 1)
    empty = what_is_sent(trim, [], 50)
    expect(not empty, "Before the first turn, the history is empty. Return it as it is.")
    return "Your app can now chat for ever, and forgets whatever leaves this window."


def _expect_trimmed(trim: Callable[..., Messages], history: Messages, room: int) -> None:
    sent = what_is_sent(trim, history, room)
    wanted = window(history, room, size)
    said = f"Given {len(history)} messages and a room of {room}, yours kept {len(sent)} messages."
    expect(size(sent) <= room, f"{said} Their size is {size(sent)}, which is too much.")
    is_the_end = sent == history[len(history) - len(sent) :]
    expect(is_the_end, f"{said} Keep the latest, in order, and skip none of them.")
    expect(len(sent) % 2 == 0, f"{said} Drop a question and its reply together.")
    expect(
        sent == wanted,
        f"{said} There is room for {len(wanted)}, with a total size of {size(wanted)}.",
    )


@exercise
def check_summarise(summarise: Callable[..., str]) -> str:
    earlier = {"role": "system", "content": "Earlier, Sam chose the blue tiles."}
    other = sample_chat("My train is late.", "Take the bus.")
    for old, limit, reply in [([earlier, *_SCRIPT], 90, "Sam likes mango."), (other, 300, "Late.")]:
        once = "Call `model` once, with a list of messages."
        model = _ScriptedModel([reply], once)
        given = deepcopy(old)
        returned = summarise(model, given, limit)
        expect(model.requests, once)
        expect(given == old, "Your function changed the list that it was given. Build a new one.")
        request = model.requests[0]
        instructions = "\n".join(message["content"] for message in request)
        for said in (message["content"] for message in old):
            lacking = f"Your request lacks {said!r}. The model sees only what you send."
            expect(said in instructions, lacking)
            instructions = instructions.replace(said, "", 1)
        expect_good_instructions(instructions, limit)
        expect(request[-1]["role"] == "user", 'End with a "user" message for the model to answer.')
        expect(returned == reply, f"Return the reply's text, and not {returned!r:.80}.")
    return "That is a complete request for a summary. Only a real model can show how good it is."


@exercise
def check_note(note: Callable[[Messages], Messages]) -> str:
    sam = sample_chat("My name is Sam.", "Hello.")
    porto = sample_chat("I live in Porto.", "Noted.")
    narnia = sample_chat("Tell me a story.", "I live in Narnia.")
    graz = sample_chat("I live in Graz now.", "Noted.")
    both = sample_chat("My name is Ana. I live in Lima.", "Hello.")
    none = "With no facts, return an empty list."
    for history, hint in [
        ([], none),
        (sam + porto, "List the facts from every one of the user's messages."),
        (
            sam + narnia,
            'Read only the messages whose role is "user". The assistant said "I live in Narnia."',
        ),
        (
            porto + sam + graz,
            "Keep the facts in a dict, so that a new fact replaces the one with the same key.",
        ),
        (sample_chat("Good morning.", "Hello."), f"{none} Start afresh on each call."),
        (both, "One message can hold several facts."),
        (sam[1:] + porto, 'Go by each message\'s "role". The assistant may speak first.'),
    ]:
        said = [message["content"] for message in history if message["role"] == "user"]
        when = f"After the user said {said}" if said else "With an empty history"
        _expect_note(what_is_sent(note, history), history, when, hint)
    return "Those facts will now last, however old the messages that they came from."


def _expect_note(sent: Messages, history: Messages, when: str, hint: str) -> None:
    yours = facts_in(sent, when)
    wanted = facts_in(facts(history, 10_000, size, extract), when)
    expect(yours == wanted, f"{when}, your note lists {yours}.\nIt should list {wanted}.\n{hint}")


@exercise
def check_app(app: Callable[..., Any]) -> str:
    script = _riya(30)
    differing = 0
    for budget in (500, 750):
        requests = _play(app, script, budget)
        chat = Conversation.from_messages([requests[0][0], *script])
        run = simulate(chat, "window+facts", budget + get_tokenizer().request_overhead)
        for turn, request in enumerate(requests, 1):
            _expect_request(request, script[: 2 * turn - 2], budget)
            differing += request != run.request(turn).messages
    if differing:
        return (
            "Your requests are built as memsim's window+facts builds them, on both budgets. They "
            "are not identical to memsim's, as your note sets out the same facts in its own way."
        )
    return f"All {len(requests)} of your requests are exactly those of memsim's window+facts."


def _expect_request(request: Messages, history: Messages, budget: int) -> None:
    """The room for the history depends on the size of the learner's own note."""
    when = f"On turn {len(history) // 2 + 1} of Riya's chat"
    system, *middle, asked = request
    note = [message for message in middle if message["role"] == "system"]
    recent = [message for message in middle if message["role"] != "system"]
    hint = "Send what `note` returns. Make it from the whole history, without the new question."
    _expect_note(note, history, when, hint)
    order = "SYSTEM, the note, the trimmed history and the new question"
    expect(middle == note + recent, f"{when}, the note is misplaced. Send {order}, in that order.")
    expect(
        recent == history[len(history) - len(recent) :],
        f"{when}, what follows the note is not the end of the history. Add each question to the "
        'history once it is answered, and then its reply with the role "assistant".',
    )
    wanted = window(history, budget - size([system, *note, asked]), size)
    expect(
        recent == wanted,
        f"{when}, your request has {len(recent)} messages of history, and a size of "
        f"{size(request)}. A budget of {budget} has room for {len(wanted)}. Give `trim` the whole "
        "history. Its room is the budget, less the size of SYSTEM, the note and the new question.",
    )


def _riya(turns: int) -> Messages:
    return [m.to_dict() for turn in example("riya").turns[:turns] for m in turn.messages]
