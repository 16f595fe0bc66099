"""Claude's export: a list of messages, which in newer files holds every edit and retry."""

import re
from collections.abc import Mapping
from typing import Any

from memsim.chat.blocks import LEFT_OUT, kind_of, text_of
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.readers.branches import branch, link_of
from memsim.readers.fields import as_dict, as_list, as_text, fields_of, title_of
from memsim.readers.notices import Notices, quoted
from memsim.readers.speakers import role_of
from memsim.readers.times import time_of

TOOLS = "tool calls and results"
NOT_SPEECH = {"reasoning": "reasoning steps", "call": TOOLS, "result": TOOLS}
STAND_IN = re.compile(r"```\n[^`\n]{0,80}not supported on your current device[^`\n]{0,20}\n```\n*")
IMAGE_NAME = re.compile(r"\.(png|jpe?g|gif|webp|heic)$", re.I)


def read(record: Mapping[str, Any], notices: Notices) -> Conversation:
    """Read one conversation. The text of an attachment is part of its message."""
    messages = []
    items = [fields_of(raw) for raw in as_list(record.get("chat_messages"))]
    for place in branch(list(map(link_of, items)), as_text(fields_of(record).get("leaf")), notices):
        item = items[place]
        text = _text(item["raw"], notices)
        if text and (role := role_of(item.get("role"))) != "tool":
            messages.append(Message(role, text, time=time_of(item.get("time"))))
    return Conversation(messages, title_of(record.get("name")), product="Claude")


def _text(raw: Mapping[str, Any], notices: Notices) -> str:
    """`text` and `content` are two renderings of one message, so only one is used."""
    blocks = as_list(raw.get("content") or None)
    pieces = [] if blocks else [STAND_IN.sub("", as_text(raw.get("text")))]
    has_speech = "text" in map(kind_of, blocks)
    for block in blocks:
        if (kind := kind_of(block)) in NOT_SPEECH:
            notices.tally(LEFT_OUT, NOT_SPEECH[kind])
        elif kind == "unknown" and has_speech and not block.get("text"):  # bookkeeping
            notices.tally(LEFT_OUT, f"blocks of the kind {quoted(block.get('type'))}")
        else:
            pieces.append(text_of(block, notices.tally))
    for attachment in as_list(raw.get("attachments")):
        pieces.append(as_text(as_dict(attachment).get("extracted_content")))
    if text := "\n\n".join(filter(None, map(str.strip, pieces))):
        return text
    # An upload with no words is still a turn.
    names = (as_text(as_dict(file).get("file_name")) for file in as_list(raw.get("files")))
    return "\n".join("[image]" if IMAGE_NAME.search(name) else "[file]" for name in names if name)
