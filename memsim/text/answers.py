"""Whether a text that was derived from a chat, such as a summary, still gives a probe's answer."""

from memsim.chat.conversation import Conversation, Probe
from memsim.text.words import keywords, lines_saying


def has_answer(text: str, probe: Probe, chat: Conversation) -> bool:
    """Whether a summary or a fact gives the answer.

    A small number turns up anywhere, so its line must also have a word of the question or of the
    latest evidence: "2 children" counts, and "boil for 2 minutes" does not.
    """
    for answer in probe.answers:
        for line in lines_saying(text, answer):
            if len(answer) > 2 or not answer.isdigit():
                return True
            near = [probe.question, *(chat.messages[n].content for n in probe.evidence[-5:])]
            others = set(keywords(line)) - {answer, "user"}
            if not others or not others.isdisjoint(keywords(" ".join(near))):
                return True
    return False
