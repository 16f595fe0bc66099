"""A row that holds a question and its reply, and perhaps the exchanges that came before them."""

from collections.abc import Mapping
from typing import Any

from memsim.chat.message import Message
from memsim.readers.fields import as_text, fields_of, parsed
from memsim.readers.notices import Notices, UnusableChat, quoted
from memsim.readers.openai import is_message, messages_in
from memsim.readers.speakers import role_of, side_of


def is_exchange(fields: Mapping[str, Any]) -> bool:
    return fields.keys() >= {"prompt", "response"} and not fields.keys() >= {"role", "text"}


def exchange_in(fields: Mapping[str, Any], time: float | None = None) -> list[Message]:
    """The question, with any input that goes with it, and the reply."""
    asked = dict.fromkeys(as_text(fields.get(name)) for name in ("prompt", "context"))
    pair = {"user": "\n\n".join(filter(None, asked)), "assistant": as_text(fields["response"])}
    return [Message(role, text, time=time) for role, text in pair.items() if text]


def history_in(fields: Mapping[str, Any], place: str, notices: Notices) -> list[Message]:
    """The earlier messages: pairs of texts as in Alpaca's format, or exchanges, or messages."""
    history = parsed(fields.get("history")) or []
    messages = []
    for item in history if isinstance(history, list) else [history]:
        inner = fields_of(item)
        if isinstance(item, list) and len(item) == 2:
            messages += exchange_in({"prompt": item[0], "response": item[1]})
        elif is_exchange(inner):
            messages += exchange_in(inner)
        elif is_message(item):
            role = side_of(as_text(inner["role"])) or role_of(inner["role"])
            messages += messages_in(inner | {"role": role}, place, notices)
        else:
            raise UnusableChat(
                f"memsim cannot tell who said {quoted(item)} in its history. Write the history "
                "as a JSON list of [question, reply] pairs"
            )
    return messages
