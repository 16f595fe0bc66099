"""Bills, against cases worked out by arithmetic. Chats are counted in words unless it says not."""

from dataclasses import replace
from itertools import pairwise
from os.path import commonprefix

import pytest
from hypothesis import given
from hypothesis import strategies as st

import memsim
from memsim import Conversation, MemsimError, Message, Passage, Window
from memsim.chat.message import ToolCall
from memsim.pricing import Price, bill, caveats, prefix

M = 1_000_000  # at this price a token costs one dollar
PLAIN = Price(input=M, output=4 * M)
STEPPED = Price(M, 4 * M, cache_read=M / 2, cache_minimum=1024, cache_step=128)
WRITTEN = Price(M, 5 * M, cache_read=M / 10, cache_write=1.25 * M, cache_minimum=1024)


def chat_of(turns, system=500, question=100, answer=200, times=None):
    """Every message has words of its own, so that only a real prefix is shared."""
    messages = [Message("system", " ".join(["rule"] * system))]
    for n in range(turns):
        time = times[n] if times else None
        messages.append(Message("user", " ".join([f"q{n}"] * question), time=time))
        messages.append(Message("assistant", " ".join([f"a{n}"] * answer), time=time))
    return Conversation(messages)


def in_words(chat, memory="full", budget=None, **options):
    return memsim.simulate(chat, memory, budget, tokenizer="words", **options)


def test_twenty_one_times_the_input_is_five_times_the_money():
    run = in_words(memsim.uniform_chat())
    table = bill(run, PLAIN)
    assert table["total"].iloc[-1] == 4200 + 4 * 200
    assert table["dollars"].tolist() == [20 * turn + 40 for turn in range(1, 21)]
    assert table["total"].iloc[-1] / (run.turns["naive"].iloc[-1] + 4 * 200) == 5


def test_reads_start_at_the_minimum_and_go_up_in_steps():
    table = bill(in_words(chat_of(6)), STEPPED)
    assert table["request"].tolist() == [600, 900, 1200, 1500, 1800, 2100]
    assert table["shared"].tolist() == [0, 600, 900, 1200, 1500, 1800]
    assert table["cache_read"].tolist() == [0, 0, 0, 1152, 1408, 1792]
    assert table["cache_write"].sum() == 0
    assert table["dollars"][4] == (1500 - 1152) + 1152 / 2 + 200 * 4


@pytest.mark.parametrize(("system", "read"), [(923, 0), (924, 1024), (1051, 1024), (1052, 1152)])
def test_the_edges_of_the_minimum_and_the_step(system, read):
    assert bill(in_words(chat_of(2, system)), STEPPED)["cache_read"][2] == read


def test_writes_are_charged_once_a_request_reaches_the_minimum():
    table = bill(in_words(chat_of(4)), WRITTEN)
    assert table["input"].tolist() == [600, 900, 0, 0]
    assert table["cache_write"].tolist() == [0, 0, 1200, 300]
    assert table["cache_read"].tolist() == [0, 0, 0, 1200]
    assert table["dollars"].tolist() == pytest.approx([1600, 1900, 2500, 120 + 375 + 1000])


def test_without_caching_everything_is_input():
    table = bill(in_words(chat_of(4)), WRITTEN, caching=False)
    assert table["dollars"].tolist() == [1600, 1900, 2200, 2500]


def test_the_cache_lapses_when_idle_and_each_use_renews_it():
    chat = chat_of(6, system=2000, times=[0, 300, 600, 901, 800, None])
    table = bill(in_words(chat), WRITTEN)
    assert table["cache_read"].tolist() == [0, 2100, 2400, 0, 3000, 3300]
    assert table["cache_write"][4] == 3000
    paused = bill(in_words(chat), WRITTEN, pause=301)  # only the untimed turn changes
    assert paused["cache_read"].tolist() == [0, 2100, 2400, 0, 3000, 0]


def test_a_sliding_window_shares_only_the_system_prompt_and_the_extra_size():
    table = bill(in_words(chat_of(8), "window", 2100, extra=600), WRITTEN)
    assert table["shared"].tolist() == [0, 1200, 1500, 1800, 1100, 1100, 1100, 1100]
    assert table["dollars"][8] == pytest.approx(110 + 1250 + 1000)


def test_a_window_that_drops_in_steps_misses_only_when_it_drops():
    table = bill(in_words(chat_of(10), Window(drop=0.5), 1800), WRITTEN)
    assert table["request"].tolist()[4:] == [1800, 1200, 1500, 1800, 1200, 1500]
    assert table["shared"].tolist()[4:] == [1500, 500, 1200, 1500, 500, 1200]


def test_a_provider_compares_text_so_identical_turns_are_shared_wherever_they_came_from():
    table = bill(in_words(memsim.uniform_chat(30), "window", 100), PLAIN)
    assert table["shared"][30] == table["request"][30] == 100


def test_a_note_that_grows_shares_its_old_lines_and_nothing_after_them():
    said = ["Hello there", "cats purr", "Hello again", "Goodbye"]
    chat = Conversation([Message("user", text) for text in said])
    facts = memsim.Facts(lambda text: [] if "again" in text else [text])
    table = bill(in_words(chat, memsim.Full() + facts), PLAIN)
    assert table["shared"].tolist() == [0, 0, 4 + 2, 4 + 2 + 2 + 6]  # the heading is 4 words


def test_upkeep_is_billed_at_the_price_of_the_model_that_does_it():
    run = in_words(chat_of(2), memsim.Facts(lambda text: ["three short words"]))
    assert bill(run, PLAIN)["upkeep_dollars"].tolist() == [100 + 3 * 4] * 2
    cheaper = bill(run, PLAIN, upkeep_price=Price(M / 10, M))
    assert cheaper["dollars"][1] == pytest.approx(600 + 800 + 13)


def test_a_summariser_is_billed_for_what_it_reads_and_writes():
    run = in_words(chat_of(12), memsim.Summary(lambda *_: "a short summary"), 3000)
    first = run.state("summary").generations[0]
    read = len(first.folded) // 2 * 300
    assert bill(run, PLAIN)["upkeep_dollars"][first.turn] == read + 3 * 4


@pytest.mark.parametrize("tokenizer", ["words", None])
def test_output_is_what_the_model_wrote_without_framing_or_tool_results(tokenizer):
    call = Message("assistant", "", tool_calls=(ToolCall("c1", "weather", "Oslo"),))
    result = Message("tool", "4 C and a long forecast", tool_call_id="c1")
    chat = Conversation([Message("user", "Cold?"), call, result, Message("assistant", "Yes.")])
    run = memsim.simulate(chat, tokenizer=tokenizer)
    count = run.limits.tokenizer.count
    assert bill(run, PLAIN)["output"][1] == count("weather") + count("Oslo") + count("Yes.")
    assert bill(run, PLAIN, by="call")["output"][2] == count("Yes.")
    assert "Tool rounds" not in caveats(run, PLAIN)[-1]
    assert "Tool rounds" in caveats(memsim.simulate(chat, rounds=False), PLAIN)[-1]


@pytest.mark.parametrize("memory", ["full", "full+facts"])
def test_refusing_never_makes_full_cheaper(memory):
    huge = Message("user", "I live in Graz. " * 300)
    chat = Conversation([*chat_of(6).messages, huge, Message("user", "Well?")])
    limited, unlimited = in_words(chat, memory, 1000), in_words(chat, memory)
    assert (
        bill(limited, WRITTEN)["dollars"].tolist() == bill(unlimited, WRITTEN)["dollars"].tolist()
    )
    assert bill(limited, WRITTEN)["overflow"].sum() == 6
    assert any("refused 6 of 8" in sentence for sentence in caveats(limited, WRITTEN))


def test_an_update_to_full_is_billed_with_no_limit_only_from_then_on():
    table = bill(in_words(chat_of(5), "window", 900, update=(4, "full")), PLAIN)
    assert table["request"].tolist() == [600, 900, 900, 1500, 1800]


def test_a_question_larger_than_the_budget_is_priced_as_if_accepted():
    chat = Conversation([Message("user", "hi"), Message("user", "word " * 90)])
    assert bill(in_words(chat, "window", 20), PLAIN)["dollars"].tolist() == [1, 90]


def test_history_stored_by_the_provider_saves_upload_and_bills_the_same():
    run = in_words(chat_of(5))
    resent, stored = bill(run, STEPPED), bill(run, STEPPED, stored_history=True)
    assert resent["uploaded"].tolist() == [600, 900, 1200, 1500, 1800]
    assert stored["uploaded"].tolist() == [600, 100, 100, 100, 100]
    assert stored["dollars"].equals(resent["dollars"])


def test_a_request_that_does_not_continue_the_last_is_uploaded_whole():
    table = bill(in_words(chat_of(4), "window", 1200), PLAIN, stored_history=True)
    assert table["uploaded"].tolist() == [600, 100, 100, 1200]


@pytest.mark.parametrize("messages", [[], [Message("assistant", "Welcome")]])
def test_a_chat_with_no_turn_costs_nothing(messages):
    run = in_words(Conversation(messages))
    assert bill(run, WRITTEN, stored_history=True).empty
    assert memsim.compare(run.chat, "window", 50, price=PLAIN)["dollars"].tolist() == [0]


def test_compare_prices_each_run_and_full_with_no_limit():
    options = {"memories": ["full", "window"], "budgets": 900, "tokenizer": "words"}
    assert "dollars" not in memsim.compare(chat_of(4), **options)
    table = memsim.compare(chat_of(4), **options, price=PLAIN)
    assert table["dollars"].tolist() == [4200 + 3200, 3300 + 3200]


def test_caveats_name_the_source_and_the_wrong_tokenizer():
    run = in_words(chat_of(3))
    said = " ".join(caveats(run, "gpt-4o"))
    price = memsim.pricing.get_price("gpt-4o")
    assert price.date in said and "litellm" in said
    assert "Words are priced" in said and "really billed" in said and "no timestamp" in said
    assert "no timestamp" not in " ".join(caveats(in_words(chat_of(2, times=[1, 2])), "gpt-4o"))
    assert "would refuse 2 of" in " ".join(caveats(run, replace(PLAIN, context_window=600)))


def test_a_bill_refuses_what_it_cannot_price():
    with pytest.raises(MemsimError, match="needs a run"):
        bill(chat_of(1), PLAIN)
    with pytest.raises(MemsimError, match="pause"):
        bill(in_words(chat_of(1)), PLAIN, pause=-1)


class Scattered(memsim.Memory):
    """Sends a choice of single messages and notes that depends on the question."""

    stop = 0

    def remember(self, turn):
        self.stop = turn.stop

    def recall(self, question, room):
        spans = [Passage(n, n + 1) for n in range(self.stop) if (n + len(question)) % 3]
        return spans + [Passage(text=word) for word in question.split()[1:]]


def flattened(request):
    return [
        item
        for message in request.messages
        for item in [(message["role"],), *message["content"].split()]
    ]


@pytest.mark.slow
@given(
    st.lists(
        st.builds(
            Message,
            st.sampled_from(["user", "user", "assistant"]),
            st.lists(st.sampled_from(["a", "b", "ab"]), max_size=3).map(" ".join),
        ),
        max_size=30,
    ),
    st.sampled_from(["full", "window", "search", Window(drop=0.5), Scattered()]),
    st.integers(8, 30),
)
def test_the_shared_prefix_is_that_of_the_real_requests(messages, memory, budget):
    chat = Conversation([Message("system", "be brief"), *messages])
    run = in_words(chat, memory, None if memory == "full" else budget)
    requests = [flattened(run.request(turn)) for turn in run.turns.index]
    common = [commonprefix([[*map(str, a)], [*map(str, b)]]) for a, b in pairwise(requests)]
    expected = [sum(not item.startswith("(") for item in items) for items in common]
    assert bill(run, PLAIN)["shared"].tolist()[1:] == expected


@pytest.mark.parametrize("memory", ["full", "window", "summary", "window+facts", "search"])
@pytest.mark.parametrize("price", ["gpt-4o", "claude-sonnet-4-5"])
def test_the_parts_of_a_bill_add_up_to_what_was_sent(memory, price):
    run = memsim.simulate(memsim.example("riya"), memory, None if memory == "full" else 2500)
    table = bill(run, price)
    parts = table[["input", "cache_read", "cache_write"]]
    assert (parts >= 0).all().all()
    assert parts.sum(axis=1).tolist() == run.turns["sent"].tolist()
    assert (table["shared"] <= table["request"].shift(fill_value=0)).all()


@pytest.mark.parametrize("make", [memsim.uniform_chat, memsim.generate])
@pytest.mark.parametrize(("memory", "budget"), [("full", None), ("window", 10_000)])
def test_the_work_does_not_grow_with_the_size_of_a_request(monkeypatch, make, memory, budget):
    compared, same = [], prefix._same
    monkeypatch.setattr(prefix, "_same", lambda a, b: compared.append(1) or same(a, b))
    monkeypatch.setattr(prefix, "Request", None)
    assert len(bill(in_words(make(2000), memory, budget), STEPPED)) == 2000
    assert len(compared) <= 4 * 2000
