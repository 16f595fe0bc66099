"""Names that `memsim.exercises.product` once defined, and still answers to."""

from collections.abc import Callable

from memsim.account import Account, Exchange
from memsim.account.layers import lines
from memsim.exercises import exercise, expect
from memsim.widgets.predict import Question

NEITHER, SAVED, PAST, BOTH = STORES = ("Neither", "Saved memories", "Past chats", "Both")


EDITED = "With your changes, this differs from the lesson's own result. See below."


def _which_store(word: str, usual: list[str], why: str) -> Callable[[Exchange], Question]:
    """The answer is read from the request, and `why` is given only for a `usual` answer."""

    def question(exchange: Exchange) -> Question:
        saved, past = (
            bool(exchange.request and word in " ".join(lines(exchange.request, layer)))
            for layer in ("saved memories", "past chats")
        )
        answer = STORES[saved + 2 * past]
        asked = f"A new chat asks “{exchange.question}” Which store puts **{word}** in its request?"
        also = " Search found the chat in which it was said, too." * (answer == BOTH)
        return Question(asked, answer, why + also if answer in usual else EDITED, STORES)

    return question


on_saturday = _which_store(
    "vegetarian",
    [SAVED, BOTH],
    "The model did not remember. The app saved a note, and pasted it into a request in another "
    "chat. Saved memories go into every request while they fit, relevant or not. When they no "
    "longer fit, the most relevant are chosen.",
)


when_packing = _which_store(
    "Goa",
    [PAST],
    "A trip is a one-off, so it was not saved unasked. But your messages are indexed, or made "
    "searchable, and the few that are related to the new message are sent.\n\n"
    "“Related” is a score above a threshold, so search brings some things that do not help, and "
    "misses many that would: try “What should I pack?” alone.",
)


without_the_chat = _which_store(
    "vegetarian", [SAVED], "The memory is a separate record. Deleting its chat does not touch it."
)


without_the_memory = _which_store(
    "58",
    [PAST],
    "The chat in which she said it is still there. To be rid of a fact, delete the memory **and** "
    "every chat that says it. With a real model, that includes chats where only a reply said it.",
)


after_a_temporary_chat = _which_store(
    "peanuts",
    [NEITHER],
    "A temporary chat is told no memories, saves none, and stays out of the history. Custom "
    "instructions still apply to it.",
)


after_the_move = _which_store(
    "Bengaluru",
    [PAST],
    "The saved memory was replaced, but the old chat matches the question well, so the model is "
    "told the old home too, and has to choose. In the app, **Undo** beside the chip puts the old "
    "memory back. “Forget that…” has the same limit: it deletes a saved memory, and no chat.",
)


with_a_tool = _which_store(
    "vegetarian",
    [NEITHER],
    "The fact is stored, but a search that is not made is a miss. Our rule searches when a message "
    "points at the user or the past, with words such as “my” or “last time”. In return, a request "
    "carries only what was looked up.",
)


after_the_refusal = _which_store(
    "mango",
    [PAST],
    "The password was declined as a memory, but it is still in the chat, so history search sends "
    "it. Our product declines passwords, keys and one-off details, where a real one may only "
    "advise against them. Either way, don't type a secret into a chat.",
)


on_the_phone = _which_store(
    "vegetarian",
    [NEITHER],
    "The phone has the memory of the Coder that it is paired with: the Coder's own list, and the "
    "project that is linked to it. Global memories and chats are in neither.",
)


def notes_kept(account: Account) -> Question:
    saved = [memory.text for memory in account.memories]
    usual = len(saved) == 2 and "Lakeview" in saved[0] and "Mondays" in saved[1]
    why = (
        "The job is a **stale note**, since she has left. The sarcasm is an **unwanted note**. The "
        "prawns are a **missed detail**, said in passing.\n\n"
        "Mend them on the **Memory** tab: edit the job, add the allergy, tag it `health`, verify "
        "it, and delete the joke. Then try six tags, which is one too many."
    )
    asked = "How many memories are saved from these messages?"
    return Question(asked, len(saved), why if usual else EDITED)


@exercise
def check_search_rule(should_search: Callable[[str], bool]) -> str:
    account = Account(should_search=should_search)
    account.mode = "tool"
    for message, wanted in {
        "Suggest a dinner recipe.": True,
        "Can you RECOMMEND a restaurant?": True,
        "What is my dog called?": True,
        "What is 17 times 23?": False,
        "Explain photosynthesis.": False,
    }.items():
        steps = account.new_chat().send(message).steps
        expect(
            any(step.kind == "search" for step in steps) == wanted,
            f"Your rule {'does not search' if wanted else 'searches'} for “{message}” Search for "
            "a suggestion, a recommendation or the word “my”, in any letter case, and no more.",
        )
    return "Fewer misses, for more searches. No rule gets every message right."
