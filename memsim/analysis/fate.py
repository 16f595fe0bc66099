"""What became of one message: whether a request has it, and if not, why, in one short sentence.

There is no expected answer here, unlike in `explain`. A message that is sent whole is plain to see.
In a summary or a fact we can only look for its key words, so we name any that are missing.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from memsim.analysis.run import Run
from memsim.chat.message import Message
from memsim.chat.probe import Probe
from memsim.core.passage import is_note
from memsim.core.request import Request
from memsim.memory.summarisers import FILLER, TOPICS
from memsim.text.asking import is_question
from memsim.text.words import NEGATION, keywords, sentences, words

NEXT_MESSAGE = "…"  # it stands for the question, when none has been asked yet
SPEAKER = re.compile(rf"^(?:User: |AI: |{TOPICS})")


class Fate(NamedTuple):
    sent: str  # "yes", "no" or "partly", or "" if there is nothing to say yet
    sentence: str
    words: Sequence[str] = ()  # what to mark in the request


def fate_of(place: int | None, request: Request, run: Run) -> Fate:
    """The fate of the message at `place`, in a request that was made at the end of a run."""
    if request.overflow:
        return Fate("no", "Refused. Your message alone does not fit in this budget.")
    if place is None:
        return Fate("", "There is no message to follow yet.")
    if place == len(run.chat.messages):
        return Fate("yes", "Sent. Your latest message always is.")
    said = run.chat.messages[place].content
    if any(p.text is None and place in p.sources for p in request.passages):
        return Fate("yes", "Sent, word for word.", [said])
    name = run.memory.name
    if name == "summary":
        return _in_summary(place, request, run)
    if "facts" in name:
        return _in_facts(place, request, run)
    if request.question.content == NEXT_MESSAGE and name == "search":
        return Fate("", "It depends on what you ask next.")
    cause = run.explain(Probe(request.question.content, evidence=[place])).causes[-1]
    if cause.code == "evicted":
        return Fate("no", f"Not sent. Pushed out at turn {cause.turn}.")
    if cause.code == "ranked":
        return Fate("no", "Not sent. It matches, but there was no room left for it.")
    asked = list(_key_words(request.question.content).values())
    if not keywords(request.question.content):
        return Fate("no", "Not sent. Your latest message has no keyword to search for.")
    if not 0 < len(asked) < 4 or not is_question(request.question.content):
        return Fate("no", "Not sent. It shares no keyword with your latest message.")
    return Fate("no", f"Not sent. It does not have the word {_listed(asked, 'or')}.")


def words_kept(place: int, request: Request) -> list[str]:
    """The key words of the message at `place` that the request's summary or facts have."""
    messages = request.chat.messages
    stems = _in_notes(place, request)
    return [word for root, word in _key_words(messages[place].content).items() if root in stems]


def _in_notes(place: int, request: Request) -> set[str]:
    """A fact that is said twice is stored once, so another message's note may have the words."""
    notes = [passage for passage in request.passages if is_note(passage)]
    own = " ".join(note.text or "" for note in notes if note.sources == range(place, place + 1))
    traces = _traces(place, [note.text or "" for note in notes], request.chat.messages)
    return traces.union(_stems(own))


def _in_summary(place: int, request: Request, run: Run) -> Fate:
    messages = run.chat.messages
    since = [one for one in run.state("summary").generations if one.folded.stop > place]
    if not since:
        return Fate("no", "Not sent. Your latest message leaves no room for it.")
    # What one summary drops cannot come back, so a word that returns is from another message.
    left = set(_key_words(messages[place].content))
    for lost in since:
        left &= _traces(place, [lost.text], messages)
        if not left:
            break
    else:
        if kept := [word for word in words_kept(place, request) if _stems(word) & left]:
            return _kept(kept, messages[place].content, "in the summary")
        return Fate("no", "Not sent. The summary was cut short to fit your latest message.")
    if not run.by_rules:  # a model may have said the same thing in other words
        return Fate("no", f"Not found. Its key words left the summary after turn {lost.turn}.")
    return Fate("no", f"Not sent. Dropped when the summary was rewritten after turn {lost.turn}.")


def _in_facts(place: int, request: Request, run: Run) -> Fate:
    messages = run.chat.messages
    own = [passage for passage in request.passages if is_note(passage) and passage.start == place]
    changes = run.state("facts").changes
    noted = {change.text for change in changes if change.place == place}
    replacing = [change for change in changes if change.replaced in noted and change.place > place]
    if replacing and not own:
        return Fate("no", f"Not sent. A newer fact replaced it at turn {replacing[-1].turn}.")
    if (kept := words_kept(place, request)) or own:
        return _kept(kept, messages[place].content, "as facts" if len(own) > 1 else "as a fact")
    if noted:
        return Fate("no", "Not sent. It was noted, but there was no room left for it.")
    if run.memory.name != "facts":
        return Fate(
            "no", "Not sent. It is too old for the window, and nothing else brought it back."
        )
    return Fate("no", "Not sent. No fact was noted from it.")


def _kept(kept: Sequence[str], message: str, how: str) -> Fate:
    if missing := [word for word in _key_words(message).values() if word not in kept]:
        return Fate("partly", f"Partly sent, {how}, without {_listed(missing, 'and')}.", kept)
    return Fate("yes", f"Sent, {how}.", kept)


def _traces(place: int, texts: Iterable[str], messages: Sequence[Message]) -> set[str]:
    """The stems of a message's key words, in the lines that no other message is more like."""
    own = set(_key_words(messages[place].content))
    found: set[str] = set()
    for sentence in sentences("\n".join(texts)):
        for line in SPEAKER.sub("", sentence).split("; "):
            stems = _stems(line)
            if shared := stems & own:
                most = max(len(stems & _stems(one.content)) for one in messages)
                if len(stems & _stems(messages[place].content)) == most:
                    found |= shared
    return found


def _key_words(message: str) -> dict[str, str]:
    """By stem, the words that carry a message's meaning, as it spells them."""
    spellings = {word.casefold(): word for word in re.findall(r"\w[\w'’]*", message)}
    return {
        root: spellings.get(word, word).removesuffix("'s")
        for word in words(message)
        for root in _stems(word)
        if word not in FILLER
    }


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    """The stems of its keywords. "Don't", "never" and their like all count as "not"."""
    return frozenset(keywords(NEGATION.sub("not", text.lower().replace("’", "'"))))


def _listed(found: Sequence[str], joint: str) -> str:
    quoted = [f"“{word[:30]}”" for word in found]
    if len(quoted) > 3:
        quoted[2:] = [f"{len(quoted) - 2} others"]
    return f"{', '.join(quoted[:-1])} {joint} {quoted[-1]}" if len(quoted) > 1 else quoted[0]
