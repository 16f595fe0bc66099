"""Names that `memsim.analysis.survival` once defined, and still answers to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from memsim.chat.conversation import Conversation, Probe
from memsim.chat.tokens import cut, get_tokenizer
from memsim.core.folding import Generation
from memsim.text.summarisers import Summariser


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


def refold(
    chat: Conversation, generations: Sequence[Generation], summariser: Summariser, words: int
) -> list[Generation]:
    """What another summariser writes from the same chunks, in so many words."""
    count, text, made = get_tokenizer("words").count, "", []
    for generation in generations:
        messages = [chat.messages[place] for place in generation.folded]
        text = cut(summariser(text, messages, words, count), words, count)
        made.append(replace(generation, text=text))
    return made
