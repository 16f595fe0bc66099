"""The check for the lesson on a chat product's memory."""

from collections.abc import Callable

from memsim.account import Account
from memsim.core.request import Request
from memsim.exercises import exercise, expect

CHATS = [
    ["I live in Leeds.", "I am allergic to sesame."],
    ["Good morning.", "Is it raining in Leeds?", "Thank you."],
    ["Name a city."],  # only the reply has the word
    ["Is there sesame in hummus?"],
    ["Tell me a joke."],
]
MEMORIES = ["Was at school in Leeds", "Likes sesame oil", "Has a dog called Pip"]


@exercise
def check_erase(erase: Callable[[Account, str], object]) -> str:
    for word in ("Leeds", "sesame", "Pip", "Oslo"):
        with _used_account() as account:
            memories, chats = _contents(account)
            erase(account, word)
            memories_left, chats_left = _contents(account)
        for text in memories:
            if word in text:
                hint = f"The memory {text!r} still says {word}. Delete every memory that does."
                expect(text not in memories_left, hint)
            else:
                hint = f"That deleted too much. The memory {text!r} does not say {word}."
                expect(text in memories_left, hint)
        for chat in chats:
            if saying := [text for text in chat if word in text]:
                expect(
                    chat not in chats_left,
                    f"A chat still says {saying[0]!r}, so history search can bring it back. Look "
                    "through all the messages of every chat, the assistant's too.",
                )
            else:
                hint = f"That deleted too much. The chat that opens {chat[0]!r} never says {word}."
                expect(chat in chats_left, hint)
    return "A fact is gone only when the memory and every chat that says it are gone."


def _used_account() -> Account:
    account = Account(replier=_reply)
    for texts in CHATS:
        chat = account.new_chat()
        for text in texts:
            chat.send(text)
    for text in MEMORIES:
        account.add_memory(text)
    return account


def _reply(request: Request) -> str:
    return "How about Leeds?" if request.messages[-1]["content"] == "Name a city." else "I see."


def _contents(account: Account) -> tuple[list[str], list[list[str]]]:
    """The text of each memory, and of each message in each chat."""
    chats = [[message.content for message in chat.messages] for chat in account.chats]
    return [memory.text for memory in account.memories], chats
