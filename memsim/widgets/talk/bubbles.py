"""The pieces of a chat, for a `ChatPane`. Arguments are plain text unless they are `Html`."""

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from memsim.chat.conversation import Conversation
from memsim.widgets.markup import Html, colour_of, marked, text
from memsim.widgets.talk.pane import LONGEST

MOST = 200  # messages shown of one request
ALL_TEXT = 200_000  # characters shown of one request, shared among its messages


def bubble(words: str, user: bool = True, by: str = "", left_out: bool = False) -> Html:
    """A message. `by` is a small line above it that says who or what wrote it."""
    writer = f"<small>{text(by)}</small>" if by else ""
    kind = "m-bubble" + " m-user" * user + " m-left-out" * left_out
    return Html(f'<div class="{kind}">{writer}{_shown(words)}</div>')


def pickable(words: str, action: str, value: object, picked: bool) -> Html:
    """A user's message that can be clicked. It is outlined once it has been `picked`."""
    return Html(
        f'<button class="m-bubble m-user" {_does(action, value)} '
        f'aria-pressed="{str(picked).lower()}">{_shown(words)}</button>'
    )


def gap(words: str) -> Html:
    """A dashed line that stands for messages which are not shown."""
    return Html(f'<div class="m-gap">{text(words)}</div>')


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


def step(body: str, part: str) -> Html:
    """What the app did after a message, in the colour of that `part`. `body` is HTML."""
    return Html(f'<div class="m-step" {colour_of(part)}>{body}</div>')


def column(messages: Iterable[str]) -> Html:
    """Bubbles one under another. Inside a fold it scrolls, and the keyboard can reach it."""
    return Html(f'<div class="m-request" tabindex="0">{"".join(messages)}</div>')


def request(messages: Sequence[Mapping[str, Any]], words: Iterable[str] = ()) -> Html:
    """A list of API messages as a chat, with any of `words` marked."""
    shown = []
    room = min(LONGEST, ALL_TEXT // min(len(messages), MOST)) if messages else 0
    for number, message in enumerate(messages):
        role = message["role"]
        tools = (call["function"] for call in message.get("tool_calls", ()))
        calls = [f"Asks for {tool['name']} {tool['arguments']}" for tool in tools]
        content = "\n".join([str(message["content"] or ""), *calls]).strip()
        body = (
            marked(content, list(words)) if words and len(content) < 1500 else text(content, room)
        )
        from_app = "Added by the app" if number else "System prompt, added by the app"
        writer = {"user": "", "assistant": "", "system": from_app}.get(role, "Tool's result")
        shown.append(bubble(body, role == "user", writer))
    if (hidden := len(shown) - MOST) > 0:
        shown[MOST // 2 : -MOST // 2] = [gap(f"{hidden:,} more messages")]
    return column(shown)


def whole_chat(chat: Conversation) -> Html:
    """Every message of a chat, under the number of its turn."""
    before = chat.messages[: chat.turns[0].start]
    shown = [bubble(message.shown, False, message.role.capitalize()) for message in before]
    for turn in chat.turns:
        shown.append(gap(f"turn {turn.number}"))
        shown += (bubble(message.shown, message.role == "user") for message in turn.messages)
    return column(shown)


def _does(action: str, value: object) -> str:
    return f'data-do="{html.escape(action)}" value="{html.escape(str(value))}"'


def _shown(words: str) -> str:
    return text(words, LONGEST)
