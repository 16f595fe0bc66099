"""Stand-ins for a language model, so that the lessons run with no key. They are rules, not models.

They show what an app sends and when it calls a model. They say nothing of how a model would reply.
"""

import re
from types import SimpleNamespace
from typing import Any

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.chat.tokens import get_tokenizer
from memsim.memory.summarisers import condense
from memsim.memory.summary import HEADING
from memsim.simple import Messages
from memsim.support.errors import MemsimError
from memsim.text.asking import is_question
from memsim.text.extractors import extract_facts
from memsim.text.words import keywords, sentences

LABEL = "[stand-in]"
NOT_FOUND = "These rules could not find that in the request. A real model might."

ASKS_FOR_SUMMARY = re.compile(r"summar|condens|recap", re.IGNORECASE)
# What can come just before an order: the start of a clause, "please", "can you", and the like.
_BEFORE_ORDER = r"(?:^|[,:;] |\b(?:please|now|then|you(?: to| will| must| should)?|task is to) )"
_ORDER = re.compile(
    rf"{_BEFORE_ORDER}(?:\w+ly )?(?:summari[sz]e|condense|recap)\b"
    rf"|(?:{_BEFORE_ORDER}(?:write|give|make|create|produce|provide|reply with)"
    r"|\bi(?: need| want| would like|'d like))(?: me)? an? (?:[\w,-]+ ){0,3}(?:summary|recap)\b",
    re.IGNORECASE,
)
_ABOUT_A_CHAT = re.compile(r"\b(?:chat|conversation|transcript|messages)", re.IGNORECASE)
_LENGTH = re.compile(r"\d[ -]words?\b|\bwords?\b[^.\n\d]{0,20}\d", re.IGNORECASE)
_ABOUT_ME = re.compile(r"\W*(?:i|my|we|our)\b", re.IGNORECASE)
_SPEAKER = re.compile(r"^(user|assistant|system): *", re.IGNORECASE | re.MULTILINE)
# Ways to give a name, or to ask for one, without the word "name".
_NAMING = re.compile(
    r"\b(?:[Ii]['’]?m|[Ii] am|[Tt]his is) [A-Z]"
    r"|(?i:^(?:hi|hello|hey)\W+(?:i['’]?m|i am) \w+\W*$|\b(?:call me|called|who am i)\b)"
)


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
    shares the most words with the question. If it is told to summarise, it writes a summary.
    """
    if not (read := _read(messages)):
        raise MemsimError("A request needs at least one message.")
    return as_response(messages, f"{LABEL} {_reply(read)}")


def _reply(request: list[Message]) -> str:
    if _orders_summary(request):
        return _summary(request)
    questions = [one for one in sentences(request[-1].content) if is_question(one)]
    if not questions:
        return "Noted."
    asked = _terms(" ".join(questions))
    told = [one for one in _sentences_of(request) if not is_question(one)]
    best = max(reversed(told), key=lambda one: len(asked & _terms(one)), default="")
    return f"This request says: {best}" if asked & _terms(best) else NOT_FOUND


def _terms(sentence: str) -> set[str]:
    """Its keywords, and words for what it is about: "I am a nurse" is about a job."""
    topics = [f"{fact.key.removeprefix('note:')} {fact.text}" for fact in extract_facts(sentence)]
    if _NAMING.search(sentence):
        topics.append("name")
    return set(keywords(" ".join([sentence, *topics])))


def _sentences_of(request: list[Message]) -> list[str]:
    """Every sentence, apart from the stand-in's own replies."""
    others = (m.content for m in request if m.role != "assistant" or LABEL not in m.content)
    return [one for content in others for one in sentences(content.replace(LABEL, ""))]


def _orders_summary(request: list[Message]) -> bool:
    """Whether the last message or the system prompt orders a summary, and not just mentions one."""
    last = request[-1].content
    opening = request[0].content if request[0].role == "system" else ""
    prompt = "" if opening.startswith(HEADING) else opening
    if any(map(_ORDER.search, _instructions(last))):
        return True
    if any(_ORDER.search(one) and _ABOUT_A_CHAT.search(one) for one in _instructions(prompt)):
        return True
    # However it is worded, a summary's length beside a transcript can only be an order.
    wording = f"{prompt}\n{last}"
    if not _SPEAKER.search(last):
        is_statement = _ABOUT_ME.match(last) or is_question(last)
        wording = last if len(request) > 1 and not is_statement else ""
    return bool(ASKS_FOR_SUMMARY.search(wording) and _LENGTH.search(wording))


def _instructions(text: str) -> list[str]:
    """Its sentences, apart from any transcript that it quotes."""
    lines = (line for line in text.replace("’", "'").splitlines() if not _SPEAKER.match(line))
    return [one for line in lines for one in sentences(line)]


def _summary(request: list[Message]) -> str:
    """Some of the user's clauses. The lines that ask for the summary are left out."""
    said = []
    for message in (one for one in request if one.role != "assistant"):
        for line in message.content.replace(LABEL, "").splitlines():
            is_order = ASKS_FOR_SUMMARY.search(line) and not _SPEAKER.match(line)
            if not is_order and not line.lower().startswith("assistant:"):
                said.append(Message("user", _SPEAKER.sub("", line)))
    return condense("", said, 80, get_tokenizer().count) or "These rules found nothing to keep."


def as_response(request: Messages, reply: str) -> Any:
    tokenizer = get_tokenizer()
    read = size(request) + tokenizer.request_overhead
    written = tokenizer.count(reply)
    usage = SimpleNamespace(
        prompt_tokens=read, completion_tokens=written, total_tokens=read + written
    )
    choice = SimpleNamespace(message=SimpleNamespace(role="assistant", content=reply))
    return SimpleNamespace(model=LABEL, choices=[choice], usage=usage)


def _read(messages: Messages) -> list[Message]:
    return list(Conversation.from_messages(messages).messages)
