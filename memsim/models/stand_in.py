"""Stand-ins for a language model, so that the lessons run with no key. They are rules, not models.

They show what an app sends and when it calls a model. They say nothing of how a model would reply.
"""

import re
from types import SimpleNamespace
from typing import Any

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.chat.tokens import get_tokenizer
from memsim.memory.summary import HEADING
from memsim.simple import Messages
from memsim.support.errors import MemsimError
from memsim.text.extractors import extract_facts
from memsim.text.summarisers import condense
from memsim.text.words import keywords, sentences

_LABEL = "[stand-in]"
ASKS_FOR_SUMMARY = re.compile(r"summar|condens|recap", re.IGNORECASE)


def size(messages: Messages) -> int:
    """How many tokens these messages add to a request."""
    return sum(map(get_tokenizer().message_size, _read(messages)))


def missing_vocabulary() -> str:
    """A line that says why the stand-ins cannot count tokens. It is empty if they can."""
    if get_tokenizer().framed:
        return ""
    return (
        "With no vocabulary of tokens, the stand-in and `size` count words, which cannot be "
        "priced. Run `memsim fetch` when online to get one."
    )


def summarise(messages: Messages, limit: int) -> str:
    """A summary in at most `limit` tokens, made by copying whole clauses."""
    read = _read(messages)
    last = "\n".join(m.content.removeprefix(HEADING) for m in read if m.role == "system")
    new = [message for message in read if message.role != "system"]
    return condense(last.strip(), new, limit, get_tokenizer().count)


def extract(text: str) -> dict[str, str]:
    """The facts that the user states plainly in one message, by key."""
    found = {}
    for fact in extract_facts(text):
        # A key replaces whatever had it, so a fact that may not contradict that gets its own.
        may_differ = fact.guess or (fact.denies and ":" not in fact.key)
        found[fact.text if may_differ else fact.key] = fact.text
    return found


def stand_in(messages: Messages) -> Any:
    """A response in the form that `client.chat.completions.create` returns.

    Like a model, it keeps nothing between calls. Its reply quotes the sentence of the request that
    shares the most words with the last message. If it is asked for a summary, it writes one.
    """
    if not (read := _read(messages)):
        raise MemsimError("A request needs at least one message.")
    return as_response(messages, f"{_LABEL} {_reply(read)}")


def _reply(request: list[Message]) -> str:
    *earlier, last = request
    opening = request[0].content.removeprefix(HEADING)
    if ASKS_FOR_SUMMARY.search(f"{opening}\n{last.content}"):
        lines = (line for m in request if m.role != "assistant" for line in m.content.splitlines())
        told = [re.sub(r"(?i)^(user|system): *", "", line) for line in lines]
        theirs = [line for line in told if not re.match(r"(?i)assistant:", line)]
        said = [Message("user", line) for line in theirs if not ASKS_FOR_SUMMARY.search(line)]
        return condense("", said, 80, get_tokenizer().count)
    if not last.content.rstrip().endswith("?"):
        return "Noted."
    asked = set(keywords(last.content))
    lines = (line for m in earlier if _LABEL not in m.content for line in m.content.splitlines())
    found = [one for line in lines for one in sentences(line) if not one.endswith("?")]
    best = max(reversed(found), key=lambda one: len(asked.intersection(keywords(one))), default="")
    if asked.isdisjoint(keywords(best)):
        return "Nothing in this request matches that question."
    return f"This request says: {best}"


def as_response(request: Messages, reply: str) -> Any:
    tokenizer = get_tokenizer()
    read = size(request) + tokenizer.request_overhead
    written = tokenizer.count(reply)
    usage = SimpleNamespace(
        prompt_tokens=read, completion_tokens=written, total_tokens=read + written
    )
    choice = SimpleNamespace(message=SimpleNamespace(role="assistant", content=reply))
    return SimpleNamespace(model=_LABEL, choices=[choice], usage=usage)


def _read(messages: Messages) -> list[Message]:
    return list(Conversation.from_messages(messages).messages)
