"""A live chat makes the requests that `simulate` measures, and survives a model that fails."""

import pickle
import subprocess
import sys
import threading
from collections import Counter
from functools import partial

import numpy as np
import pytest
from chats import agent, boxes, chats, contents, said, sent, words
from hypothesis import given, settings
from hypothesis import strategies as st

import memsim
from memsim import (
    ClearTools,
    Compact,
    Conversation,
    Facts,
    Hybrid,
    LiveChat,
    MemsimError,
    Passage,
    Stateful,
    Summary,
    Window,
    simple,
)
from memsim.charts.cost import cost_chart
from memsim.charts.probes import probe_map
from memsim.chat.log import Log, LoggedCall
from memsim.memory.names import MEMORIES, NEED_THE_MODEL
from memsim.models.stand_in import summarise

RIYA = memsim.example("riya")


class Plain:
    def __init__(self, most=50):
        self.most, self.notes = most, []

    def remember(self, turn):
        self.notes.append(Passage(turn.start, turn.stop, turn.question[: self.most]))

    def recall(self, question, room):
        return self.notes[::-1]


class Noting(Plain, memsim.Memory):
    pass


def letters(text):
    return np.array([text.count(letter) for letter in "aeiou"], np.float32)


PARTS = [
    *("full", "window", "summary", "facts", "search", "clear", "compact"),
    *(Window(drop=0.5), Window(messages=3), memsim.Restart(3), ClearTools(0, 0)),
    *(memsim.Semantic(letters), memsim.Tuned(letters), Plain(), Noting()),
    *(simple.window, simple.search, Stateful(partial(simple.summary, summarise=summarise))),
]


def live_words(memory, budget=None, **options):
    return LiveChat(memory, budget, tokenizer="words", **options)


def add_all(live, turns):
    for turn in turns:
        live.add(*(message.content for message in turn.messages))
    return live


@settings(max_examples=150)
@given(
    chats(),
    chats(tools=False, greeting=False),
    st.lists(st.sampled_from(PARTS), min_size=1, max_size=3),
    st.integers(150, 500),
    st.booleans(),
)
def test_a_live_chat_makes_the_requests_that_are_simulated(history, more, parts, budget, pin):
    memory = Hybrid(*parts) if len(parts) > 1 else parts[0]
    terms = {"budget": budget, "reserve": 5, "extra": 3, "pin_system": pin, "tokenizer": "words"}
    turns = [[message.content for message in turn.messages[:2]] for turn in more.turns]
    new = [memsim.Message(*one) for turn in turns for one in zip(["user", "assistant"], turn)]  # noqa: B905
    whole = Conversation([*history.messages, *new])
    run = memsim.simulate(whole, memory, **terms)
    live = LiveChat(memory, history=history, **terms)
    for number, turn in enumerate(turns, len(history.turns) + 1):
        for question in "Something else? " * 10, turn[0]:
            try:
                asked = live.ask(question).messages
            except MemsimError:
                asked = None
        assert asked == (None if run.request(number).overflow else run.request(number).messages)
        live.add(*turn)
    assert sent(live.run) == sent(run)
    assert live.run.turns.equals(run.turns) and live.run.parts.equals(run.parts)


@pytest.mark.parametrize("name", [name for name in MEMORIES if name != "model_compact"])
def test_every_built_in_memory_runs_an_example_live(name, request):
    if name in NEED_THE_MODEL:
        request.getfixturevalue("embedder")
    budget = None if name in ("full", "clear") else 1500
    untimed = Conversation.from_messages(message.to_dict() for message in RIYA.messages)
    run = memsim.simulate(untimed, name, budget)
    live = LiveChat(name, budget, system=RIYA.messages[0].content)
    for turn in RIYA.turns:
        assert live.ask(turn.question).messages == run.request(turn.number).messages
        add_all(live, [turn])
    probe = RIYA.probes[0]
    assert str(live.run.explain(probe)) == str(run.explain(probe))
    assert memsim.bill(live.run, "gpt-6.2-sol").equals(memsim.bill(run, "gpt-6.2-sol"))


@pytest.mark.parametrize("name", ["model_summary", "model_facts", "model_compact"])
def test_a_recording_is_refused_once_the_chat_leaves_its_example(name):
    example = memsim.example("agent") if name == "model_compact" else RIYA
    history = Conversation(example.messages[: example.length_after(1)])
    live = LiveChat(name, history=history)
    assert sent(live.run) == sent(memsim.simulate(history, name))
    with pytest.raises(MemsimError, match="no recording of this chat"):
        live.add("I am someone else.", "Hello.")
    assert len(live.run.turns) == 1


def test_send_gives_the_model_the_request_and_adds_its_reply():
    live = live_words("window+facts", 40, system="Be brief.")
    live.add("My name is Tom.", "Hello.")
    expected = live.ask("Who am I?").messages
    assert live.send("Who am I?", lambda messages: str(messages == expected)) == "True"
    assert [m.content for m in live.run.chat.messages[-2:]] == ["Who am I?", "True"]
    assert live.run.request(2).messages == expected


def test_a_turn_may_have_no_reply():
    live = live_words("window")
    live.add("Hello?")
    assert [m["role"] for m in live.ask("Anyone?").messages] == ["user", "user"]


class Spy:
    """A summariser and an extractor that count what they read, and fail when told to."""

    def __init__(self):
        self.summarised, self.extracted, self.failing = Counter(), Counter(), ""

    def summarise(self, summary, messages, limit, count):
        if self.failing == "summariser":
            raise ConnectionError
        self.summarised.update(m.content for m in messages if m.role == "user")
        return f"Up to {messages[-2].content}"

    def extract(self, message):
        if self.failing == "extractor":
            raise ConnectionError
        self.extracted[message] += 1
        return [message]

    def embed(self, text):
        if self.failing == "embedder":
            raise ConnectionError
        return letters(text)

    def rewrite(self, messages, room):
        if len(messages) < 8:
            return messages
        old = [memsim.Message.from_dict(message) for message in messages[:-2]]
        return [{"role": "system", "content": self.summarise("", old, 0, len)}, *messages[-2:]]

    def __deepcopy__(self, memo):
        return self


SPIED = {
    "summary": lambda spy: Summary(spy.summarise) + Facts(spy.extract),
    "facts first": lambda spy: Hybrid(Facts(spy.extract), "window", Summary(spy.summarise)),
    "compact": lambda spy: Hybrid("clear", Compact(summariser=spy.summarise), Facts(spy.extract)),
    "stateful": lambda spy: Stateful(spy.rewrite) + Facts(spy.extract),
    "classes": lambda spy: Hybrid(Plain(), Noting(), Summary(spy.summarise), Facts(spy.extract)),
    "search": lambda spy: Hybrid(Summary(spy.summarise), Facts(spy.extract), "search"),
    "semantic": lambda spy: Hybrid(
        Summary(spy.summarise), Facts(spy.extract), memsim.Semantic(spy.embed)
    ),
}


@pytest.mark.parametrize("make", SPIED.values(), ids=SPIED)
def test_each_turn_is_summarised_and_extracted_once(make):
    spy = Spy()
    live = live_words(make(spy), 150)
    for turn in boxes(40).turns:
        live.ask(turn.question)
        live.send(turn.question, lambda messages: "Noted.")
    assert len(spy.extracted) == 40 and len(spy.summarised) > 20
    assert set(spy.extracted.values()) == set(spy.summarised.values()) == {1}


@pytest.mark.parametrize("kind", ["summary", "compact"])
def test_looking_at_any_turn_calls_no_model(kind):
    spy = Spy()
    live = add_all(live_words(SPIED[kind](spy), 150), boxes(40).turns)
    before = spy.summarised.total(), spy.extracted.total()
    assert live.run.explain("Box 40?", "280").recall == 1
    assert live.run.explain("Box 20?", "140", turn=20).recall == 1
    probe_map(live.run, [memsim.Probe("Box 30?", "210")])
    assert (spy.summarised.total(), spy.extracted.total()) == before


@pytest.mark.parametrize("failing", ["summariser", "extractor", "embedder"])
@pytest.mark.parametrize("make", SPIED.values(), ids=SPIED)
def test_a_turn_that_fails_is_not_added_and_the_chat_goes_on(make, failing):
    spy = Spy()
    live = live_words(make(spy), 150)
    failures = 0
    for turn in boxes(30).turns:
        spy.failing = failing
        try:
            live.add(f"{turn.question} Or does it?", "Perhaps.")
        except ConnectionError:
            failures += 1
            spy.failing = ""
            add_all(live, [turn])
    spy.failing = ""
    run = words(live.run.chat, make(Spy()), 150)
    assert failures or (failing == "embedder" and "semantic" not in run.memory.name)
    assert len(live.run.turns) == 30 and live.run.turns.equals(run.turns)
    assert sent(live.run) == sent(run)
    assert live.ask("Box 3?").messages == run.ask("Box 3?").messages


@pytest.mark.parametrize("error", [ConnectionError, KeyboardInterrupt])
def test_a_class_that_fails_half_way_is_put_back(error):
    class Failing(Noting):
        def remember(self, turn):
            super().remember(turn)
            if "bad" in turn.question:
                raise error

    live = live_words(Failing() + "window")
    with pytest.raises(error):
        live.add("A bad turn", "Oh.")
    live.add("A good turn", "Yes.")
    assert "bad" not in contents(live.ask("Well?")) and len(live.run.turns) == 1


@pytest.mark.parametrize(
    ("model", "error"),
    [(lambda messages: 1 / 0, ZeroDivisionError), (lambda messages: None, MemsimError)],
)
def test_a_model_that_fails_adds_nothing(model, error):
    live = live_words("window")
    with pytest.raises(error):
        live.send("Hello", model)
    assert live.send("Again", lambda messages: str(len(messages))) == "1"


def test_a_message_that_cannot_fit_is_refused_with_the_cause():
    live = live_words("full", 20, reserve=5, system="Be brief.")
    with pytest.raises(MemsimError, match="takes 14 words, and the budget of 20 .* only 13"):
        live.send("word " * 14, pytest.fail)
    live.add("word " * 10, "Yes.")
    with pytest.raises(MemsimError, match="history that full sends.* 16 words.* room for 15"):
        live.ask("And now what?")
    live.add("And now what?", "It was sent anyway.")
    assert live.run.turns["overflow"].tolist() == [False, True]
    with pytest.raises(MemsimError, match="leaves no room"):
        live_words("window", 1, system="Be brief.")


def test_a_run_is_not_changed_by_later_turns():
    live = add_all(live_words("summary+facts", 100), boxes(10).turns)
    early = live.run
    add_all(live, said(*["I live in Graz."] * 20).turns)
    run = words(early.chat, "summary+facts", 100)
    assert early.turns.equals(run.turns) and len(live.run.turns) == 30
    assert early.ask("Where?").messages == run.ask("Where?").messages
    assert not early.state("facts").stored


def test_a_history_keeps_its_probes_and_can_be_given_a_system_prompt():
    chat = Conversation(said("I like tea.").messages, probes=[memsim.Probe("What?", "tea", [0])])
    live = live_words("window", system="Be brief.", history=chat)
    assert live.run.chat.probes[0].evidence == (1,) and live.run.scores()["recall"].all()
    dicts = [message.to_dict() for message in live.run.chat.messages]
    again = live_words("window", system="Be brief.", history=dicts)
    assert again.ask("Hi").messages == live.ask("Hi").messages


def test_a_log_goes_on_with_a_call_for_each_new_turn():
    chat = Conversation(agent(2).messages, log=Log("test", (LoggedCall(2), LoggedCall(6))))
    live = live_words("window", 60, history=chat)
    live.add("Thank you.", "Not at all.")
    assert sent(live.run) == sent(words(live.run.chat, "window", 60))
    assert live.run.turns["calls"].tolist() == [2, 1]


@pytest.mark.parametrize(
    "slip",
    [
        lambda: LiveChat("windw"),
        lambda: LiveChat(system=["Be brief."]),
        lambda: LiveChat(history="riya"),
        lambda: LiveChat(history=[RIYA]),
        lambda: LiveChat(history=RIYA, system="Be brief."),
        lambda: LiveChat().ask(None),
        lambda: LiveChat().add("Hi", {"content": "Hello"}),
        lambda: LiveChat().send("Hi", "llama3.2"),
    ],
)
def test_a_slip_is_refused_in_one_line(slip):
    with pytest.raises(MemsimError, match=r"^[^\n]+$"):
        slip()


def test_the_rules_say_once_that_they_read_only_english():
    live = LiveChat("facts")
    with pytest.warns(UserWarning, match="English") as warned:
        add_all(live, said(*["Ich wohne in Berlin und habe einen Hund."] * 3).turns)
    assert len(warned) == 1


@pytest.mark.parametrize("tokenizer", ["words", None])
@pytest.mark.parametrize("memory", [*PARTS, "window+summary+facts+search", "semantic"])
def test_a_run_and_a_live_chat_can_be_pickled(memory, tokenizer, request):
    if memory == "semantic":
        request.getfixturevalue("embedder")
    live = LiveChat(memory, 900, tokenizer=tokenizer, history=agent(2, 1))
    add_all(live, RIYA.turns[:3]).ask("Who am I?")
    live.run.explain("Where do I live?", "Bengaluru"), live.run.turns, live.run.reused
    stored = pickle.dumps(live)
    assert len(stored) < 200_000
    both = [add_all(one, RIYA.turns[3:20]).run for one in (live, pickle.loads(stored))]
    for run in both[1], pickle.loads(pickle.dumps(both[0])):
        assert sent(run) == sent(both[0]) and run.turns.equals(both[0].turns)
        assert run.ask("Who?", turn=4).messages == both[0].ask("Who?", turn=4).messages


def test_a_pickle_has_a_models_settings_and_not_its_key(monkeypatch):
    monkeypatch.setenv("MEMSIM_API_KEY", "secret-secret-secret")
    model = memsim.Model("llama", "http://localhost:1/v1", max_calls=7)
    stored = pickle.dumps(LiveChat(Summary(model.summarise), 500))
    assert b"secret" not in stored
    assert repr(pickle.loads(stored).run.memory.summariser.__self__) == repr(model)


@pytest.mark.parametrize(
    ("memory", "written", "label"),
    [
        (Window(), "Window()", "window"),
        (Window(messages=6), "Window(messages=6)", "window (messages=6)"),
        (memsim.Restart(5), "Restart(every=5)", "restart (every=5)"),
        (
            ClearTools(1, in_steps=True),
            "ClearTools(keep=1, in_steps=True)",
            "clear (keep=1, in_steps)",
        ),
        (
            memsim.ModelSummary("story"),
            "ModelSummary(prompt='story')",
            "model_summary (prompt='story')",
        ),
        (Facts(str.split), "Facts(extractor=split)", "facts (extractor=split)"),
        (Window(90) + "facts", "Hybrid(Window(size=90), Facts())", "window+facts (size=90)"),
        (
            Hybrid("window", "facts", shares=[3, 1]),
            "Hybrid(Window(), Facts(), shares=[3, 1])",
            "window+facts (shares=3:1)",
        ),
        (Noting(9), "Noting(most=9)", "noting (most=9)"),
        (Stateful(simple.window), "Stateful(window)", "window"),
    ],
)
def test_a_memory_shows_the_options_that_it_was_given(memory, written, label):
    assert repr(memory) == written
    assert memsim.compare(RIYA, memory, 2000)["memory"].tolist() == [label]


def test_a_text_given_to_a_users_class_is_not_shown_as_it_may_be_a_key():
    class Remote(Noting):
        def __init__(self, key):
            self.key = key

    assert repr(Remote("secret")) == "Remote()"


def test_a_cost_chart_tells_two_windows_apart():
    chart = cost_chart([words(boxes(9), window) for window in (Window(), Window(messages=2))])
    assert {"window", "window (messages=2)"} <= {line.get_label() for line in chart.axes[0].lines}


def test_the_charts_need_no_import_of_their_own():
    code = "import memsim; memsim.charts.cost.cost_chart(memsim.simulate(memsim.example('riya')))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    assert not hasattr(memsim.charts, "nothing")


def test_a_store_that_start_shares_is_still_shared_after_a_failure():
    class Storing(Noting):
        def __init__(self, store):
            self.store = store

        def start(self, settings):
            return Storing(self.store)

        def remember(self, turn):
            self.store.append(1 / int(turn.question))

        def recall(self, question, room):
            return []

    live = live_words(Storing(store := []))
    live.add("1")
    with pytest.raises(ZeroDivisionError):
        live.add("0")
    live.add("2")
    assert store == [1, 0.5]


@pytest.mark.parametrize("base", [Plain, Noting])
def test_two_chats_share_a_model_and_a_lock_but_no_notes(base):
    class Model:
        def __deepcopy__(self, memo):
            pytest.fail("a model was copied")

    class Holding(base):
        not_copied = ("model",)

        def __init__(self):
            self.model = Model()
            self.state = {"lock": threading.Lock(), "notes": []}

        def remember(self, turn):
            self.state["notes"].append(Passage(text=turn.question))

        def recall(self, question, room):
            return self.state["notes"]

    first, second = (live_words(memory) for memory in [Holding()] * 2)
    first.add("A secret")
    assert "secret" in contents(first.ask("?")) and "secret" not in contents(second.ask("?"))
