"""The predictions and the check for the lesson on search."""

from typing import Any

from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.exercises import exercise, expect
from memsim.widgets.predict import Question

WHICH_FINDS = Question(
    'Much later she asks "How heavy is my pet?". Which kind of search finds the weight?',
    choices=["By keyword", "By meaning", "Both", "Neither"],
    answer="By meaning",
    why='She never wrote "heavy" or "pet", so keywords have nothing to match. The two kinds of '
    "score are on different scales, so compare ranks and not scores.",
)
AS_IT_GROWS = Question(
    "Nothing is ever deleted. With a budget of 250, what does recall do as the history grows?",
    choices=["It can only rise", "It cannot change", "It can fall"],
    answer="It can fall",
    why="By meaning, every new message is a rival for the same room. From 15 turns to 60 the "
    "answers slide down the ranking in all three chats, and some slide out of the request. "
    "(Those lines need the embedding model.)\n\n"
    "By keyword, recall is the same at 60 turns as at 15. These questions either share a rare "
    "word with their answer, which then stays near the top, or miss it from the start.",
)
RANKED_FIRST = Question(
    'On the next turn she asks "Where do I live?". Which does keyword search put first?',
    choices=["Bengaluru", "Pune"],
    answer="Bengaluru",
    why="A store of facts replaced the old address, but a search replaces nothing, and an outdated "
    "message matches as well as its correction. With a budget of 250 both are sent. Lower the "
    "budget a step at a time: as soon as they do not both fit, it is the new one that goes.",
)
GIVEN_BOTH = Question(
    "On turn 55 the request holds both addresses. Where does the model say that she lives?",
    choices=["Bengaluru", "Pune", "It asks which"],
    answer="Pune",
    why="**The model got it right**, and even mentioned the move. Sending an outdated message is "
    "not the same as giving an outdated answer.\n\n"
    'It had help: the messages came in order, and the second says "moved" and "now". This is one '
    "reply from one model. The greater risk is a request that has room for the old address only, "
    "since nothing in it would say that she has moved.",
)
MORE_ROOM = Question(
    "With a budget of 1,000, for how many changed facts is the old answer sent?",
    choices=["None", "A few", "Most"],
    answer="Most",
    why="**More room does not keep old answers out**, for either kind of search. The model is left "
    "to tell old from new. Each chat has only four or five changed facts, and each range runs "
    "over the three chats.\n\n"
    "**Meaning beats keywords** at 250 and at 1,000. At 1,000 its recall is very high, but roughly "
    "a quarter of such a short chat fits. Years of history would be a far harder test.\n\n"
    "**Preferences do worse** than the average probe at 250. The question often gives no hint of "
    'what it needs: "Suggest a snack for the train" does not mention her peanut allergy.',
)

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
