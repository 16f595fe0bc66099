"""One chat in an account, and what happens when a message is sent in it.

The request is built, the model and the extractor are called, and only then is anything written,
in one transaction. So a fact is first sent on the turn after the one that saved it.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from memsim.account import access, layers, memories, rules, saving
from memsim.account.commands import UNWANTED, Commands, read_commands, to_forget
from memsim.account.index import Chunk, Finder, failure, split
from memsim.account.records import Exchange
from memsim.account.schema import GLOBAL
from memsim.chat.blocks import valid_text
from memsim.chat.message import Message
from memsim.core.request import Limits, Request
from memsim.support.errors import MemsimError
from memsim.support.privacy import private
from memsim.text.extractors import NOT_ENGLISH, extract_facts
from memsim.text.fact import Extractor, Fact
from memsim.text.fact_store import facts_from
from memsim.text.statements import pattern
from memsim.text.words import is_english

PLACEHOLDER = "(No model replied.)"
UNCLEAR = 'no clear request. To delete a memory, say "Forget that I…", or use the memory screen'
_SPARED = "Global memories that match were kept: ask outside the project, or use the memory screen"
_DISAGREES = "A global memory says otherwise, and was kept: correct it outside the project"
KEPT_REQUESTS = 200
TEXT = pattern(r"\[(?:image|audio|file)\]|(\w)")

Replier = Callable[[Request], str]


@dataclass
class Product:
    """What all the chats of an account share."""

    finder: Finder
    limits: Limits
    replier: Replier | None
    extractor: Extractor
    should_search: Callable[[str], bool]
    requests: dict[tuple["Chat", int], Request] = field(default_factory=dict)  # by turn id
    # What each turn deleted, to name it in the chat. Like requests, this is never stored.
    forgotten: dict[tuple["Chat", int], list[str]] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Chat:
    """A handle on a chat. A temporary chat has a database of its own, in memory."""

    product: Product = field(compare=False)
    finder: Finder
    id: int
    scope: str
    assistant: str

    @property
    def temporary(self) -> bool:
        return self.finder is not self.product.finder

    @property
    def project(self) -> str | None:
        sql = "SELECT name FROM scopes WHERE name = ? AND kind = 'project'"
        name: str | None = self.finder.store.value(sql, self.scope)
        return name

    @property
    def title(self) -> str:
        """The title given to it, or else the start of its first message."""
        self.check_exists()
        store = self.finder.store
        sql = "SELECT question FROM turns WHERE chat = ? ORDER BY id LIMIT 1"
        given: str | None = store.value("SELECT title FROM chats WHERE id = ?", self.id)
        opening = " ".join((store.value(sql, self.id) or "New chat").split())
        return given or (opening if len(opening) <= 40 else opening[:39].rstrip() + "…")

    def rename(self, title: str) -> None:
        self.check_exists()
        title = rules.checked_name("chat", title)
        self.finder.store.erase("UPDATE chats SET title = ? WHERE id = ?", title, self.id)

    @property
    def messages(self) -> list[Message]:
        """The transcript. Where no model replied, it holds a fixed placeholder."""
        return [
            message
            for _, question, reply in self._turns()
            for message in (Message("user", question), Message("assistant", reply or PLACEHOLDER))
        ]

    @property
    def exchanges(self) -> list[Exchange]:
        return [self._exchange(*turn) for turn in self._turns()]

    @property
    def files(self) -> list[str]:
        rows = self.finder.store.rows("SELECT name FROM files WHERE chat = ? ORDER BY id", self.id)
        return [name for (name,) in rows]

    def attach(self, name: str, text: str, *, wait: bool = True) -> None:
        """Give this chat, and no other, a file's text. `wait=False` leaves it to `reindex`."""
        name = rules.checked_name("file", name)
        text = rules.checked_text("A file", text)
        store = self.finder.store
        chunks = self.finder.models.chunks(split(text), wait)
        with store.transaction():
            self.check_exists()
            store.erase("DELETE FROM files WHERE chat = ? AND name = ?", self.id, name)
            sql = "INSERT INTO files (chat, name, text) VALUES (?, ?, ?)"
            file = store.run(sql, self.id, name, text)
            for chunk in chunks:
                chunk.add(store, "file", file)

    def ask(self, text: str) -> Request:
        """The request that `text` would be sent with. This changes nothing."""
        text = rules.checked_text("A message", text)
        return self._prepare(text, read_commands(text))[0]

    def send(self, text: str) -> Exchange:
        """Send a message. If anything fails, no part of the turn is stored."""
        product = self.product
        store = self.finder.store
        text = rules.checked_text("A message", text)
        budget = product.limits.budget
        count = product.limits.tokenizer.count
        if budget and len(text) > 20 * budget and count(text[: 20 * budget]) > budget:
            raise MemsimError(f"Not sent: the message alone is over the budget of {budget:,}.")
        said = read_commands(text)
        request, steps = self._prepare(text, said)
        if request.overflow:
            raise MemsimError(
                f"Not sent: with the rules and instructions, the message takes {request.size:,} "
                f"{request.unit}, and the budget is {budget:,} with "
                f"{product.limits.reserve:,} kept for the reply."
            )
        reply = None
        if product.replier:
            reply = _call("The replier", product.replier, request)
            reply = rules.checked_text("Nothing was stored: a reply", reply)
        if product.extractor is extract_facts:
            memories.renew_keys(store)
        reach = self._reach()
        facts = [] if reach.no_saving else self._facts(said, steps)
        history = {}
        if reach.indexed and not said.recite and any(TEXT.findall(said.rest)):
            spoken = {"user": said.rest, "assistant": "" if said.forget else reply or ""}
            history = {who: self.finder.models.chunks(split(spoken[who])) for who in spoken}

        with store.transaction():
            self.check_exists()
            reach = self._reach()  # a switch may have been thrown while the model was replying
            sql = "INSERT INTO turns (chat, question, reply, created) VALUES (?, ?, ?, ?)"
            turn = store.run(sql, self.id, text, reply, time.time())
            steps += [step for what in said.forget for step in self._forget(what, reach, turn)]
            if said.unclear:
                steps.append(("decline", f"Nothing forgotten: {reach.no_forgetting or UNCLEAR}"))
            if reach.no_saving and said.remember:
                steps.append(("decline", f"Not saved: {reach.no_saving}"))
            for kind, note in dict.fromkeys(steps):
                memories.add_step(store, turn, kind, note)
            in_project = not reach.no_saving and reach.own[1:]
            if in_project and any(saving.rivals(store, reach.own[0], fact) for fact, _ in facts):
                memories.add_step(store, turn, "notice", _DISAGREES)
            origin = "asked" if said.remember else "unasked"
            for fact, chunk in [] if reach.no_saving else facts:
                saving.save(store, turn, chunk, self.scope, fact, origin)
            for role in history if reach.indexed else ():
                for chunk in history[role]:
                    chunk.add(store, "turn", turn, role)
            product.requests[self, turn] = request
            if len(product.requests) > KEPT_REQUESTS:
                del product.requests[next(iter(product.requests))]
        return self._exchange(turn, text, reply)

    def _prepare(self, text: str, said: Commands) -> tuple[Request, list[tuple[str, str]]]:
        """The request, and the steps taken to make it, each as a kind and a note."""
        product = self.product
        finder = self.product.finder
        as_tool = finder.store.setting("mode", "always") == "tool"
        looks = not as_tool or _call("The search rule", product.should_search, text)
        with finder.store.transaction(writes=False):
            reach = self._reach()
            offered = [layers.files(self.finder, self.id)]
            if looks := looks and bool(reach.facts or reach.history):
                # Asked what it remembers, it lists its memories and searches for nothing.
                history = () if said.recite else reach.history
                offered[:0] = [
                    layers.saved_memories(finder, reach.facts, as_tool and not said.recite),
                    layers.past_chats(finder, history, self.id),
                ]
            custom = finder.store.setting("instructions", "")
            request = layers.build_request(custom, offered, self.messages, text, product.limits)
            waiting = len(finder.waiting()) if looks else 0
        steps = []
        if looks and as_tool:
            saved, past = (len(layers.lines(request, layer.name)) for layer in offered[:2])
            found = f"{saved} from saved memories, {past} from past chats"
            steps.append(("search", f"Tool call, search memory: {found}"))
        if reach.no_reading and (said.recite or steps):
            steps.append(("notice", f"Saved memories were not read: {reach.no_reading}"))
        elif looks and said.recite and not as_tool:
            listed = f"{len(layers.lines(request, offered[0].name)):,} of {len(offered[0].rows):,}"
            steps.append(("notice", f"Saved memories listed: {listed}. Past chats may hold more"))
        if waiting:
            steps.append(("notice", f"Search is incomplete: {waiting:,} still to re-index"))
        return request, steps

    def _facts(self, said: Commands, steps: list[tuple[str, str]]) -> list[tuple[Fact, Chunk]]:
        """The facts to save, with their chunks. Each rule that declines one adds a step."""
        found = _call("The extractor", self._extract, said.rest) if said.rest else []
        found = saving.settle(self.finder.store, self.id, self.scope, found) if found else []
        secrets = rules.secrets_in(said.rest)
        reasons = [rules.why_declined(fact, secrets, said.remember) for fact in found]
        if UNWANTED.search(said.rest):
            reasons = ["you asked for it not to be"] * len(found)
        if said.remember and not found:
            reasons.append(rules.NO_SECRETS if secrets else "the extractor found no fact in it")
        for reason in filter(None, reasons):
            steps.append(
                ("decline", f"Not saved: {reason}. The message is still part of this chat")
            )
        if not found and self.product.extractor is extract_facts and not is_english(said.rest):
            steps.append(("notice", f"Nothing was read for facts: {NOT_ENGLISH}"))
        kept = {f.key: f for f, reason in zip(found, reasons, strict=False) if not reason}
        return [(fact, self.finder.models.chunk(fact.text)) for fact in kept.values()]

    def _extract(self, text: str) -> list[Fact]:
        return [
            replace(fact, key=valid_text(fact.key), text=line)
            for fact in facts_from(self.product.extractor, text)
            if (line := " ".join(valid_text(fact.text).split()))
        ]

    def _forget(self, what: str, reach: access.Reach, turn: int) -> list[tuple[str, str]]:
        """A chat deletes only where it saves, so a project's chat spares the global memories."""
        if reach.no_forgetting:
            return [("decline", f"Nothing forgotten: {reach.no_forgetting}")]
        store = self.finder.store
        sql = "SELECT id, key, text FROM memories WHERE scope = ?"
        chosen, why_not = to_forget(what, rows := store.rows(sql, reach.own[-1]))
        spared = to_forget(what, store.rows(sql, reach.own[0]))[0] if reach.own[1:] else []
        kept = [("decline", _SPARED)] if spared else []
        if why_not:
            return kept or [("decline", f"Nothing forgotten: {why_not}")]
        memories.delete(store, chosen)
        named = self.product.forgotten.setdefault((self, turn), [])
        named += [text for memory, _, text in rows if memory in chosen]
        count = "1 memory" if len(chosen) == 1 else f"{len(chosen):,} memories"
        return [
            ("forget", f"Memory updated: deleted {count}. Chats that mention it are kept"),
            *kept,
        ]

    def _reach(self) -> access.Reach:
        if self.temporary:
            return access.TEMPORARY
        return access.reach(self.finder.store, self.scope, self.assistant)

    def _turns(self) -> list[tuple[int, str, str | None]]:
        self.check_exists()
        sql = "SELECT id, question, reply FROM turns WHERE chat = ? ORDER BY id"
        return self.finder.store.rows(sql, self.id)

    def _exchange(self, turn: int, question: str, reply: str | None) -> Exchange:
        request = self.product.requests.get((self, turn))
        shown = reply or (layers.readout(request) if request else PLACEHOLDER)
        gone = "; ".join(self.product.forgotten.get((self, turn), ()))
        steps = tuple(
            replace(step, text=f"{step.text} (was: {gone})")
            if gone and step.kind == "forget"
            else step
            for step in memories.steps_of(self.finder.store, turn)
        )
        return Exchange(question, shown, request, steps, reply is not None)

    def check_exists(self) -> None:
        if not self.finder.store.value("SELECT 1 FROM chats WHERE id = ?", self.id):
            raise MemsimError("That chat has been deleted.")

    def __repr__(self) -> str:
        where = "temporary" if self.temporary else self.scope
        try:
            return f"<Chat {self.title!r}{'' if where == GLOBAL else f', {where}'}>"
        except MemsimError:
            return "<Chat, deleted or closed>"


def _call(who: str, function: Callable[[Any], Any], argument: object) -> Any:
    """Call a function that the user plugged in. A model that it asks will cache nothing."""
    try:
        with private():
            return function(argument)
    except Exception as error:
        raise failure(who, error) from error
