"""A user's account with a chat product: chats, saved memories, history and their controls.

It is a composite of what several products document, and no one's guarantee.
"""

import os
import time
import weakref
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Generic, Self, TypeVar

from memsim.account import access, rules, saving
from memsim.account.chat import Chat, Product, Replier
from memsim.account.index import KEYWORDS, Finder, Models
from memsim.account.records import Assistant, Step
from memsim.account.schema import DEFAULT_ASSISTANT, GLOBAL
from memsim.account.screen import MemoryScreen
from memsim.account.store import Store
from memsim.chat.tokens import Tokenizer, get_tokenizer
from memsim.client.chosen import ChatModel
from memsim.core.request import Limits
from memsim.support.errors import MemsimError, whole_number
from memsim.support.progress import progress
from memsim.text.embeddings import Embedder
from memsim.text.extractors import extract_facts
from memsim.text.fact import Extractor

MODES = ("always", "tool")
BATCH = 50  # chunks re-indexed in one transaction

T = TypeVar("T")


class Setting(Generic[T]):
    """An attribute that lives in the database."""

    def __init__(self, default: T, check: Callable[[str, Any], T]) -> None:
        self.default = default
        self.check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, account: "Account | None", owner: type) -> T:
        value: T = account.store.setting(self.name, self.default) if account else self.default
        return value

    def __set__(self, account: "Account", value: T) -> None:
        account.store.change_setting(self.name, self.check(self.name, value))


class Account(MemoryScreen):
    """`Account()` lives in memory, and `Account("riya.db")` in a file.

    `replier` turns a request into a reply. Without one, a reply is a readout of the request.
    A `model` is the replier, and a server's model is the extractor too, unless you give your own.
    `should_search` decides, in tool mode, whether a message calls for a search. `embedders` are
    further embedding models by name, and `threshold` is the similarity that counts as related.
    """

    __slots__ = ("_product", "_temporary")  # so that a mistyped setting is an error

    instructions = Setting("", partial(rules.checked_text, may_be_empty=True))
    save_facts = Setting(True, rules.checked_switch)
    use_facts = Setting(True, rules.checked_switch)
    index_history = Setting(True, rules.checked_switch)
    mode = Setting("always", partial(rules.one_of, choices=MODES))

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        model: ChatModel | None = None,
        replier: Replier | None = None,
        extractor: Extractor | None = None,
        should_search: Callable[[str], bool] = rules.refers_to_user,
        budget: int | None = 4000,
        reserve: int = 0,
        tokenizer: str | Tokenizer | None = None,
        embedders: Mapping[str, Embedder] | None = None,
        threshold: float | None = None,
    ) -> None:
        if not isinstance(embedders := embedders or {}, Mapping):
            raise MemsimError('embedders is a dict of functions by name, like {"mine": embed}.')
        if model is not None and not hasattr(model, "reply"):
            raise MemsimError(f"model is a Model, or what use_model returns, not {model!r:.40}.")
        if replier is None and model is not None:
            replier = model.reply
        if extractor is None:
            extractor = getattr(model, "extract", extract_facts)  # a local model has none
        functions = {"extractor": extractor, "should_search": should_search, **embedders}
        for name, function in [*functions.items(), ("replier", replier or str)]:
            if not callable(function):
                raise MemsimError(f"{name} must be a function, not {function!r:.60}.")
        if not isinstance(threshold, int | float | None) or not -1 <= (threshold or 0) <= 1:
            raise MemsimError(f"threshold is a similarity from -1 to 1, not {threshold!r:.40}.")
        budget = None if budget is None else whole_number("budget", budget, least=1)
        limits = Limits(get_tokenizer(tokenizer), budget, whole_number("reserve", reserve))
        self.store = Store(path)
        self.finder = Finder(self.store, Models(self.store, dict(embedders), threshold))
        self._product = Product(self.finder, limits, replier, extractor, should_search)
        self._temporary: weakref.WeakSet[Finder] = weakref.WeakSet()
        self.reindex()  # finish what was interrupted, or was written without the model

    def new_chat(
        self,
        title: str | None = None,
        *,
        temporary: bool = False,
        project: str | None = None,
        assistant: str | None = None,
    ) -> Chat:
        """Start a chat. A project or an assistant comes into being when it is first named."""
        title = None if title is None else rules.checked_name("chat", title)
        who = DEFAULT_ASSISTANT if assistant is None else rules.checked_name("assistant", assistant)
        finder = self.finder
        if rules.checked_switch("temporary", temporary):
            self._temporary.add(finder := Finder(Store(), finder.models))
        with finder.store.transaction():
            scope = access.scope_for_chat(finder.store, who, project)
            sql = "INSERT INTO chats (title, scope, assistant, created) VALUES (?, ?, ?, ?)"
            chat = finder.store.run(sql, title, scope, who, time.time())
        return Chat(self._product, finder, chat, scope, who)

    @property
    def chats(self) -> list[Chat]:
        """The history, oldest first. Temporary chats are not in it."""
        rows = self.store.rows("SELECT id, scope, assistant FROM chats ORDER BY id")
        return [Chat(self._product, self.finder, *row) for row in rows]

    def search_titles(self, query: str) -> list[Chat]:
        """The chats whose titles contain `query`. This tells no model anything."""
        wanted = rules.checked_text("A search", query, True).strip().casefold()
        with self.store.transaction(writes=False):
            return [chat for chat in self.chats if wanted in chat.title.casefold()]

    def delete_chat(self, chat: Chat) -> None:
        """Delete a chat with its files and chunks. The memories saved from it stay."""
        if not isinstance(chat, Chat) or chat.product is not self._product:
            raise MemsimError(f"Give one of this account's chats, not {chat!r:.60}.")
        chat.check_exists()
        with chat.finder.store.transaction():
            chat.finder.store.erase("DELETE FROM chats WHERE id = ?", chat.id)
            for kept in self._product.requests, self._product.forgotten:
                for key in [key for key in kept if key[0] == chat]:
                    del kept[key]

    def undo(self, step: Step) -> None:
        """Take back the add or the update that one of an exchange's `steps` shows."""
        if not isinstance(step, Step) or step.kind not in ("store", "update"):
            raise MemsimError("Only a step that added or updated a memory can be undone.")
        own_keys = self._product.extractor is not extract_facts
        saving.undo(self.store, self.finder.models, step.id, own_keys)

    @property
    def indexed_chunks(self) -> int:
        """How many chunks of past chats there are to recall from."""
        return int(self.store.value("SELECT count(*) FROM chunks WHERE turn IS NOT NULL"))

    def wipe_history(self) -> None:
        """Delete those chunks, and switch `index_history` off. The chats stay."""
        with self.store.transaction():
            self.store.erase("DELETE FROM chunks WHERE turn IS NOT NULL")
            self.index_history = False

    @property
    def projects(self) -> dict[str, bool]:
        """Each project, and whether it saves facts."""
        rows = self.store.rows("SELECT name, saving FROM scopes WHERE kind = 'project'")
        return {name: bool(saving) for name, saving in rows}

    def add_project(self, name: str) -> str:
        """Make a project, unless it is there, and return its name as stored."""
        return access.ensure_project(self.store, name)

    def set_saving(self, project: str, saving: bool) -> None:
        """Throw one project's own switch for saving facts."""
        saving = rules.checked_switch("saving", saving)
        project = access.known_scope(self.store, project, "project")
        self.store.run("UPDATE scopes SET saving = ? WHERE name = ?", saving, project)

    @property
    def assistants(self) -> list[Assistant]:
        return access.assistants(self.store)

    @property
    def scopes(self) -> list[str]:
        """Global, the projects, and the local assistants."""
        local = (assistant.home for assistant in self.assistants)
        return list(dict.fromkeys([GLOBAL, *self.projects, *local]))

    def add_assistant(
        self, name: str, *, local: bool = False, paired_with: str | None = None
    ) -> None:
        """A `local` assistant keeps its own history and preferences, as a coding assistant does.

        One that is `paired_with` another is a remote client, and has that one's memory.
        """
        with self.store.transaction():
            access.add_assistant(self.store, name, local, paired_with)

    def set_access(self, assistant: str, level: str) -> None:
        """Set an assistant's access to memories and past chats: full, read-only or off."""
        name = access.find_assistant(self.store, assistant).name
        level = rules.one_of("Access", level, access.ACCESS)
        self.store.run("UPDATE assistants SET access = ? WHERE name = ?", level, name)

    def link_project(self, assistant: str, project: str | None) -> None:
        """Let a local assistant read one project's memories, or with None, no project's."""
        access.link_project(self.store, assistant, project)

    @property
    def embedding_model(self) -> str:
        """What search goes by: one of `embedding_models`."""
        return self.finder.models.current

    @property
    def embedding_models(self) -> list[str]:
        """The models on this computer, and "keywords", which needs none."""
        return self.finder.models.names

    def use_embedding_model(self, name: str, *, wait: bool = True) -> None:
        """Change the model and re-index. With `wait=False`, that is left to `reindex`."""
        name = rules.one_of("The embedding model", name, self.embedding_models)
        if name != KEYWORDS:
            self.finder.models.embed(name, "A model that fails is not chosen.")
        self.store.change_setting("embedding_model", name)
        if wait:
            self.reindex()

    @property
    def awaiting_index(self) -> int:
        """How many chunks of memories, history and files search cannot see just now."""
        return sum(len(finder.waiting()) for finder in (self.finder, *self._temporary))

    def reindex(self, most: int | None = None) -> None:
        """Embed the chunks that are waiting, or the first `most` of them."""
        left = None if most is None else whole_number("most", most)
        for finder in (self.finder, *self._temporary):
            chunks = finder.waiting()[:left]
            left = None if left is None else left - len(chunks)
            for start in progress(range(0, len(chunks), BATCH), "Re-indexing", unit=" batches"):
                finder.reindex(chunks[start : start + BATCH])

    def close(self) -> None:
        """Let go of the file. Everything is saved already."""
        for finder in (self.finder, *self._temporary):
            finder.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        if not self.store.close.alive:
            return "<Account, closed>"
        return f"<Account: {len(self.chats)} chats, {len(self.memories)} memories>"
