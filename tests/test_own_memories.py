"""Functions, subclasses and plain objects as memories."""

import copy
import dataclasses
import threading

import pytest
from chats import agent, boxes, contents, said, sent, words

import memsim
from memsim import Facts, MemsimError, Passage, Search, Summary, Window


@pytest.mark.parametrize("returned", [lambda m: m, copy.deepcopy], ids=["same", "copied"])
def test_what_a_function_returns_unchanged_is_sent_verbatim(returned):
    chat = boxes(12)
    last = words(chat, lambda messages, room: returned(messages[-6:]))
    assert sent(last) == sent(words(chat, Window(messages=6)))
    first = words(chat, lambda messages, room: returned(messages[:2])).request(9)
    assert [entry.place for entry in first.entries] == [0, 1, 2, None]
    assert last.explain("Box 12?", "84").recall == 1 and last.explain("Box 2?", "14").recall == 0


def test_a_function_gets_the_history_and_its_room_and_cannot_spoil_them():
    seen = []

    def vandal(messages, room):
        seen.append((copy.deepcopy(messages), room))
        for message in messages:
            message.clear()
        return []

    run = words(boxes(3), vandal, 50, reserve=10)
    assert seen[-1] == ([m.to_dict() for m in run.chat.messages[1:5]], 50 - 10 - 2 - 5)
    assert run.memory.name == "vandal"


def test_what_a_function_wrote_or_changed_is_sent_as_returned_and_within_the_budget():
    def shortened(messages, room):
        cut = [{**m, "content": m["content"][:5]} if m["role"] == "user" else m for m in messages]
        return [{"role": "system", "content": "A note"}, *cut]

    request = words(boxes(3), shortened, 15).request(3)
    assert [m["content"] for m in request.messages[1:-1]] == [
        *("A note", "Box 1", "Noted.", "Box 2", "Noted.")
    ]
    assert request.size == 15 and not request.overflow
    assert words(boxes(4), shortened, 15).request(4).overflow


def test_a_function_sees_the_rounds_and_its_cleared_results_stay_cleared():
    def clear(messages, room):
        old = [m["tool_call_id"] for m in messages if m["role"] == "tool"][:-2]
        return [
            {**m, "content": "[cleared]"} if m.get("tool_call_id") in old else m for m in messages
        ]

    assert sent(words(agent(5, 3), clear)) == sent(words(agent(5, 3), memsim.ClearTools(2, 0)))


def test_half_a_round_is_left_out():
    run = words(agent(3, 0), lambda messages, room: [m for m in messages if m["role"] != "tool"])
    assert contents(run.request(2)).split("\n") == [
        "Be careful.",
        "Do task 1",
        "Done.",
        "Do task 2",
    ]


def test_a_function_works_wherever_a_memory_does():
    def last(messages, room):
        return messages[-4:]

    chat = said("I live in Graz.", "a", "b", "c", "d")
    for memory in (last + Facts(), Facts() + last, memsim.Hybrid(last, "facts")):
        assert set(words(chat, memory, 60).request(5).parts) == {"last", "facts", "question"}
    assert "b\n" in contents(words(chat, "facts", update=(4, last)).request(4))
    assert memsim.compare("riya", last, 500)["memory"].tolist() == ["last"]


@pytest.mark.parametrize(
    "function", [lambda m: m, lambda m, r: None, lambda m, r: "hi", lambda m, r: ["hi"]]
)
def test_a_bad_function_is_refused_in_one_line(function):
    with pytest.raises(MemsimError, match=r"^[^\n]+$"):
        words(boxes(2), function)


@pytest.mark.parametrize("base", [memsim.Full, Window, Summary, Facts, Search, memsim.Compact])
def test_a_subclass_never_shares_its_state_between_runs(base):
    class Pinning(base):
        def __init__(self):
            super().__init__()
            self.pins, self.client = [], threading.Lock()  # a lock cannot be copied

        def remember(self, turn):
            super().remember(turn)
            self.pins.append(Passage(turn.start, turn.start + 1))

        def recall(self, question, room):
            return super().recall(question, room) + self.pins[-1:]

    own = Pinning()
    assert len(memsim.compare(boxes(30), own, [100, 200], tokenizer="words"))
    assert own.pins == [] and words(boxes(2), own).state("pinning").client is own.client


@pytest.mark.parametrize("other", ["summary", "compact", "facts"])
def test_a_subclass_of_window_joins_as_a_window_does(other):
    class W(Window):
        pass

    assert sent(words(boxes(60), W() + other, 150)) == sent(words(boxes(60), Window() + other, 150))


def test_a_restart_beside_a_summary_leaves_no_gap_and_no_overlap():
    passages = words(boxes(25), memsim.Restart(10) + Summary(), 900).ask("?").passages
    assert sorted(n for p in passages for n in p.sources) == list(range(1, 51))


def test_an_object_that_is_no_subclass_reports_its_upkeep():
    class Plain:
        upkeep_read = upkeep_written = 0

        def remember(self, turn):
            self.upkeep_read += 5
            self.upkeep_written += 1

        def recall(self, question, room):
            return []

    turns = words(boxes(3), Plain()).turns
    assert turns[["upkeep_read", "upkeep_written"]].values.tolist() == [[5, 1]] * 3


def test_a_memory_that_takes_spare_room_gets_what_the_others_leave():
    class Notes(memsim.Memory):
        def remember(self, turn):
            pass

        def recall(self, question, room):
            return [Passage(text=f"note {n}") for n in range(200)]

    class Greedy(Notes):
        takes_spare = True

    on_itself = Notes()
    on_itself.takes_spare = True
    sizes = [
        words(said("a"), "facts" + m, 101).turns["sent"][1] for m in (Notes(), Greedy(), on_itself)
    ]
    assert sizes == [50, 100, 100]


def test_a_subclass_may_change_a_windows_limits_and_use_common_names():
    class Shrinking(Window):
        def __init__(self):
            self.oldest, self.recent, self.shared = 0, [], 5

        def remember(self, turn):
            super().remember(turn)
            self.messages = 2 if turn.number > 3 else 4

    sizes = [len(request) for request in sent(words(boxes(6), Shrinking()))]
    assert sizes == [2, 4, 6, 6, 4, 4]


@pytest.mark.parametrize("pick", [lambda m: m[:2] + m[-4:], lambda m: m[::-1]])
def test_copies_that_overlap_or_are_out_of_order_are_still_verbatim(pick):
    chat = memsim.Conversation(memsim.example("riya").messages[:11])
    copied = words(chat, lambda messages, room: copy.deepcopy(pick(messages)))
    assert sent(copied) == sent(words(chat, lambda messages, room: pick(messages)))


def test_a_reply_stripped_of_its_calls_keeps_its_place():
    def text_only(messages, room):
        return [
            {"role": m["role"], "content": m["content"]} for m in messages if m["role"] != "tool"
        ]

    messages = [
        dataclasses.replace(m, content=f"Step {n}") if m.tool_calls else m
        for n, m in enumerate(agent(3).messages)
    ]
    request = words(memsim.Conversation(messages), text_only).request(1, call=4)
    assert [m["content"][:6] for m in request.messages[1:]] == [
        *("Do tas", "Step 2", "Step 4", "Step 6", "R3 lin")
    ]


@pytest.mark.parametrize(("note", "known"), [(str.upper, False), (lambda text: text[:5], True)])
def test_a_class_that_writes_text_and_records_no_upkeep_has_an_unknown_bill(note, known):
    class Noting(memsim.Memory):
        notes = ()

        def remember(self, turn):
            self.notes += (Passage(turn.start, turn.stop, note(turn.question)),)

        def recall(self, question, room):
            return list(self.notes)

    table = memsim.compare(boxes(5), Noting(), 200, tokenizer="words", price="gpt-6.2-sol")
    assert table[["upkeep", "dollars"]].notna().values.tolist() == [[known, known]]
