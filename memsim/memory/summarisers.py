"""The built-in summariser. It has no language model: it picks whole clauses, by rules.

It reads only its last summary and the new turns. The clauses that say the most for their length are
kept word for word, in order. The rest fade into a list of topics, and then out of that too.

It cannot merge two statements or see that one corrects another, and a "she" may lose the clause
that said who. Its word lists are English, so elsewhere it goes by names, numbers and length.
A language model writes prose, keeps far more in the same room, and may also invent.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import regex

from memsim.chat.message import Message
from memsim.chat.tokens import cut
from memsim.support.errors import MemsimError
from memsim.text.lasting import why_not_lasting
from memsim.text.shortening import whole_sentences
from memsim.text.statements import CODE, QUESTION, in_full, pattern, without_filler
from memsim.text.words import NEGATION, STOP_WORDS, UNSPACED, sentences

Count = Callable[[str], int]
# A summariser is given its last summary, the newly evicted messages, a size limit and a counter.
Summariser = Callable[[str, Sequence[Message], int, Count], str]

FILLER = STOP_WORDS | frozenset(
    """actually ah already always anyway anything basically bit btw come else even ever everything
    fine get gets getting give go goes going gonna good got great ha haha hello hey hi hmm honestly
    im ive keep kind know let like little lol look lot make makes many maybe mean much need nice now
    oh ok okay one perfect please pretty probably put quite rather really right said say says see
    seems something sorry sort sounds still sure take tell thank thanks thing things think though
    today try ugh use want way well wow yeah yep yes yet absolutely almost anyone apparently
    certainly completely definitely entirely everyone exactly literally obviously properly seriously
    somehow someone totally usually whether""".split()
)
SPEAKERS = {"user": "User", "assistant": "AI", "tool": "Tool", "system": "System"}
TOPICS = "Other topics: "
TOPICS_PART = 0.25  # of the limit
NEW_PART = 0.2  # of the limit is offered to the new turns first, so that old lines cannot fill it
FADE = 0.8  # a topic's worth, against the same topic newly said
# A summary is mostly about the user. An AI that uses tools is an agent, whose work matters too.
WEIGHTS = {"AI": 0.3, "Agent": 0.9, "Tool": 0.1}
LONGEST = 300  # characters in a clause
READ = 4000  # characters of a long message, half from each end

# A clause ends where another starts with a subject of its own, unless it is bound to that one.
JOINT = pattern(
    r"[;, ](?:(?<=;) |(?:(?<=,) |(?<= ))(?:and|but|so) (?=(?:i|we|my|our)\b)"
    r"|(?<=,) (?:(?:and|but|so) (?=(?:the|it|s?he|they)\b)|(?=(?:i|we|my|our|s?he|can you)\b)))"
)
BOUND = pattern(
    r"\b(?:if|unless|when\w*|whether|suppose|imagine|pretend|sa(?:id|ys)|told)\b|[\"“(]"
)
WRAPPED = re.compile(r"\n(?<=[^\n]{59}[\w,]\n)(?=[a-z])")
ONESELF = pattern(r"\b(?:i|my|we|our)\b")
PROFILE = pattern(r"^(?:i (?:am|live|work)|(?:my|our) \w+(?: \w+)? (?:is|are))\b|never|always")
DANGLING = pattern(r"(?:it|that|this|these|those|they|s?he|his|her|then|which)\b")
# Code, a path, a line of a log or a table, or a heading.
NOT_PROSE = re.compile(
    r"[{}<>|=\\\t_→]|\$[A-Z]|\w\(|/[\w.-]+/|[:;,(\[\]]$|^\+?\d+(?::| -)|^[^(]*\)"
)
TOKEN = regex.compile(rf"[{UNSPACED}]{{1,2}}|[^\W{UNSPACED}]+(?:[-'.,:/@][^\W{UNSPACED}]+)*")
TOPIC = regex.compile(
    r"""\b(?<![-'’.\\])(?:(?P<specific>
        (?<=[\w,][ ])\p{Lu}\p{Ll}+(?:[ ]\p{Lu}\p{Ll}+)*               # a name
        | (?<![$€£₹])\d+(?:[,.:]\d+)*(?:[ ]\p{L}{3,}(?<!ing)|%)       # a number and its unit
        | [A-Za-z][\w-]{0,30}\d\w{0,9} | [A-Z]{3,9} | [\w-]{2,40}\.[a-z]{2,4}  # a code or a file
      ) | (?<=\b(?i:the|my|our|an?|about)[ ])\p{Ll}{4,}(?:[ ]\p{Ll}{4,}(?=[,.?!]))?  # a noun
    )(?![\w'’(-]|\.\w) | (?P<specific>[$€£₹]\d+(?:[,.]\d+)*|\p{Katakana}[\p{Katakana}ー]{2,})""",
    regex.VERBOSE,
)


class Line(NamedTuple):
    """A speaker's clause, the words in it that carry meaning, and its worth for its length."""

    text: str
    words: frozenset[str]
    worth: float


def condense(summary: str, messages: Sequence[Message], limit: int, count: Count) -> str:
    """The next summary: the best of the old lines and the new clauses, and the rest as topics."""
    if not messages and count(summary) <= limit:
        return summary
    size = _sizer(count) if isinstance(count, Hashable) else lambda text: count(f"{text}\n")
    written = summary.splitlines()
    listed = written.pop()[len(TOPICS) :].split("; ") if TOPICS in "".join(written[-1:]) else []
    old = [_line(text) for text in written if text.strip()]
    agent = any(message.tool_calls or message.role == "tool" for message in messages)
    new = [line for message in messages for line in _lines(message, agent)]

    room = limit - int(limit * TOPICS_PART)
    kept = set(_best(old + new, _best(new, [], int(limit * NEW_PART), size), room, size))
    lines = [line.text for line in dict.fromkeys(old + new) if line in kept]

    # What is not kept fades. A topic that is far down the list is the next to go.
    worth = {topic: FADE * (1 - n / len(listed) / 2) for n, topic in enumerate(listed)}
    faded = [line.text for line in dict.fromkeys(old + new) if line not in kept]
    faded += [f"Agent: {call.arguments[:LONGEST]}" for m in messages for call in m.tool_calls]
    for text in faded:
        for topic, value in _topics(text):
            worth[topic] = max(value, worth.get(topic, 0))
    topics = []
    said = "\n".join(lines).lower()
    room = limit - sum(map(size, lines)) - size(TOPICS)
    for topic in sorted(worth, key=worth.__getitem__, reverse=True):
        if room > 1 and size(f" {topic}") <= room and topic.lower() not in said:
            topics.append(topic)
            said += f"\n{topic.lower()}"
            room -= size(f" {topic}")

    # The sizes of the parts need not add up to the size of the whole.
    while (
        count(text := "\n".join(lines + ([TOPICS + "; ".join(topics)] if topics else []))) > limit
    ):
        if not text:
            break
        (topics or lines).pop()
    return text


def summary_from(
    summariser: Summariser, last: str, messages: Sequence[Message], limit: int, count: Count
) -> str:
    """What a summariser writes, which must be text."""
    written = summariser(last, list(messages), limit, count)
    if not isinstance(written, str):
        raise MemsimError(f"A summariser must return text, not {type(written).__name__}.")
    return written


def shortened(summary: str, limit: int, size: Count) -> str:
    """Half a sentence can mislead, so only a bare list of words is cut between words."""
    if size(summary) <= limit:
        return summary
    by_words = cut(summary, limit, size)
    in_topics = by_words.rpartition("\n")[2].startswith(TOPICS)
    has_sentences = "\n" in summary or any(stop in summary for stop in ".!?。！？")
    return whole_sentences(summary, limit, size) if has_sentences and not in_topics else by_words


def _best(lines: list[Line], first: list[Line], room: int, size: Count) -> list[Line]:
    """`first`, and then the best lines that fit and say something new. The newer wins a tie."""
    kept = []
    left = room
    least = 0.0
    seen: set[str] = set()
    for line in dict.fromkeys(first + sorted(lines, key=attrgetter("worth"))[::-1]):
        if line.worth <= least:
            break
        if size(line.text) > left:
            # The last of the room is better spent on topics than on a much poorer line.
            least = least or (0.8 * line.worth if size(line.text) <= room else 0)
        elif not line.words <= seen:
            kept.append(line)
            seen |= line.words
            left -= size(line.text)
    return kept


def _lines(message: Message, agent: bool) -> Iterator[Line]:
    """What a message says, a clause at a time, each after the name of its speaker."""
    text = message.content
    speaker = SPEAKERS.get(message.role, message.role)
    if message.name and message.role != "tool":
        speaker = " ".join(message.name.split())
    speaker = "Agent" if agent and speaker == "AI" else speaker
    text = text.replace("**", "")
    if "\n" in text:
        text = WRAPPED.sub(" ", CODE.sub("", text))
    said = sentences(text if len(text) <= READ else text[: READ // 2])
    if len(text) > READ:  # the sentence at each cut is not whole
        said[-1:] = sentences(text[-READ // 2 :])[1:]
    for sentence in said:
        yield from _clauses(speaker, sentence)


@lru_cache(maxsize=4096)
def _clauses(speaker: str, sentence: str) -> list[Line]:
    parts = JOINT.split(sentence)
    parts = [sentence] if len(parts) > 1 and BOUND.search(sentence) else parts
    # Drop an opening "well," or a bullet, but not the sign of "-5" or an opening quotation mark.
    starts = [part.rfind(" ", 0, len(part) - len(without_filler(part))) + 1 for part in parts]
    return [_line(f"{speaker}: {part[at:]}") for part, at in zip(parts, starts, strict=True)]


@lru_cache(maxsize=4096)
def _line(text: str) -> Line:
    """Names and numbers count most, and what the user says of themselves."""
    speaker, _, clause = text.partition(": ") if ": " in text else ("", "", text)
    tokens = TOKEN.findall(clause[:LONGEST].replace("’", "'"))
    words = frozenset(token.lower() for token in tokens) - FILLER
    # A label or a title has neither a full stop nor any of the small words of a clause.
    label = clause.isascii() and clause[-1:] not in ".!?" and len(words) == len(tokens)
    if len(clause) > LONGEST or len(tokens) < 3 or not words or label or NOT_PROSE.search(clause):
        return Line(text, words, 0)
    specific = sum(not token.islower() and token.lower() in words for token in tokens[1:])
    worth = (1 + min(len(words), 3) + min(specific, 2)) / (len(tokens) + 4) ** 0.7
    worth *= WEIGHTS.get(speaker, 1) * (
        0.5 if clause.endswith(("?", "？")) or QUESTION.match(clause) else 1
    )
    worth *= 0.6 if DANGLING.match(clause) else 1
    if speaker not in WEIGHTS:
        worth *= _personal(clause)
    elif clause[-1] not in ".!。":  # most likely an item of a list
        worth *= 0.5
    return Line(text, words, worth)


def _personal(clause: str) -> float:
    """How much more a user's clause is worth for being about them, and for being lasting."""
    if not ONESELF.search(clause):
        return 1
    clause = in_full(clause.replace("’", "'")).rstrip(".!")
    return 1.2 if why_not_lasting(clause) else 2.4 if PROFILE.search(clause) else 1.7


@lru_cache(maxsize=4096)
def _topics(text: str) -> list[tuple[str, float]]:
    """The topics of a line, and what each is worth."""
    speaker, _, clause = text.partition(": ")
    topics = []
    for found in TOPIC.finditer(clause or text):
        if FILLER.isdisjoint(found[0].lower().split()) and not NEGATION.search(found[0].lower()):
            topics.append((found[0], WEIGHTS.get(speaker, 1) * (1 if found["specific"] else 0.4)))
    return topics


@lru_cache(maxsize=8)
def _sizer(count: Count) -> Count:
    """The size of a line with its line break. Most lines come back in the next fold."""
    return lru_cache(maxsize=4096)(lambda text: count(f"{text}\n"))
