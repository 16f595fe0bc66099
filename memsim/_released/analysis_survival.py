"""Names that `memsim.analysis.survival` once defined, and still answers to."""

from collections.abc import Mapping
from dataclasses import replace

from memsim.chat.conversation import Conversation, Probe


def planted(chat: Conversation, details: Mapping[str, str], every: int | None) -> Conversation:
    """A copy of `chat` in which the user also says each sentence early on, and `every` so often.

    `details` maps each sentence to the word that must survive. They become the copy's only probes.
    """
    messages, probes = list(chat.messages), []
    for first, (sentence, answer) in enumerate(details.items(), 1):
        places = [turn.start for turn in chat.turns[first :: every or len(chat.turns)]]
        for place in places:
            content = f"{messages[place].content} {sentence}"
            messages[place] = replace(messages[place], content=content)
        probes.append(Probe(sentence, answer, places))
    return Conversation(messages, chat.title, probes)
