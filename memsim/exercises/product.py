"""The checks for the lessons on a chat product's memory."""

from collections.abc import Callable

from memsim.account import Account
from memsim.exercises import exercise, expect


@exercise
def check_erase(erase: Callable[[Account, str], object]) -> str:
    for word, said, other in [
        ("Leeds", "I live in Leeds.", "I am allergic to sesame."),
        ("sesame", "I am allergic to sesame.", "I live in Leeds."),
    ]:
        account = Account()
        account.new_chat().send(other)
        account.new_chat().send(said)
        later = account.new_chat()
        later.send("Hello again.")
        later.send(f"Tell me something about {word}.")
        erase(account, word)
        texts = [memory.text for memory in account.memories]
        expect(word not in str(texts), f"A saved memory still says {word}.")
        expect(
            all(word not in m.content for chat in account.chats for m in chat.messages),
            f"A chat still says {word}, so history search can bring it back. Look through every "
            "chat's messages, and not just its title.",
        )
        expect(texts and account.chats, "That deleted too much. Keep what does not have the word.")
    return "A fact is gone only when the memory and every chat that says it are gone."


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
