"""The layered request: rules, custom instructions, saved memories, past chats, files, this chat.

Each layer is an ordinary memory, and the simulator's packer shares the budget between them.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, islice, takewhile

from memsim.account.index import Finder, marks
from memsim.chat.conversation import Conversation, Turn
from memsim.chat.message import Message
from memsim.core.memory import Memory
from memsim.core.passage import Passage, heading_size, text_size
from memsim.core.request import Entry, Limits, Request
from memsim.loop.replay import session_at_end
from memsim.memory.hybrid import Hybrid
from memsim.memory.window import Window

RULES = "You are a helpful assistant. Use what you are told about the user only where it helps."
HEADINGS = {
    "saved memories": "Saved memories about the user:",
    "past chats": "From past chats, oldest first. These may be out of date:",
    "files": "From the files attached to this chat:",
}
SHARES = {"current chat": 4, "saved memories": 3, "past chats": 1, "files": 2}
MOST_RECALLED = 5  # chunks of past chats in one request
SPARES = 20  # offered past the room, in case long ones do not fit

Rows = Sequence[tuple[int, str]]  # a chunk's id, and its text as it would be sent


class Layer(Memory):
    """Offers stored chunks: all of them while they fit, and otherwise the most relevant.

    With `related`, it offers only those that match the question, up to that number.
    """

    takes_spare = True
    not_copied = ("finder", "rows")

    def __init__(self, name: str, finder: Finder, rows: Rows, related: int | None = None) -> None:
        self.name = name
        self.finder = finder
        self.rows = rows
        self.related = related

    def remember(self, turn: Turn) -> None:
        """The database remembers."""

    def recall(self, question: str, room: int) -> list[Passage]:
        room -= heading_size(self.settings.tokenizer, HEADINGS[self.name])
        order: Iterable[int] = range(len(self.rows))
        if self.related or self._fitting(order, room) < len(self.rows):
            chunks = [chunk for chunk, _ in self.rows]
            ranked = self.finder.rank(question, chunks, related=bool(self.related))
            # A text that was said many times takes one place, not all of them.
            seen: dict[str, int] = {}
            distinct = (n for n in ranked if seen.setdefault(self.rows[n][1], n) == n)
            best = list(islice(distinct, self.related))
            order = best[: self._fitting(best, room) + SPARES]
        # An empty range, since no message of this chat is the source. It sets the order of lines.
        return [Passage(n, n, self.rows[n][1], HEADINGS[self.name]) for n in order]

    def _fitting(self, order: Iterable[int], room: int) -> int:
        sizes = (text_size(self.settings.tokenizer, self.rows[n][1]) for n in order)
        return len(list(takewhile(lambda total: total <= room, accumulate(sizes))))


class CurrentChat(Window):
    name = "current chat"


class LayeredRequest(Request):
    """A request that tells its two pinned messages apart."""

    @cached_property
    def entries(self) -> list[Entry]:
        pinned = ("rules", "instructions")
        return [
            entry._replace(part=pinned[n]) if entry.part == "system" else entry
            for n, entry in enumerate(super().entries)
        ]


def saved_memories(finder: Finder, scopes: Sequence[str], only_related: bool) -> Layer:
    rows = finder.store.rows(
        f"""SELECT chunks.id, memories.text FROM memories JOIN chunks ON memory = memories.id
        WHERE scope IN ({marks(scopes)}) ORDER BY memories.id""",
        *scopes,
    )
    return Layer("saved memories", finder, rows, len(rows) if only_related else None)


def past_chats(finder: Finder, scopes: Sequence[str], current_chat: int) -> Layer:
    rows = finder.store.rows(
        f"""SELECT chunks.id, 'The ' || role || ' said: ' || text
        FROM chats JOIN turns ON chat = chats.id JOIN chunks ON turn = turns.id
        WHERE chat != ? AND scope IN ({marks(scopes)}) ORDER BY chunks.id""",
        current_chat,
        *scopes,
    )
    return Layer("past chats", finder, rows, MOST_RECALLED)


def files(finder: Finder, chat: int) -> Layer:
    rows = finder.store.rows(
        """SELECT chunks.id, name || ': ' || chunks.text FROM files JOIN chunks ON file = files.id
        WHERE chat = ? ORDER BY chunks.id""",
        chat,
    )
    return Layer("files", finder, rows)


def build_request(
    instructions: str, layers: Sequence[Layer], past: Sequence[Message], text: str, limits: Limits
) -> Request:
    pinned = [Message("system", content) for content in (RULES, instructions) if content.strip()]
    chat = Conversation([*pinned, *past])
    parts = [CurrentChat(), *(layer for layer in layers if layer.rows)]
    memory = Hybrid(*parts, shares=[SHARES[part.name] for part in parts])
    plain = session_at_end(chat, memory, limits).ask(text)
    return LayeredRequest(chat, plain.turn, plain.question, plain.passages, limits, plain.overflow)


def lines(request: Request, layer: str) -> list[str]:
    """What one layer put in a request, in the order in which it was sent."""
    in_order = sorted(request.passages, key=lambda passage: passage.start)
    return [p.text for p in in_order if p.mechanism == layer and p.text]


def readout(request: Request) -> str:
    """What stands in for a reply when there is no model. It is shown, and never stored."""
    told = [
        f"Instructions: {e.message.content}" for e in request.entries if e.part == "instructions"
    ]
    for layer, label in zip(HEADINGS, ("Saved memory", "Past chat", "File"), strict=True):
        told += [f"{label}: {text}" for text in lines(request, layer)]
    if earlier := sum(entry.part == CurrentChat.name for entry in request.entries):
        told.append(f"The last {earlier} messages of this chat")
    opening = "Not a model's reply. From its memory, the app added"
    return "\n- ".join([f"{opening}:", *told]) if told else f"{opening} nothing."
