"""LoCoMo: long conversations between two people, with questions and the turns that answer them.

Calling the first speaker "user" and the second "assistant" is only a convention.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.chat.probe import Probe
from memsim.readers.fields import as_dict, as_list, as_text, plain_label, title_of
from memsim.readers.notices import Notices
from memsim.readers.speakers import role_of
from memsim.readers.times import time_of

KINDS = {"1": "multi-hop", "2": "temporal", "3": "open-domain", "4": "single-hop"}
SESSION = re.compile(r"session_(\d{1,9})")
TURN_ID = re.compile(r"D:?(\d{1,9}):(\d{1,9})", re.I)


def read(record: Mapping[str, Any], notices: Notices) -> Conversation:
    """Read one sample, in either layout."""
    talk = as_dict(record.get("conversation")) or record
    roles = {
        plain_label(talk.get("speaker_b")): "assistant",
        plain_label(talk.get("speaker_a")): "user",
    }
    sessions = sorted((int(found[1]), key) for key in talk if (found := SESSION.fullmatch(key)))
    messages: list[Message] = []
    places: dict[tuple[int, int], int] = {}
    for _, session in sessions:
        time = time_of(talk.get(f"{session}_date_time"))
        for turn in map(as_dict, as_list(talk[session])):
            name = as_text(turn.get("speaker")).strip()
            role = (name and roles.get(plain_label(name))) or role_of(name)
            caption = as_text(turn.get("blip_caption"))
            pieces = (as_text(turn.get("text")), caption and f"[image: {caption}]")
            places.update(dict.fromkeys(_turn_ids(turn.get("dia_id")), len(messages)))
            messages.append(Message(role, " ".join(filter(None, pieces)), name, time=time))
    probes = list(_probes(as_list(record.get("qa")), places, notices))
    return Conversation(messages, title_of(record.get("sample_id")), probes)


def _turn_ids(value: Any) -> list[tuple[int, int]]:
    text = " ".join(map(as_text, as_list(value)))
    return [(int(session), int(turn)) for session, turn in TURN_ID.findall(text)]


def _probes(
    questions: list[Any], places: Mapping[tuple[int, int], int], notices: Notices
) -> Iterator[Probe]:
    for raw in map(as_dict, questions):
        question = as_text(raw.get("question"))
        answer = as_text(raw.get("answer"))
        category = as_text(raw.get("category")).strip()
        evidence = [places[turn] for turn in _turn_ids(raw.get("evidence")) if turn in places]
        if category == "5" or not evidence or not question.strip():
            notices.tally(
                "LoCoMo questions that are not probes",
                "adversarial, in category 5" if category == "5" else "with no usable evidence",
            )
        else:
            kind = KINDS.get(category, "other")
            yield Probe(question, [answer] if answer else [], evidence, kind, needs_all=True)
