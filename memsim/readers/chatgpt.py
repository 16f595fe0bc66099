"""ChatGPT's export: a tree of nodes, of which one path is the chat that the person saw."""

import re

from memsim.chat.blocks import LEFT_OUT, kind_of, text_of
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.readers.branches import newest_leaf, path_to
from memsim.readers.fields import (
    Record,
    as_dict,
    as_list,
    as_text,
    parsed,
    title_of,
)
from memsim.readers.notices import Notices, quoted
from memsim.readers.speakers import role_of
from memsim.readers.times import time_of

SPEECH = ("text", "multimodal_text")
REASONING = ("thoughts", "reasoning_recap")
CITATION = re.compile(
    "【[^【】†]{1,40}†[^【】]{0,200}】|\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]"
)
# A name that the page shows as a link is written like a citation, yet it is part of the sentence.
NAMED = re.compile(
    '\ue200(?:\\w*entity\ue202\\["[^"]*",\\s*("(?:[^"\\\\]|\\\\.)*")'
    "|(?:url|link_title|video|navlist)\ue202([^\ue200-\ue202]*))[^\ue200\ue201]*\ue201"
)


def read(record: Record, notices: Notices) -> Conversation:
    """Read one conversation: its speech, custom instructions and saved-memory notes."""
    nodes = {key: as_dict(node) for key, node in as_dict(record.get("mapping")).items()}
    parents = {key: as_text(node.get("parent")) for key, node in nodes.items()}
    raws = {key: _message(node) for key, node in nodes.items()}
    leaf = as_text(record.get("current_node"))
    if nodes and leaf not in nodes:
        leaf = newest_leaf(parents, lambda key: time_of(raws[key].get("create_time")))
        notices.add("Took the newest branch of # chat(s) with no usable current_node")
    spoken = [key for key, raw in raws.items() if raw]
    path = path_to(leaf, parents, spoken, notices) if nodes else []
    for key in raws.keys() - path:
        if raws[key]:
            notices.tally(LEFT_OUT, "messages on abandoned branches")

    messages = []
    notes = []
    instructions = ""
    for raw in (raws[key] for key in path):
        content = raw.get("content")
        content = {"parts": content} if isinstance(content, str | list) else as_dict(content)
        role = role_of(as_dict(raw.get("author")).get("role")) if content else ""
        if content.get("content_type") == "user_editable_context":
            instructions = _instructions(content) or instructions
        elif role == "assistant" and raw.get("recipient") == "bio":
            notes.append(_text(content, notices).strip())
        elif _is_speech(raw, role, content, notices):
            files = as_list(as_dict(raw.get("metadata")).get("attachments"))
            text = _text(content, notices)
            text = text if text.strip() else "\n".join("[file]" for _ in files)
            if role == "assistant":
                text = CITATION.sub("", NAMED.sub(lambda m: as_text(m[2] or parsed(m[1])), text))
            if text.strip():
                messages.append(Message(role, text, time=time_of(raw.get("create_time"))))
    system = [Message("system", instructions)] if instructions else []
    title = title_of(record.get("title"))
    saved = [note for note in notes if note]
    is_deepseek = any("fragments" in as_dict(node.get("message")) for node in nodes.values())
    product = "DeepSeek" if is_deepseek else "ChatGPT"
    return Conversation(system + messages, title, saved_memories=saved, product=product)


def _message(node: Record) -> Record:
    """A node's message. A Deep Research report is inside a hidden one; DeepSeek has fragments."""
    raw = as_dict(node.get("message"))
    time = raw.get("create_time") or raw.get("inserted_at")
    if fragments := [as_dict(part) for part in as_list(raw.get("fragments"))]:
        role = "user" if any(part.get("type") == "REQUEST" for part in fragments) else "assistant"
        return {"author": {"role": role}, "content": fragments, "create_time": time}
    state = as_dict(as_dict(raw.get("metadata")).get("chatgpt_sdk")).get("widget_state")
    report = as_dict(as_dict(parsed(state)).get("report_message"))
    return {"create_time": time, **report} if report else raw


def _is_speech(raw: Record, role: str, content: Record, notices: Notices) -> bool:
    """Whether the person saw this as a message. What else the model handled is counted."""
    kind = as_text(content.get("content_type")).strip().lower() or "text"
    hidden = as_dict(raw.get("metadata")).get("is_visually_hidden_from_conversation")
    if not content or role == "system" or hidden or kind == "model_editable_context":
        return False
    if role == "tool" or kind == "code" or (as_text(raw.get("recipient")) or "all") != "all":
        if as_dict(raw.get("author")).get("name") != "bio":  # which only acknowledges a note
            notices.tally(LEFT_OUT, "tool calls and results")
    elif kind in REASONING or raw.get("channel") == "analysis":
        notices.tally(LEFT_OUT, "reasoning steps")
    elif kind not in SPEECH and role != "user":  # whatever the user sent, it is a turn
        notices.tally("Skipped content of unknown kinds", quoted(kind))
    else:
        return True
    return False


def _text(content: Record, notices: Notices) -> str:
    kind = as_text(content.get("content_type")).strip().lower() or "text"
    parts = as_list(content.get("parts", content.get("text", None if kind in SPEECH else content)))
    # The words of a recording are in the transcription beside it.
    spoken = [part for part in parts if kind_of(part) != "audio"]
    return text_of(spoken or parts, notices.tally)


def _instructions(content: Record) -> str:
    """The person's own words, which are fenced in backticks after a stock preface."""
    texts = (as_text(content.get(key)) for key in ("user_profile", "user_instructions"))
    own = (
        text[text.index("```") + 3 : text.rindex("```")] if text.count("```") > 1 else text
        for text in texts
    )
    return "\n\n".join(filter(None, map(str.strip, own)))
