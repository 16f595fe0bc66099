"""The kinds of block that a message's content may hold, under the names that APIs give them."""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

Note = Callable[[str, str], None]  # takes a heading, and the kind of thing to count under it

LEFT_OUT = "Left out of the chats"
UNKNOWN = "Put a placeholder for content of unknown kinds"
MEDIA = ("image", "audio", "video", "file")
NOT_LETTERS = re.compile(r"[\W_]")
TEXT_KEYS = ("text", "value", "refusal", "content", "parts")
# Names are in lower case, with no punctuation. A name with a medium in it needs no row.
NAMES = {
    "text": "text inputtext outputtext refusal value voicenote audiotranscription searchresult "
    "request response parts",
    "call": "tooluse toolcall functioncall customtoolcall localshellcall toolinvocation "
    "dynamictool",
    "result": "toolresult toolcallresponse functionresponse functioncalloutput "
    "customtoolcalloutput localshellcalloutput",
    "hosted tool": "servertooluse mcptooluse mcptoolresult mcpcall websearchcall filesearchcall "
    "websearchtoolresult webfetchtoolresult codeexecutiontoolresult codeinterpretercall "
    "bashcodeexecutiontoolresult executablecode codeexecutionresult search",
    "reasoning": "thinking redactedthinking reasoning reasoningcontent reasoningtext think",
    "mark": "stepstart stepfinish cachepoint sourceurl sourcedocument thoughtsignature tokenbudget",
    "injected": "injectedpromptblock",
    "image": "image imageurl",
    "audio": "audio inputaudio",
    "video": "video",
    "file": "file document inlinedata filedata blob uri containerupload",
}
NOT_SAID = {
    "hosted tool": "tools that the provider ran",
    "injected": "memories and other text that the product injected",
}
KINDS = {name: kind for kind, names in NAMES.items() for name in names.split()}


def plain(name: object) -> str:
    """A key or a type's name, however it is spelled: `toolUse` and `tool_use` are the same."""
    return NOT_LETTERS.sub("", unicodedata.normalize("NFKC", str(name)[:100]).lower())


def kind_of(block: Any) -> str:
    """One of the kinds in `NAMES`, or "unknown". Gemini and Bedrock name it by a key."""
    if not isinstance(block, Mapping):
        return "text"
    if block.get("thought") is True:
        return "reasoning"
    if not (name := plain(_type(block))):
        kinds = [KINDS.get(plain(key)) for key, value in block.items() if value is not None]
        return min(filter(None, kinds), key=lambda kind: kind == "mark", default="unknown")
    if name not in KINDS and name.startswith("tool") and "toolCallId" in block:
        return "call"  # the AI SDK names the block after its tool
    return KINDS.get(name) or next((medium for medium in MEDIA if medium in name), "unknown")


def text_of(content: Any, note: Note) -> str:
    """What was said. Media and unknown blocks are placeholders, since their data is not text."""
    if isinstance(content, str):
        return valid_text(content)
    if isinstance(content, list | tuple):
        return "\n".join(filter(None, (text_of(block, note) for block in content)))
    if not isinstance(content, Mapping):
        return "" if content is None or content != content else as_json(content)  # NaN is a gap
    kind = kind_of(content)
    if kind == "text" and content.keys() & TEXT_KEYS:
        return text_of(first(content, *TEXT_KEYS), note)
    if kind in MEDIA:
        return f"[{kind}]"
    if kind in NOT_SAID:
        note(LEFT_OUT, NOT_SAID[kind])
    if kind in (*NOT_SAID, "reasoning", "mark") or content in ({}, {"type": "text"}):
        return ""
    note(UNKNOWN, repr(str(_type(content) or next(iter(content)))[:40]))
    return "[unknown content]"


def output_of(output: Any, note: Note) -> str:
    """A tool's output. Unless it is made of blocks it is data, which a model is sent as JSON."""
    if isinstance(output, Mapping):
        if output.keys() == {"type", "value"} or output.keys() == {"json"}:
            return output_of(first(output, "value", "json"), note)
        if isinstance(output.get("content"), list):  # as MCP servers answer
            return output_of(output["content"], note)
        return text_of(output, note) if _is_block(output) else as_json(output)
    if isinstance(output, list | tuple) and output:
        if all(isinstance(item, Mapping) and item.keys() == {"json"} for item in output):
            return "\n".join(as_json(item["json"]) for item in output)
        typed = all(isinstance(item, str) or _is_block(item) or _type(item) for item in output)
        return text_of(output, note) if typed else as_json(output)
    return text_of(output, note)


def first(block: Mapping[str, Any], *keys: str) -> Any:
    """The value of the first of `keys` that has one."""
    return next((block[key] for key in keys if block.get(key) is not None), None)


def as_json(value: Any) -> str:
    return valid_text(json.dumps(value, ensure_ascii=False, default=str))


def valid_text(text: str) -> str:
    """Replace half surrogate pairs, which JSON can spell but UTF-8 cannot hold."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _type(block: Any) -> Any:
    return (isinstance(block, Mapping) and first(block, "type", "content_type")) or ""


def _is_block(item: Any) -> bool:
    """A tool's own data may have a key such as `text` or `file` too, among others."""
    return (
        isinstance(item, Mapping)
        and kind_of(item) != "unknown"
        and bool(_type(item) or len(item) == 1)
    )
