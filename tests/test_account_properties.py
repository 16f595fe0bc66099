"""Random sequences of operations, checked against a plain model of who may know what.

Every statement has a word of its own, and the embedder finds everything related. So whatever could
leak into a request does.
"""

import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from memsim import Account
from memsim.account import layers

PLACES = st.sampled_from(
    [(project, who) for project in (None, "A", "B") for who in ("Assistant", "Coach")]
    + [(None, "Coder")]
)
PICK = st.integers(0, 50)


def marks(text):
    return set(re.findall(r"zq\d+z", text))


class Product(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "account.db")
        self.open()
        self.account.use_embedding_model("flat")
        self.account.add_assistant("Coach")
        self.account.add_assistant("Coder", local=True)
        self.chats = []
        self.facts = {}  # word -> scope
        self.said = {}  # word -> chat
        self.indexed = set()
        self.steps = {}  # word -> the step that saved it
        self.on = dict.fromkeys(["save_facts", "use_facts", "index_history", "A", "B"], True)
        self.access = dict.fromkeys(["Assistant", "Coach", "Coder"], "full")
        self.link = None
        self.count = 0

    def open(self):
        self.account = Account(
            self.path,
            tokenizer="words",
            embedders={"flat": lambda text: [1]},
            should_search=lambda message: True,
        )

    def teardown(self):
        self.account.close()
        self.folder.cleanup()

    @initialize()
    def start(self):
        for place in [(None, "Assistant"), ("A", "Assistant"), ("B", "Coach"), (None, "Coder")]:
            self.new_chat(place, False)
            self.state([-1])

    @rule(place=PLACES, temporary=st.booleans())
    def new_chat(self, place, temporary):
        project, who = place
        self.chats.append(
            self.account.new_chat(temporary=temporary, project=project, assistant=who)
        )
        self.state([-1])

    def pick(self, n):
        return self.chats[n % len(self.chats)]

    def own(self, chat):
        if chat.temporary or self.access[chat.assistant] == "off":
            return set()
        return {"Coder"} if chat.assistant == "Coder" else {"global", chat.scope}

    def writes(self, chat):
        return not chat.temporary and self.access[chat.assistant] == "full"

    @rule(picks=st.lists(PICK, min_size=1, max_size=3))
    def state(self, picks):
        for chat in map(self.pick, picks):
            self.count += 1
            word = f"zq{self.count}z"
            exchange = chat.send(f"I like {word}.")
            self.said[word] = chat
            if self.writes(chat) and self.on["save_facts"] and self.on.get(chat.scope, True):
                self.facts[word], self.steps[word] = chat.scope, exchange.steps[-1]
            if self.writes(chat) and self.on["index_history"]:
                self.indexed.add(word)

    @precondition(lambda self: self.facts)
    @rule(n=PICK, where=PICK, how=st.sampled_from(["screen", "undo", "chat"]))
    def remove_fact(self, n, where, how):
        word, chat = list(self.facts)[n % len(self.facts)], self.pick(where)
        if how == "chat":
            chat.send(f"Forget that I like {word}.")
            if not (self.writes(chat) and self.facts[word] == chat.scope):
                return
        elif how == "undo" and self.said[word] in self.chats:
            self.account.undo(self.steps[word])
        else:
            self.account.delete_memory(
                self.account.search_memories(word, scope=self.facts[word])[0]
            )
        del self.facts[word]

    @precondition(lambda self: sum(not chat.temporary for chat in self.chats) > 1)
    @rule(n=PICK)
    def delete_chat(self, n):
        self.chats.remove(chat := self.pick(n))
        self.account.delete_chat(chat)
        self.indexed -= {word for word, where in self.said.items() if where == chat}

    @rule(name=st.sampled_from(["save_facts", "use_facts", "index_history", "A", "B"]))
    def throw_switch(self, name):
        self.on[name] = not self.on[name]
        if name in ("A", "B"):
            self.account.set_saving(name, self.on[name])
        else:
            setattr(self.account, name, self.on[name])

    @rule(place=PLACES, level=st.sampled_from(["full", "read-only", "off"]))
    def set_access(self, place, level):
        self.account.set_access(place[1], level)
        self.access[place[1]] = level
        self.new_chat(place, False)

    @rule(link=st.sampled_from([None, "A", "B"]), mode=st.sampled_from(["always", "tool"]))
    def relink(self, link, mode):
        self.account.link_project("Coder", link)
        self.link, self.account.mode = link, mode

    @rule(what=st.sampled_from(["wipe", "clear", "reopen"]))
    def reset(self, what):
        if what == "wipe":
            self.account.wipe_history()
            self.indexed, self.on["index_history"] = set(), False
        elif what == "clear":
            self.account.clear_memories()
            self.facts = {word: scope for word, scope in self.facts.items() if scope == "Coder"}
        else:
            lasting = [chat for chat in self.chats if not chat.temporary]
            self.account.close()
            self.open()
            self.chats = self.account.chats
            handles = dict(zip(lasting, self.chats, strict=True))
            self.said = {word: handles.get(chat) for word, chat in self.said.items()}

    @invariant()
    def each_chat_is_told_exactly_what_it_may_know(self):
        for chat in self.chats:
            request, own = chat.ask("Anything?"), self.own(chat)
            readable = own | {self.link} if own == {"Coder"} else own
            facts = {word for word, scope in self.facts.items() if scope in readable}
            told = marks(" ".join(layers.lines(request, "saved memories")))
            assert told == (facts if self.on["use_facts"] else set())
            past = {w for w in self.indexed if self.said[w] != chat and self.said[w].scope in own}
            recalled = marks(" ".join(layers.lines(request, "past chats")))
            assert recalled <= past
            assert len(recalled) == min(len(past), layers.MOST_RECALLED) * self.on["index_history"]
            assert marks(str(request)) <= told | recalled | marks(str(chat.messages))

    @invariant()
    def the_store_and_the_file_hold_exactly_what_is_left(self):
        assert marks(self.account.export_memories()) == set(self.facts)
        assert self.account.indexed_chunks == len(self.indexed)
        transcripts = marks(str([chat.messages for chat in self.chats if not chat.temporary]))
        assert marks(self.path.read_bytes().decode("latin-1")) == set(self.facts) | transcripts


TestProduct = pytest.mark.slow(Product.TestCase)
TestProduct.settings = settings(
    max_examples=30, stateful_step_count=30, derandomize=True, deadline=None
)
