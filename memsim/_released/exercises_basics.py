"""Names that `memsim.exercises.basics` once defined, and still answers to."""

from collections.abc import Callable
from typing import Any

from memsim._released.text_condenser import Condenser
from memsim.analysis.cost import uniform_chat
from memsim.analysis.simulation import simulate
from memsim.chat.examples import example
from memsim.chat.message import Message
from memsim.chat.tokens import get_tokenizer
from memsim.exercises import exercise, expect

Messages = list[dict[str, Any]]


@exercise
def check_next_request(next_request: Callable[[Messages, str], Messages]) -> str:
    run = simulate(example("companion"), "full")
    for turn in (1, 2, 7):
        *history, question = wanted = run.request(turn).messages
        given = list(history)
        made = next_request(given, question["content"])
        expect(isinstance(made, list), "Return a list of messages.")
        expect(given == history, "That changed `history`. Build a new list, with + for instance.")
        expect(made[-1:] == [question], 'End with {"role": "user", "content": question}.')
        expect(
            made == wanted,
            f"On turn {turn} the request has {len(wanted)} messages and yours has {len(made)}. "
            "The model keeps nothing, so all of the history goes in, in order.",
        )
    return "That is all the memory that a basic chat client has."


@exercise
def check_first_and_last(memory: Any) -> str:
    chat = uniform_chat(12)
    run = simulate(chat, memory, tokenizer="words")
    for turn in (1, 2, 3, 4, 12):
        places = [entry.place for entry in run.request(turn).entries]
        got = sorted({chat.turn_of(place) for place in places if place})
        wanted = sorted({1, turn - 2, turn - 1} & set(range(1, turn)))
        expect(got == wanted, f"Turn {turn} should carry turns {wanted}, and yours carries {got}.")
    return "Whatever was said first now lasts. Everything in the middle still falls off the cliff."


@exercise
def check_scorer(scorer: Callable[..., float]) -> str:
    said = [
        Message("user", "We wandered around Lisbon with Beatriz, eating wonderful pastries."),
        Message("user", "Our rented apartment costs 840 euros, door code 5526."),
        Message("user", "Afterwards Joaquim recommended visiting Sintra during springtime."),
    ]
    summary = Condenser(scorer)("", said, 5, get_tokenizer("words").count)
    expect(
        "840" in summary and "5526" in summary,
        f"With room for five words, your scorer kept {summary!r}, which lacks 840 or 5526. Give a "
        "far higher value to a word whose `text` has a digit than to any other, names included.",
    )
    return f"With room for five words it kept {summary!r}. The names paid for that."
