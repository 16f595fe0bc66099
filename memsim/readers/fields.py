"""Fields that several formats share. Any of them may be absent, null or of the wrong type."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from memsim.chat.blocks import plain, valid_text
from memsim.chat.message import ROLES
from memsim.readers.notices import Notices, quoted

Record = Mapping[str, Any]

# The names of each field, as a JSON key or a CSV heading: best first, and spelled as by `plain`.
FIELDS = {
    "role": "role speaker author sender from authorrole who type",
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
    "system": "system systemprompt systeminstruction systemmessage instructions",
    "chat": "conversationid conversationuuid convid chatid threadid sessionid dialogueid dialogid "
    "messagetreeid conversation chat thread session dialogue dialog conv",
    "title": "title conversationtitle chattitle conversationname conversation chat",
    "leaf": "currentleafmessageuuid currentid currentnode leafresponseid",
}
# Keys under which a message or a chat may be wrapped, outermost first.
ENVELOPES = "payload request body data kwargs chat conversation response message".split()
PROSE = re.compile(r"[^\W\d] [^\W\d]|[\u0e00-\ud7ff]{4}")  # two words, or a script with no spaces
WORDY = re.compile(
    r"(?i)(text|content|message|prompt|question|response|answer|put|choices|history)(.?\d|_.)?$"
)
# Not "Model", which in a paste more often opens a line inside a message.
ASSISTANT = (
    r"(?:ai )?assistant|ai|(?:chat)?bot|bing|bard|(?:github )?copilot|perplexity|meta ai|le chat"
    r"|(?:(?:chat ?)?gpt|claude|gemini|grok|llama|mistral|deepseek|qwen)(?:[- ]?\d[\d.]{0,3}o?)?"
)
SPEAKERS = {
    **ROLES,
    **dict.fromkeys("human you me prompter prompt humanmessage".split(), "user"),
    **dict.fromkeys("model response aimessage aimessagechunk".split(), "assistant"),
    **dict.fromkeys("observation toolresult toolmessage ipython".split(), "tool"),
    "systemmessage": "system",
}
YEAR_2200 = 7_258_118_400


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
    if "by_user" in fields and (flag := str(fields["by_user"]).lower()) in ("true", "false"):
        fields |= {"role": "user" if flag == "true" else "assistant", "name": None}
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


@lru_cache(maxsize=256)
def known_role(speaker: str) -> str | None:
    """The role that a speaker's label stands for, if it is a known one."""
    label = plain_label(speaker)
    return "assistant" if re.fullmatch(ASSISTANT, label) else SPEAKERS.get(plain(label))


def role_of(speaker: Any, notices: Notices, place: str) -> str | None:
    """The role that a speaker's label stands for. An unknown one is reported."""
    role = known_role(as_text(speaker)[:100])
    if role is None:
        label = quoted(speaker) if as_text(speaker) else "none given"
        notices.add("Skipped # message(s) from an unknown speaker", f"{place}: {label}")
    return role


def time_of(value: Any, day_first: bool | None = None) -> float | None:
    """Unix seconds, from a number or a written date. With no zone, the date is in UTC.

    A date such as 01/02/2024 is read only if `day_first` says which way round it is.
    """
    while isinstance(value, dict) and len(value) == 1:  # MongoDB's {"$date": ...}
        [value] = value.values()
    if isinstance(value, str):
        value = value.strip()
        if not re.fullmatch(r"\d{9,19}([.,]\d+)?", value):
            return _written_time(value, day_first) if 6 <= len(value) <= 60 else None
        value = float(value.replace(",", "."))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    units = (1, 10**3, 10**6, 10**9)  # logs also count milli-, micro- and nanoseconds
    return next((value / unit for unit in units if 0 <= value < YEAR_2200 * unit), None)


def _written_time(text: str, day_first: bool | None) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        if re.match(r"\d{4}", text):  # after a year, the month always comes before the day
            day_first = False
        elif re.match(r"\d\d?\.\d\d?\.\d\d", text):  # and with dots, the day comes first
            day_first = True
        orders = (True, False) if day_first is None else (day_first,)
        readings = {_parse(text, order) for order in orders}
        return readings.pop() if len(readings) == 1 else None
    return _seconds(moment)


def _parse(text: str, day_first: bool) -> float | None:
    from dateutil import parser  # type: ignore[import-untyped, unused-ignore]

    def zone(name: str | None, offset: int | None) -> int:
        if name and offset is None:
            raise ValueError("zone names such as IST are ambiguous")
        return offset or 0

    # In "GMT+2" people mean two hours ahead; dateutil reads it the POSIX way, as behind.
    text = re.sub(r"(GMT|UTC)(?=[+-]\d)|\(.*\)", " ", text)
    try:
        # The parser fills in a missing day or year from its default: two defaults show that up.
        one, other = (
            parser.parse(text, default=datetime(n + 2000, n, n), dayfirst=day_first, tzinfos=zone)
            for n in (1, 3)
        )
        return _seconds(one) if one == other else None
    except (ValueError, ArithmeticError):
        return None


def _seconds(moment: datetime) -> float | None:
    seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return seconds if 0 <= seconds < YEAR_2200 else None
