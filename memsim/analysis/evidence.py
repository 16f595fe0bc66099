"""Find the evidence for a probe that names none, such as a user's own question and answer.

Words can match by chance. So the user's own messages come first, and `evidence_note` says where
the words were found and what is doubtful about the match.
"""

from collections.abc import Sequence
from dataclasses import replace

import regex

from memsim.chat.conversation import Conversation, Probe
from memsim.support.errors import MemsimError
from memsim.text import words
from memsim.text.words import NEGATION, RUN, keywords, says, unaccented

CLAUSE_END = regex.compile(r"[.,;:!?]\s|\n| but | and ")
# Not in the middle of a word or of a number. A run of Chinese has no such edges to go by.
STARTS = rf"(?:(?=[{RUN}])|(?<![^\W{RUN}])(?!(?<=\d[-–.,:/])\d))"
ENDS = rf"(?:(?<=[{RUN}])|(?![^\W{RUN}]|[+#]|(?<=\d)[-–.,:/]\d))"

# How well a message matches an answer.
NONE, SCATTERED, NEGATED, PHRASE = range(4)
DOUBTS = {
    SCATTERED: "the answer's words are there, but not as that phrase",
    NEGATED: 'the answer follows a "not" or the like',
}
SPEAKERS = {"assistant": "the assistant", "tool": "a tool", "system": "the system prompt"}


def with_evidence(probe: Probe, chat: Conversation) -> Probe:
    """The probe, with any evidence that it lacks taken from the messages that have its answers."""
    if not probe.evidence:
        if not any(answer.strip() for answer in probe.answers):
            raise MemsimError(f"Give the answer that you expect to {probe.question!r}.")
        probe = replace(probe, evidence=_saying(chat, probe.question, probe.answers))
    if probe.outdated and not probe.outdated_evidence:
        old = set(_saying(chat, probe.question, probe.outdated)) - set(probe.evidence)
        probe = replace(probe, outdated_evidence=sorted(old))
    return probe


def evidence_note(probe: Probe, chat: Conversation, stop: int) -> str:
    """Where the answer was said in `chat.messages[:stop]`, and any doubt. Empty if it was not."""
    said = [place for place in with_evidence(probe, chat).evidence if place < stop]
    if not said:
        return ""
    turns = [str(n) for n in dict.fromkeys(map(chat.turn_of, said))]
    listed = ("..., " if len(turns) > 6 else "") + ", ".join(turns[-6:])
    where = f"turns {listed}" if len(turns) > 1 else f"turn {listed}"
    message = chat.messages[max(said, key=lambda n: (chat.messages[n].role == "user", n))]
    answer = _Answer(probe.question, probe.answers)
    sentence = max(words.sentences(message.content) or [""], key=answer.match)
    quote = " ".join(sentence.split())
    quote = quote if len(quote) <= 90 else f"{quote[:87]}..."
    note = f'The answer was said in {where}: "{quote}"'
    if message.role != "user":
        note += f"\nThose are the words of {SPEAKERS.get(message.role)}, not of the user."
    doubt = DOUBTS.get(answer.match(message.content))
    if not doubt and answer.common and not answer.on_topic(message.content):
        doubt = "so short an answer can turn up by chance"
    if doubt:
        note += f"\nThis match is doubtful: {doubt}."
    later = range(stop - 1, said[-1], -1)
    if other := next(
        (n for n in later if answer.match(chat.messages[n].content, False) == PHRASE), 0
    ):
        note += (
            f"\nTurn {chat.turn_of(other)} has the same words. It was not counted, as it is "
            "doubtful that they answer this question."
        )
    return note


class _Answer:
    """The ways to say one answer, and the question that it is for."""

    def __init__(self, question: str, answers: Sequence[str]) -> None:
        answers = [answer for answer in answers if answer.strip()]
        self.phrase = regex.compile("|".join(map(_phrase, answers)) or "(?!)")
        self.loose = [answer for answer in answers if keywords(answer)]
        self.numbered = any(map(words.LIST_NUMBER.search, answers))
        self.topic = set(keywords(question)) - set(keywords(" ".join(answers)))
        # A small number, one letter or a word like "yes" turns up in any chat.
        self.common = all(
            regex.fullmatch(r"\d{0,3}|.|yes|no|one|two|three", "".join(keywords(answer)))
            for answer in answers
        )

    def match(self, text: str, loosely: bool = True) -> int:
        plain = unaccented(text if self.numbered else words.without_list_numbers(text))
        best = NONE
        for found in self.phrase.finditer(plain):
            before = plain[max(found.start() - 80, 0) : found.start()]
            if not NEGATION.search(CLAUSE_END.split(before.lower())[-1]):
                return PHRASE
            best = NEGATED
        return best or (SCATTERED if loosely and says(text, self.loose) else NONE)

    def on_topic(self, text: str) -> bool:
        """Whether a sentence has both the answer and a word of the question."""
        return any(
            not self.topic.isdisjoint(keywords(sentence)) and self.match(sentence)
            for sentence in words.sentences(text)
        )


def _saying(chat: Conversation, question: str, answers: Sequence[str]) -> list[int]:
    """The best matches there are: the very phrase, the phrase after a "not", or just its words."""
    answer = _Answer(question, answers)
    messages = chat.messages
    matches = [answer.match(message.content, loosely=False) for message in messages]
    matches = matches if any(matches) else [answer.match(message.content) for message in messages]
    best = max(matches, default=NONE)
    found = [place for place, match in enumerate(matches) if match and match == best]
    if answer.common:
        found = [place for place in found if answer.on_topic(messages[place].content)] or found
    own = [place for place in found if messages[place].role == "user"]
    if not own:
        return found
    # Anyone else's words count if they brought the answer up, echo it at once, or are on topic.
    turns = set() if answer.common else set(map(chat.turn_of, own))
    return [
        place
        for place in found
        if messages[place].role == "user"
        or (turns and (place < own[0] or chat.turn_of(place) in turns))
        or answer.on_topic(messages[place].content)
    ]


def _phrase(answer: str) -> str:
    """Letter case matters only where it is all that tells Will from will."""
    spelt = r"\s+".join(map(regex.escape, unaccented(answer).split()))
    return rf"{STARTS}(?{'i' if keywords(answer) else ''}:{spelt}){ENDS}"
