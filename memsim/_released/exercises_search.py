"""Names that `memsim.exercises.search` once defined, and still answers to."""

from typing import Any

from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.exercises import exercise, expect

# Each message is eight words long. The last mentions living only once, so it is the weakest match.
SAID = [
    "I live in Porto, where I live now",
    "Please give me a recipe for leek soup",
    "I live in Graz now, and live well",
    "We live in Bern, and live there happily",
    "Tonight the band plays live on national radio",
]


QUESTION = "Where do I live?"


@exercise
def check_newest_first(memory: Any) -> str:
    chat = Conversation([Message("user", said) for said in SAID])
    room_for_one = len(QUESTION.split()) + 8
    run = simulate(chat, memory, room_for_one, tokenizer="words")
    for turn, wanted, hint in [
        (2, SAID[0], "Offer only messages that match."),
        (3, SAID[2], "The first passage offered is the first sent, so put the newest first."),
        (5, SAID[3], "Take the three best matches first, and sort only those."),
    ]:
        sent = [message["content"] for message in run.ask(QUESTION, turn).messages[:-1]]
        expect(
            sent == [wanted],
            f"Asked {QUESTION!r} with room for one message, yours sent {sent} and not "
            f"{wanted!r}. {hint}",
        )
    return "The correction now comes first. With more room, the old answer is still sent beside it."
