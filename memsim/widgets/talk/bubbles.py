"""The pieces of a chat, for a `ChatPane`. Arguments are plain text unless they are `Html`."""

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from memsim.widgets.markup import Html, marked, text
from memsim.widgets.talk.pane import LONGEST

MOST = 200  # messages shown of one request


def bubble(words: str, user: bool = True, by: str = "") -> Html:
    """A message. `by` is a small line above it that says who or what wrote it."""
    writer = f"<small>{text(by)}</small>" if by else ""
    return Html(f'<div class="mc-bubble{" mc-user" * user}">{writer}{_shown(words)}</div>')


def pickable(words: str, action: str, value: object, picked: bool) -> Html:
    """A user's message that can be clicked. It is outlined once it has been `picked`."""
    return Html(
        f'<button class="mc-bubble mc-user" {_does(action, value)} '
        f'aria-pressed="{str(picked).lower()}">{_shown(words)}</button>'
    )


def gap(words: str) -> Html:
    """A dashed line that stands for messages which are not shown."""
    return Html(f'<div class="mc-gap">{text(words)}</div>')


def button(name: str, action: str, value: object = "", is_next: bool = False) -> Html:
    """`is_next` marks the one to press next, which also takes over the keyboard's focus."""
    return Html(f"<button {_does(action, value)}{' data-next' * is_next}>{text(name)}</button>")


def suggestion(message: str, is_next: bool = False) -> Html:
    """A button that sends its own text as a message."""
    return button(message, "say", message, is_next)


def tick_box(name: str, action: str, ticked: bool) -> Html:
    """Its action is given "True" or "False"."""
    box = f'<input type="checkbox" {_does(action, "on")}{" checked" * ticked}>'
    return Html(f"<label>{box}{text(name)}</label>")


def quiet(words: str) -> Html:
    return Html(f'<p class="mc-quiet">{_shown(words)}</p>')


def fold(title: str, body: str, key: str, opened: bool = False) -> Html:
    """`body` is HTML. A fold that the reader has opened stays open for as long as its `key`."""
    named = f'data-key="{html.escape(key)}"'
    summary = f"<summary {named}>{_shown(title)}</summary>"
    return Html(f"<details {named}{' open' * opened}>{summary}{body}</details>")


def request(messages: Sequence[Mapping[str, Any]], words: Iterable[str] = ()) -> Html:
    """A list of API messages as a chat, with any of `words` marked."""
    shown = []
    for number, message in enumerate(messages):
        role = message["role"]
        content = str(message["content"]).strip()
        body = marked(content, list(words)) if words and len(content) < 1500 else content
        from_app = "Added by the app" if number else "System prompt, added by the app"
        writer = {"user": "", "assistant": "", "system": from_app}.get(role, role)
        shown.append(bubble(body, role == "user", writer))
    if (hidden := len(shown) - MOST) > 0:
        shown[MOST // 2 : -MOST // 2] = [gap(f"{hidden:,} more messages")]
    return Html(f'<div class="mc-request" tabindex="0">{"".join(shown)}</div>')


def _does(action: str, value: object) -> str:
    return f'data-do="{html.escape(action)}" value="{html.escape(str(value))}"'


def _shown(words: str) -> str:
    return words if isinstance(words, Html) else text(words, LONGEST)
