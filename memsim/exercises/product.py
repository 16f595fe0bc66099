"""The check for the lesson on a chat product's memory."""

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
