"""Fields that several formats share. Any of them may be absent, null or of the wrong type."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from memsim.chat.blocks import plain, valid_text
from memsim.readers.notices import Notices, quoted

Record = Mapping[str, Any]

# The names of each field, as a JSON key or a CSV heading: best first, and spelled as by `plain`.
FIELDS = {
    "role": "role speakerrole senderrole authorrole speakertype sendertype authortype speaker "
    "author sender from who type",
    "text": "parts content text message mes messagetext messagecontent body value utterance",
    "by_user": "isuser iscreatedbyuser",
    "name": "name",
    "tool_calls": "toolcalls functioncall",
    "tool_call_id": "toolcallid toolcallids",
    "id": "uuid messageid id",
    "parent": "parentuuid parentmessageuuid parentmessageid parentresponseid parentid parent",
    "children": "children childrenids childids",
    "number": "messageindex messagenumber utteranceidx sequencenumber sequence seq position order "
    "turn turnid turnindex turnidx turnnumber index",
    "files": "images files attachments experimentalattachments",
    "time": "timestamp datetime createdat createtime created sentat senddate time timeutc "
    "timestamputc",
    "date": "date",
    "prompt": "instruction prompt question usermessage userprompt userinput user human input query",
    "context": "input context",
    "response": "response answer assistant completion reply output ai bot assistantmessage "
    "assistantresponse airesponse botresponse",
    "messages": "messages conversations contents history chathistory responses conversation input",
    "choices": "choices",
    "history": "history chathistory",
    "system": "system systemprompt systeminstruction systemmessage instructions",
    "chat": "conversationid conversationuuid convid chatid threadid sessionid dialogueid dialogid "
    "messagetreeid ticketid caseid conversation chat thread session dialogue dialog conv ticket "
    "case",
    "title": "title conversationtitle chattitle conversationname conversation chat",
    "leaf": "currentleafmessageuuid currentid currentnode leafresponseid",
}
BY_USER = {"true": "user", "1": "user", "false": "assistant", "0": "assistant"}
# Keys under which a message or a chat may be wrapped, outermost first.
ENVELOPES = "payload request body data kwargs chat conversation response message".split()
PROSE = re.compile(r"[^\W\d] [^\W\d]|[\u0e00-\ud7ff]{4}")  # two words, or a script with no spaces
WORDY = re.compile(
    r"(?i)(text|content|message|prompt|question|response|answer|put|choices|history)(.?\d|_.)?$"
)


def as_dict(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    """A list. A lone value is a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def as_text(value: Any) -> str:
    """Text or a number as text. Anything else is empty, never the word "None"."""
    if isinstance(value, str):
        return valid_text(value)
    if isinstance(value, float) and math.isfinite(value):  # NaN is how pandas writes a gap
        return str(value).removesuffix(".0")
    return str(value) if type(value) is int else ""


def id_of(value: Any) -> str:
    """An id as text. pandas writes 7 as 7.0 in a column that has a gap."""
    text = as_text(value).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def parsed(value: Any) -> Any:
    """The JSON in a string. Anything else stays as it is."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def plain_label(value: Any) -> str:
    """A name without the case, padding, width or closing punctuation that typing may add."""
    return unicodedata.normalize("NFKC", as_text(value)).strip(" \t\n.:\u200b\ufeff").casefold()


def plain_keys(value: Any) -> dict[str, Any]:
    """A dict whose keys have no capitals and no padding."""
    return {key.strip().lower(): item for key, item in as_dict(value).items()}


@lru_cache(maxsize=256)
def keys_by_field(keys: tuple[str, ...]) -> dict[str, list[str]]:
    """For each field in `FIELDS` that is among `keys`, the keys that name it, best first."""
    spelled = {plain(re.sub(r"\(.*\)", "", key[:100])): key for key in reversed(keys)}
    found = {f: [spelled[n] for n in names.split() if n in spelled] for f, names in FIELDS.items()}
    return {field: names for field, names in found.items() if names}


def fields_of(value: Any) -> dict[str, Any]:
    """Each field of a record, from its best key that is not empty. "raw" is the record itself."""
    raw = _unwrapped(value) if is_nested(value) else as_dict(value)
    fields: dict[str, Any] = {"raw": raw}
    for field, keys in keys_by_field(tuple(raw)).items():
        fields[field] = None
        for found in map(raw.get, keys):
            if found not in ("", [], None) and found == found:  # NaN is a gap too
                fields[field] = found
                break
    if "by_user" in fields and (flag := id_of(str(fields["by_user"]).lower())) in BY_USER:
        fields |= {"role": BY_USER[flag], "name": None}
    elif fields.get("role") == "constructor":  # LangChain names the message's class
        fields["role"] = (as_list(value.get("id")) or [""])[-1]
    elif isinstance(fields.get("role"), dict):
        fields["role"] = fields["role"].get("role")
    return fields


def is_nested(value: Any) -> bool:
    return not {dict, list}.isdisjoint(map(type, as_dict(value).values()))


def _unwrapped(raw: Record) -> Record:
    for key in ENVELOPES:
        if isinstance(raw.get(key), dict) and not any(map(raw.get, ("content", "parts", "text"))):
            raw = {**{k: v for k, v in raw.items() if k != key}, **raw[key]}
    if "role" in as_dict(raw.get("content")):  # an event of Google's ADK
        raw = {**raw, "content": None, **raw["content"]}
    extra = as_dict(raw.get("additional_kwargs"))  # where LangChain may keep the calls
    kept = {key: item for key, item in raw.items() if item is not extra}
    return kept | {key: raw.get(key) or item for key, item in extra.items()}


def flat(value: Any, depth: int = 4) -> str:
    """The first strings in a value, however it is laid out, each on a line."""
    if isinstance(value, dict | list) and depth:
        items = list(value.values() if isinstance(value, dict) else value)[:20]
        return "\n".join(flat(item, depth - 1) for item in items)
    return as_text(value)[:300]


def report_unread(fields: Mapping[str, Any], used: str, notices: Notices, *more: Any) -> None:
    """Name each key that holds text, unless its value is a `used` field's or is among `more`."""
    read = [*map(fields.get, f"{used} role name title chat time date".split()), *more]
    for key, value in fields["raw"].items():
        if value and value not in read and (PROSE.search(flat(value)) or WORDY.search(key)):
            notices.tally("Left out columns or fields that hold text", quoted(key))


def title_of(*choices: Any) -> str:
    """The first choice that has text, on one line."""
    return next(filter(None, (" ".join(as_text(c).split()) for c in choices)), "Untitled")
