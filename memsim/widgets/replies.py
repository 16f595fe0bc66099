"""A large model's recorded replies, each beside the stored request that it was given."""

from collections.abc import Iterable, Sequence

from memsim.charts.style import look, spoken
from memsim.models.recorded import Reply
from memsim.support.errors import as_list
from memsim.widgets.markup import FADED, Html, columns, marked, text
from memsim.widgets.messages import Line, column


def recorded_pair(replies: Iterable[Reply], words: str | Sequence[str] = ()) -> Html:
    """The replies from just before and just after a loss, with any of `words` marked."""
    return Html("".join(_recorded(reply, as_list(words)) for reply in replies))


def _recorded(reply: Reply, words: Sequence[str]) -> str:
    lines = []
    parts = reply.memory.split("+")
    for n, message in enumerate(reply.messages):
        part = (parts[-1] if n else "system") if message["role"] == "system" else parts[0]
        part = "question" if n == len(reply.messages) - 1 else part
        has = "<mark" in marked(message["content"], words)
        title = spoken(part) if message["role"] == "system" else message["role"]
        lines.append(Line(n, title, message["content"], look(part).colour, has))
    holds = any("<mark" in marked(m["content"], words[:1]) for m in reply.messages)
    found = f", {'with' if holds else 'without'} “{words[0]}”" if words else ""
    style = "border:1px solid #888;padding:4px 8px;white-space:pre-wrap;font-size:13px"
    both = {
        f"What the model was sent{found}": column(lines, 170, words),
        "The model's reply, unedited": f'<div style="{style}">{marked(reply.text, words)}</div>',
    }
    terms = f"{spoken(reply.memory)}, with a budget of {reply.budget:,} tokens"
    return (
        f'<div style="margin-top:10px"><b>Asked on turn {reply.turn + 1}: '
        f"“{text(reply.messages[-1]['content'])}”</b><br>"
        f'<small style="{FADED}">Recorded from a large model on {text(reply.date)}.'
        f" Memory: {text(terms)}.</small></div>{columns(both)}"
    )
