"""A large model's recorded replies, each under the stored request that it was given."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from memsim.charts.style import spoken
from memsim.models.recorded import Reply
from memsim.support.errors import as_list
from memsim.widgets.markup import (
    Html,
    any_of,
    columns,
    counted,
    excerpt,
    fold,
    joined,
    marked,
    quiet,
    verdict,
)
from memsim.widgets.talk import bubbles


def recorded_pair(replies: Iterable[Reply], words: str | Sequence[str] = ()) -> Html:
    """The replies from just before and just after a loss, with any of `words` marked.

    The first of `words` is the one that was lost.
    """
    both = list(replies)
    cards = {f"Asked on turn {one.turn + 1}": _recorded(one, as_list(words)) for one in both}
    terms = (
        f"Recorded from a large model on {one.date}. Its memory was a {spoken(one.memory)}, with a "
        f"budget of {one.budget:,} tokens."
        for one in both
    )
    return joined([columns(cards, level=True), *map(quiet, dict.fromkeys(terms))])


def _recorded(reply: Reply, words: Sequence[str]) -> Html:
    *earlier, question = (message["content"] for message in reply.messages)
    lost = any_of(words[:1])
    shown = []
    if words:
        holds = any(map(lost.search, earlier))
        said = f"The request {'has' if holds else 'does not have'} “{words[0]}”."
        shown.append(verdict(said, "yes" if holds else "no"))
    for has_it, alike in groupby(reply.messages[:-1], lambda m: bool(lost.search(m["content"]))):
        messages = list(alike)
        if has_it:
            shown += (
                bubbles.bubble(excerpt(m["content"], words, 300), m["role"] == "user")
                for m in messages
            )
        else:
            shown.append(bubbles.gap(f"{counted(len(messages), 'other message')} sent"))
    answer = bubbles.bubble(marked(reply.text, words), False, "The model's reply, unedited")
    whole = fold("Read the whole request", bubbles.request(reply.messages, words), str(reply.turn))
    return joined([*shown, bubbles.bubble(question), answer, whole])
