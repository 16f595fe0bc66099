"""Reasoning that was saved inside a reply's text. It is not sent again, so it is left out."""

import re
from dataclasses import replace

from memsim.chat.blocks import LEFT_OUT
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.readers.notices import Notices

TAGS = r"(?:\w+:)?(?:think(?:ing)?|thoughts?|reason(?:ing)?|antthinking|scratchpad)"
# How reasoning opens and closes at the start of a reply. Further in, a reply may be about the tag.
WRAPPERS = [
    (rf"<{TAGS}(?: [^<>]*)?>", rf"</{TAGS}>"),
    (r"<details[^<>]*>\s*<summary>\W*(?:thought|thinking|reason)", "</details>"),
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    (r"<\|channel\|>analysis", r"<\|channel\|>final<\|message\|>"),
    (r"\[think\]", r"\[/think\]"),
    ("◁think▷", "◁/think▷"),
    (":::thinking", ":::"),
]
# A reply that was cut short never closes its reasoning.
OPENING = [re.compile(rf"\s*{start}.*?(?:{end}|\Z)\s*", re.I | re.S) for start, end in WRAPPERS]
# Some chat templates write the opening tag themselves, so the reply has only the closing one.
UNOPENED = re.compile(r"(?:(?!<think>|```).)*?(?<![`'\" ])</think>\s*", re.S)
# Open WebUI marks its blocks with a type, and puts one before each round of tools.
TYPED = re.compile(r"^<details type=\"reasoning\".*?(?:</details>|\Z)\s*", re.S | re.M)
MARKS = re.compile(r"<|◁|\[think|:::", re.I)


def without_reasoning(chat: Conversation, notices: Notices) -> Conversation:
    """An agent's log stays as it is, since its text is what the agent really sent again."""
    if chat.log or not any(map(_may_reason, chat.messages)):
        return chat
    messages = list(chat.messages)
    for place, message in enumerate(messages):
        if _may_reason(message) and (reply := _reply_in(message.content)) != message.content:
            notices.tally(LEFT_OUT, "reasoning steps")
            messages[place] = replace(message, content=reply)
    return replace(chat, messages=messages)


def _may_reason(message: Message) -> bool:
    return message.role == "assistant" and bool(MARKS.search(message.content))


def _reply_in(text: str) -> str:
    text = TYPED.sub("", text)
    start = 0
    while found := next(filter(None, (pattern.match(text, start) for pattern in OPENING)), None):
        start = found.end()
    if not start and "</think>" in text and (found := UNOPENED.match(text)):
        start = found.end()
    return text[start:]
