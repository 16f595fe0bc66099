"""Model against a real server. These run only when asked for: see docs/models.md."""

import os

import pytest

import memsim

URL = os.environ.get("MEMSIM_TEST_BASE_URL")
NAME = os.environ.get("MEMSIM_TEST_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")

pytestmark = [
    pytest.mark.skipif(not URL, reason="set MEMSIM_TEST_BASE_URL to test a real model server"),
    pytest.mark.timeout(1200),
]


@pytest.fixture
def model(monkeypatch, tmp_path):
    monkeypatch.setenv("MEMSIM_CACHE", str(tmp_path))
    return memsim.Model(NAME, URL, timeout=600)


def opening(turns):
    riya = memsim.example("riya")
    return memsim.Conversation(riya.messages[: riya.length_after(turns)])


def test_it_summarises_within_the_budget_and_a_second_run_is_free(model):
    def texts(model):
        run = memsim.simulate(opening(6), model.memory("summary"), 200, tokenizer="words")
        assert run.turns.sent.max() <= 200 and "summary" in run.ask("Who am I?").parts
        return [generation.text for generation in run.state("summary").generations]

    written = texts(model)
    assert model.calls >= len(written) >= 2 and all(written)  # one that is cut off takes two calls
    assert texts(memsim.Model(NAME, URL, max_calls=0)) == written


def test_it_extracts_a_plain_statement(model):
    facts = model.extract("My name is Oona and I live in Tartu.")
    assert any(fact.key == "home" and "Tartu" in fact.text for fact in facts)
    assert model.extract("What time is it?") == []


def test_it_answers_only_what_is_in_the_request(model):
    def answer(memory):
        run = memsim.simulate(opening(3), memory, tokenizer="words")
        return model.answer(run.ask("What is my dog called?"))

    assert "Biscuit" in answer("full")
    assert "Biscuit" not in answer(memsim.Window(messages=0))


def test_it_streams_a_reply_and_cuts_a_long_one(model):
    chat = memsim.LiveChat(tokenizer="words")
    pieces = list(model.stream(chat.ask("What is the capital of France?")))
    assert len(pieces) > 1 and "Paris" in "".join(pieces)
    model.max_tokens = 8
    assert list(model.stream(chat.ask("Tell me a long story.")))[-1] == "…"


def test_it_replies_in_an_account(model):
    exchange = memsim.Account(replier=model.reply).new_chat().send("What is the capital of France?")
    assert "Paris" in exchange.reply
