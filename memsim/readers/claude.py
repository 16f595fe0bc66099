"""Claude's export: a list of messages, which in newer files holds every edit and retry."""

import re
from collections.abc import Mapping
from typing import Any

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.readers.branches import LEFT_OUT, newest_leaf, path_to
from memsim.readers.fields import as_dict, as_list, as_text, role_of, time_of, title_of
from memsim.readers.notices import Notices, quoted

ROOT = "00000000-0000-4000-8000-000000000000"
NOT_SPEECH = {
    "thinking": "reasoning steps",
    "redacted_thinking": "reasoning steps",
    "tool_use": "tool calls and results",
    "tool_result": "tool calls and results",
}
STAND_IN = re.compile(r"```\n[^`\n]{0,80}not supported on your current device[^`\n]{0,20}\n```\n*")
IMAGE_NAME = re.compile(r"\.(png|jpe?g|gif|webp|heic)$", re.I)


def read(record: Mapping[str, Any], notices: Notices) -> Conversation:
    """Read one conversation. The text of an attachment is part of its message."""
    messages = []
    for number, raw in enumerate(_shown(record, notices), 1):
        role = role_of(raw.get("sender"), notices, f"message {number}")
        if role in ("user", "assistant", "system") and (text := _text(raw, notices)):
            messages.append(Message(role, text, time=time_of(raw.get("created_at"))))
    return Conversation(messages, title_of(record.get("name")))


def _shown(record: Mapping[str, Any], notices: Notices) -> list[Mapping[str, Any]]:
    """The messages on the branch that the person last saw."""
    raws = [as_dict(raw) for raw in as_list(record.get("chat_messages"))]
    nodes = {as_text(raw.get("uuid")) or f"#{n}": raw for n, raw in enumerate(raws)}
    links = [as_text(raw.get("parent_message_uuid")) for raw in nodes.values()]
    if not any(link in nodes for link in links):
        return raws
    # A message with no link follows the one before it in the list.
    parents = {
        key: "" if link == ROOT else link or before
        for key, link, before in zip(nodes, links, ["", *nodes], strict=False)
    }
    leaf = named = as_text(record.get("current_leaf_message_uuid"))
    if leaf not in nodes:
        leaf = newest_leaf(parents, lambda key: time_of(nodes[key].get("created_at")))
    path = path_to(leaf, parents, notices)
    if leaf != named and len(path) < len(nodes):
        notices.add("Guessed that the newest branch is the one last shown, in # chat(s)")
    for _ in range(len(nodes) - len(path)):
        notices.tally(LEFT_OUT, "messages on abandoned branches")
    return [nodes[key] for key in path]


def _text(raw: Mapping[str, Any], notices: Notices) -> str:
    """`text` and `content` are two renderings of one message, so only one is used."""
    blocks = as_list(raw.get("content") or None)
    pieces = [] if blocks else [STAND_IN.sub("", as_text(raw.get("text")))]
    for block in blocks:
        kind = as_text(as_dict(block).get("type")).strip().lower() or "text"
        if kind in ("text", "voice_note"):
            pieces.append(as_text(block.get("text") if isinstance(block, dict) else block))
        elif kind == "image":
            pieces.append("[image]")
        elif kind in NOT_SPEECH:
            notices.tally(LEFT_OUT, NOT_SPEECH[kind])
        else:
            notices.tally("Skipped content of unknown kinds", quoted(kind))
    for attachment in as_list(raw.get("attachments")):
        pieces.append(as_text(as_dict(attachment).get("extracted_content")))
    if text := "\n\n".join(filter(None, map(str.strip, pieces))):
        return text
    # An upload with no words is still a turn.
    names = (as_text(as_dict(file).get("file_name")) for file in as_list(raw.get("files")))
    return "\n".join("[image]" if IMAGE_NAME.search(name) else "[file]" for name in names if name)
