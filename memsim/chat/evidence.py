"""Find the evidence for a probe that names none, such as a user's own question and answer.

Words can match by chance, and a match that is off the subject is not evidence. The commoner an
answer is, the more we ask of the message that has it: a name counts wherever the user says it,
while a small number counts only beside a word of the question.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import Protocol

import regex

from memsim.chat.message import Message
from memsim.chat.nearest import nearest_words
from memsim.chat.probe import Probe
from memsim.support.errors import MemsimError
from memsim.text import words
from memsim.text.answers import (
    LIST_NUMBER,
    RUN,
    is_common,
    is_yes_or_no,
    key_terms,
    lines_saying,
    says,
    without_list_numbers,
)
from memsim.text.words import NEGATION, keywords, unaccented

CLAUSE_END = regex.compile(r"[.,;:!?]\s|\n| but | and ")
# Not in the middle of a word or of a number. A run of Chinese has no such edges to go by.
STARTS = rf"(?:(?=[{RUN}])|(?<![^\W{RUN}])(?!(?<=\d[-–.,:/])\d))"
ENDS = rf"(?:(?<=[{RUN}])|(?![^\W{RUN}]|[+#]|(?<=\d)[-–.,:/]\d))"
NEXT_WORD = regex.compile(r" \p{Ll}++(?<!ed|ly)")
# Days and months have capitals, but come up as often as ordinary words do.
WHEN = regex.compile(
    r"(?i)(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july"
    r"|august|september|october|november|december"
)
ASKING = {"mani", "much"}  # the stems in "how many" and "how much", which name no subject
SPEAKERS = {"assistant": "the assistant", "tool": "a tool", "system": "the system prompt"}


class Chat(Protocol):
    """What is needed of a `Conversation`, which uses this module to check its probes."""

    @property
    def messages(self) -> Sequence[Message]: ...

    @property
    def title(self) -> str: ...

    def turn_of(self, place: int) -> int: ...


def with_evidence(probe: Probe, chat: Chat) -> Probe:
    """The probe, with any evidence that it lacks taken from the messages that have its answers.

    Its evidence stays empty if nobody says them.
    """
    if not probe.evidence:
        if not any(answer.strip() for answer in probe.answers):
            raise MemsimError(f"Give the answer that you expect to {probe.question!r}.")
        evidence = _saying(chat, probe.question, probe.answers)
        if not evidence:
            _refuse_chance_matches(probe, chat)
        probe = replace(probe, evidence=evidence)
    if probe.outdated and not probe.outdated_evidence:
        old = {place for text in probe.outdated for place in _saying_old(chat, probe, text)}
        probe = replace(probe, outdated_evidence=sorted(old - set(probe.evidence)))
    return probe


def scorable(probes: Sequence[Probe], chat: Chat) -> list[Probe]:
    """The probes with their evidence. Any whose answer is never said is refused by name."""
    found = [with_evidence(probe, chat) for probe in probes]
    if unsaid := [probe for probe in found if not probe.evidence]:
        named = [_not_said(probe.question, probe.answers[0], chat) for probe in unsaid[:5]]
        more = [f"There are {len(unsaid) - 5} more like this."] if len(unsaid) > 5 else []
        raise MemsimError(" ".join([*named, *more, "Write each answer in the chat's own words."]))
    return found


def refuse_unsaid_outdated(probes: Sequence[Probe], chat: Chat) -> None:
    """An old answer that nobody gave could never be sent, which would flatter every memory."""
    for probe in probes:
        for old in () if probe.outdated_evidence else probe.outdated:
            if not _saying_old(chat, with_evidence(probe, chat), old):
                _refuse_chance_matches(Probe(probe.question, [old]), chat)
                said = _not_said(probe.question, old, chat, "the old answer")
                raise MemsimError(f"{said} Write it in the chat's own words.")


def _not_said(question: str, answer: str, chat: Chat, what: str = "the answer") -> str:
    said = f"Nobody in {chat.title!r} gives {what} to {question!r} ({answer!r})."
    texts = [message.content for message in chat.messages]
    if nearest := nearest_words(texts, answer, question):
        place, words_there = nearest
        where = f"on turn {turn}" if (turn := chat.turn_of(place)) else "before the first turn"
        said += f" The nearest words are {words_there!r}, {where}."
    return said


def has_answer(text: str, probe: Probe, chat: Chat) -> bool:
    """Whether a summary or a fact gives the answer.

    A small number turns up anywhere, so its line must also have a word of the question or of the
    latest evidence: "2 children" counts, and "boil for 2 minutes" does not.
    """
    for answer in filterfalse(is_yes_or_no, probe.answers):
        for line in lines_saying(text, answer):
            if not is_common(answer):
                return True
            near = [probe.question, *(chat.messages[n].content for n in probe.evidence[-5:])]
            others = set(keywords(line)) - {*keywords(answer), "user"}
            if not others or not others.isdisjoint(keywords(" ".join(near))):
                return True
    return False


def evidence_note(probe: Probe, chat: Chat, stop: int) -> str:
    """Where the answer was said in `chat.messages[:stop]`. Empty if it was not."""
    said = [place for place in with_evidence(probe, chat).evidence if place < stop]
    if not said:
        return ""
    turns = [str(n) for n in dict.fromkeys(map(chat.turn_of, said))]
    listed = ("..., " if len(turns) > 6 else "") + ", ".join(turns[-6:])
    where = f"turns {listed}" if len(turns) > 1 else f"turn {listed}"
    message = chat.messages[max(said, key=lambda n: (chat.messages[n].role == "user", n))]
    answers = _answers(probe.question, probe.answers)
    note = f'The answer was said in {where}: "{_quote(message.content, answers)}"'
    if message.role != "user":
        note += f"\nThose are the words of {SPEAKERS.get(message.role)}, not of the user."
    for later in range(stop - 1, said[-1], -1):
        if any(answer.is_phrase_in(chat.messages[later].content) for answer in answers):
            note += (
                f"\nTurn {chat.turn_of(later)} has the same words. It was not counted, as it "
                "does not seem to be about this question."
            )
            break
    return note


class _Answer:
    """One answer, and the question that it is for."""

    def __init__(self, question: str, text: str) -> None:
        self.text = text.strip()
        self.stems = _stems(text)
        self.topic = set(words.search_terms(question)) - set(self.stems) - ASKING
        self.asks_in_the_negative = bool(NEGATION.search(unaccented(question).lower()))
        spelt = r"\s+".join(map(regex.escape, unaccented(text).split()))
        # Letter case matters only where it is all that tells Will from will.
        self.phrase = regex.compile(rf"{STARTS}(?{'i' if self.stems else ''}:{spelt}){ENDS}")

    def is_phrase_in(self, text: str) -> bool:
        return bool(self.phrase.search(self._plain(text)))

    def is_reordered_in(self, text: str) -> bool:
        """Whether its keywords stand together in any order, as "red car" in "the car is red"."""
        if not self.stems or not says(text, [self.text]):
            return False
        found = _stems(self._plain(text))
        starts = range(len(found) - len(self.stems) + 1)
        return any(sorted(found[n : n + len(self.stems)]) == sorted(self.stems) for n in starts)

    def is_in(self, text: str) -> bool:
        return self.is_phrase_in(text) or self.is_reordered_in(text)

    def negations_in(self, text: str) -> list[str]:
        """If it follows a "not" or the like each time, the words that lead up to it."""
        plain = self._plain(text)
        leads = (plain[max(m.start() - 80, 0) : m.start()] for m in self.phrase.finditer(plain))
        clauses = [CLAUSE_END.split(lead.lower())[-1] for lead in leads]
        return clauses if all(map(NEGATION.search, clauses)) else []

    def is_denied_in(self, text: str) -> bool:
        """As "Leeds" is in "I don't live in Leeds", for the question "Where do I live?"."""
        return not self.asks_in_the_negative and any(map(self.is_about_it, self.negations_in(text)))

    def is_ordinary_word_in(self, text: str) -> bool:
        """Whether it is one word that the text writes in lower case, and so is no name or code."""
        spellings = self.phrase.findall(self._plain(text))
        return any(spelt.isalpha() and spelt.islower() for spelt in spellings)

    def describes_another_thing_in(self, text: str) -> bool:
        """As "red" does in "red lentils", but "beagle" does not in "a beagle called Max"."""
        plain = self._plain(text)
        following = (NEXT_WORD.match(plain, found.end()) for found in self.phrase.finditer(plain))
        return all(word and keywords(word[0]) for word in following)

    def is_about_it(self, text: str) -> bool:
        return not self.topic.isdisjoint(words.search_terms(text))

    def is_on_the_subject(self, chat: Chat, place: int) -> bool:
        """Whether its sentence has a word of the question, or it stands alone, as in "I am 34"."""
        message = chat.messages[place]
        before = chat.messages[place - 1].content.strip() if place else ""
        asked = words.sentences(before)[-1] if before.endswith(("?", "？")) else ""
        for sentence in filter(self.is_in, words.sentences(self._plain(message.content))):
            if self.is_about_it(sentence):
                return True
            if message.role != "user":
                continue
            if not self.topic or self.is_about_it(asked):
                return True
            clauses = filter(self.is_in, CLAUSE_END.split(sentence))
            is_bare_reply = asked and _stems(message.content) == self.stems
            if not is_bare_reply and any(_stems(clause) == self.stems for clause in clauses):
                return True
        return False

    def _plain(self, text: str) -> str:
        is_numbered = LIST_NUMBER.search(self.text)
        return unaccented(text if is_numbered else without_list_numbers(text))


def _stems(text: str) -> list[str]:
    return [words.stem(term) for term in key_terms(text)]


def _answers(question: str, texts: Sequence[str]) -> list[_Answer]:
    """Those that can be looked for. A "no" in a chat never shows which question it answers."""
    return [_Answer(question, text) for text in texts if text.strip() and not is_yes_or_no(text)]


def _saying(chat: Chat, question: str, texts: Sequence[str]) -> list[int]:
    return sorted({place for one in _answers(question, texts) for place in _giving(chat, one)})


def _saying_old(chat: Chat, probe: Probe, text: str) -> list[int]:
    """Even away from the subject, it counts if the user says it just once before the new answer."""
    if found := _saying(chat, probe.question, [text]):
        return found
    earlier = enumerate(chat.messages[: max(probe.evidence, default=0) + 1])
    by_user = [(place, message.content) for place, message in earlier if message.role == "user"]
    olds = _answers(probe.question, [text])
    found = [place for place, said in by_user if any(old.is_phrase_in(said) for old in olds)]
    return found if len(found) == 1 else []


def _giving(chat: Chat, answer: _Answer) -> list[int]:
    """The messages that give one answer."""
    texts = [message.content for message in chat.messages]
    exact = [n for n, text in enumerate(texts) if answer.is_phrase_in(text)]
    found = exact or [n for n, text in enumerate(texts) if answer.is_reordered_in(text)]
    affirmed = [n for n in found if not answer.negations_in(texts[n])]
    found = affirmed or [n for n in found if not answer.is_denied_in(texts[n])]
    on_the_subject = [n for n in found if answer.is_on_the_subject(chat, n)]
    own = [n for n in found if chat.messages[n].role == "user"]
    if is_common(answer.text if exact else " ".join(answer.stems)):
        is_long = answer.text.isdecimal() and len(answer.text) > 2
        return on_the_subject or (own if is_long and len(own) == 1 else [])
    if answer.text[0].isupper():  # Bath is not a bath, if the chat tells them apart
        capitalised = [n for n in found if not answer.is_ordinary_word_in(texts[n])]
        found = sorted({*capitalised, *on_the_subject}) if capitalised else found
        own = [n for n in own if n in found]
    is_ordinary = any(answer.is_ordinary_word_in(texts[n]) for n in found)
    if is_ordinary or WHEN.fullmatch(answer.text):
        by_itself = [n for n in own if not answer.describes_another_thing_in(texts[n])]
        # With no word of the question beside it, only a single mention shows which is meant.
        own = [n for n in own if n in on_the_subject] or (by_itself if len(by_itself) == 1 else [])
        turns = set(map(chat.turn_of, own))
        return [n for n in found if n in on_the_subject or chat.turn_of(n) in turns]
    if not own:
        return found
    # Anyone else's words count if they brought the answer up, echo it at once, or are on topic.
    turns = set(map(chat.turn_of, own))
    return [n for n in found if n < own[0] or chat.turn_of(n) in turns or n in on_the_subject]


def _refuse_chance_matches(probe: Probe, chat: Chat) -> None:
    """An answer that was matched nowhere may be one that words alone cannot find."""
    advice = "Give a few words from the chat that answer it"
    answers = _answers(probe.question, probe.answers)
    if not answers:
        raise MemsimError(
            f"{probe.answers[0]!r} does not show which message answers {probe.question!r}. "
            f"{advice}."
        )
    for message in sorted(chat.messages, key=lambda message: message.role != "user"):
        if matching := [answer for answer in answers if answer.is_in(message.content)]:
            raise MemsimError(
                f"The chat has {matching[0].text!r}, but not clearly as the answer to "
                f'{probe.question!r}: "{_quote(message.content, matching)}" {advice}, or reword '
                "the question to use a word from that part of the chat."
            )


def _quote(text: str, answers: Sequence[_Answer]) -> str:
    """The first sentence that has any of the answers, on one short line."""
    sentences = words.sentences(text) or [""]
    sentence = max(sentences, key=lambda one: any(answer.is_in(one) for answer in answers))
    quote = " ".join(sentence.split())
    return quote if len(quote) <= 90 else f"{quote[:87]}..."
