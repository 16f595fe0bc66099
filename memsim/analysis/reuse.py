"""What a memory would lose, on a log with no probes: the values that later replies reused.

When a reply uses an id, a path or a number that the user or a tool gave earlier, it must have read
it in its request. So under another memory we can ask whether it would have been there. This misses
whatever has no such value in it, instructions above all, and an agent that lacked a value might
simply have looked it up again. No memory ever sees it.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from memsim.chat.conversation import Conversation
from memsim.core.call import Call, Packed
from memsim.core.passage import Passage, is_note
from memsim.memory.agents.cleared import Cleared

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ["turn", "call", "value", "kind", "first_turn", "kept", "why"]
TOKEN = re.compile(r"\w[\w./\\-]*\w", re.ASCII)
JSON_ESCAPE = re.compile(r"\\[nrt\"]|(\\)\\")
THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
KINDS = {  # of two that match, the later one holds
    "id": re.compile(r"(?=.{5})(?=(?:\D*\d){2})(?=.*[A-Za-z_-])(?!\d+[a-z]{1,3}$)[\w-]+"),
    "path": re.compile(r".+[/\\].+\.[A-Za-z]\w{0,4}|(?:[^/\\]+[/\\]){2,}[A-Za-z].*"),
    # Years and round numbers are left out, since a model can write those unprompted.
    "number": re.compile(r"(?!(?:19|20)\d\d$|\d0+$|\d\d000+$)(?=.{4})\d+(?:\.\d+)?"),
}
LONGEST = 200  # characters


def _uses(text: str) -> list[dict[str, str]]:
    """For each id, path or number in a text: itself and then its shorter forms, with their kinds.

    So /repo/src/app.py is also src/app.py, and an address that ends in an id is also that id.
    """
    text = THOUSANDS.sub("", JSON_ESCAPE.sub(lambda escape: escape[1] or " ", text))
    uses = []
    for token in dict.fromkeys(TOKEN.findall(text)):
        if not token.isalpha() and len(token) <= LONGEST:
            parts = token.split("/")
            forms = ["/".join(parts[n:]) for n in range(len(parts))] + parts[:-1]
            uses.append({f: kind for f in forms for kind in KINDS if KINDS[kind].fullmatch(f)})
    return uses


@lru_cache(maxsize=256)  # a summary is looked into on many calls
def values_in(text: str) -> frozenset[str]:
    """The ids, paths and numbers in a text, in all their forms."""
    return frozenset().union(*_uses(text))


class _Mentions:
    """Where each value stands in a chat."""

    def __init__(self, chat: Conversation) -> None:
        self.by_message = [
            _uses("\n".join([m.content, *(call.arguments for call in m.tool_calls)]))
            for m in chat.messages
        ]
        self.anywhere: dict[str, list[int]] = {}
        self.outside_results: dict[str, list[int]] = {}  # these outlast clearing
        for place, message in enumerate(chat.messages):
            for value in set().union(*self.by_message[place]):
                self.anywhere.setdefault(value, []).append(place)
                if message.role != "tool":
                    self.outside_results.setdefault(value, []).append(place)

    def within(self, value: str, start: int, stop: int, cleared: bool = False) -> bool:
        places = (self.outside_results if cleared else self.anywhere).get(value, [])
        return bisect_left(places, start) < bisect_left(places, stop)

    def carried(self, value: str, passage: Passage) -> bool:
        if passage.text is not None:
            return value in values_in(passage.text)
        return self.within(value, passage.start, passage.stop, isinstance(passage, Cleared))

    def why_lost(self, value: str, packed: Packed) -> str:
        if packed.overflow:
            return "the request was refused"
        for passage in packed.passages:
            if self.within(value, passage.start, passage.stop):
                if is_note(passage):
                    return f"left out of what {passage.mechanism} wrote"
                return "cleared" if isinstance(passage, Cleared) else "rewritten"
        return "no message that has it was sent"


def reused(
    chat: Conversation, pinned: int, record: Sequence[tuple[Call, Packed]]
) -> "pd.DataFrame":
    """A row for each value that a call's reply reused, unless it was in a pinned message."""
    import pandas as pd

    if "mentions" not in chat.worked_out:
        chat.worked_out["mentions"] = _Mentions(chat)
    mentions: _Mentions = chat.worked_out["mentions"]
    rows = []
    made: Counter[int] = Counter()
    for call, packed in record:
        made[call.turn] += 1
        if call.stop == len(chat.messages) or chat.messages[call.stop].role != "assistant":
            continue
        always = (0, pinned), (call.question, call.question + 1), (call.newest, call.stop)
        earlier = (  # of each use, the longest form that had been seen
            next((one for one in use.items() if mentions.anywhere[one[0]][0] < call.stop), None)
            for use in mentions.by_message[call.stop]
        )
        for value, kind in dict.fromkeys(filter(None, earlier)):
            first = mentions.anywhere[value][0]
            was_given = chat.messages[first].role != "assistant"
            if was_given and not any(mentions.within(value, *span) for span in always):
                sent = () if packed.overflow else packed.passages
                kept = any(mentions.carried(value, passage) for passage in sent)
                why = "" if kept else mentions.why_lost(value, packed)
                rows.append(
                    (call.turn, made[call.turn], value, kind, chat.turn_of(first), kept, why)
                )
    return pd.DataFrame(rows, columns=COLUMNS).astype({"kept": bool})
