"""Model at its four jobs, and its cache, against a mock server."""

import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_server import refusal, says, simulate, summarise
from model_server import serve_fixture as serve_fixture

import memsim
from memsim import Fact, Model
from memsim.client.reply_cache import digest
from memsim.models.prompts import read_facts
from memsim.support.privacy import private

pytest.importorskip("openai")


def test_the_summariser_reads_its_last_summary_and_each_message_once(serve):
    mock = serve(*[says(f"Digest {n}.") for n in range(1, 99)])
    run = simulate(Model("m", mock.url).memory("summary"))
    generations = run.state("summary").generations
    prompts = [body["messages"][0]["content"] for body in mock.bodies]
    assert [g.text for g in generations] == [f"Digest {n + 1}." for n in range(len(prompts))]
    assert "Digest 1." in prompts[1] and "Digest 1." not in prompts[2]
    assert sum(run.chat.messages[1].content in prompt for prompt in prompts) == 1


def test_a_named_memory_keeps_its_parts_and_shares(serve):
    model = Model("m", serve(says("pet: bees")).url)
    given = memsim.Hybrid("window", "summary", "facts", shares=[2, 1, 1])
    (_, half), (summary, _), (facts, _) = model.memory(given).parts
    assert (half, summary.summariser, facts.extractor) == (0.5, model.summarise, model.extract)
    assert given.parts[1][0].summariser != model.summarise
    assert model.memory("window+summary+facts").name == "window+summary+facts"
    assert copy.deepcopy(facts).extractor.__self__ is model


def test_an_extracted_fact_replaces_one_on_the_same_topic(serve):
    mock = serve(says("home: Porto\npet: a cat"), says(""), says("Home: Graz"), says("NONE"))
    stored = simulate(Model("m", mock.url).memory("facts")).state("facts").stored
    assert [passage.text for passage in stored.values()] == ["pet: a cat", "Home: Graz"]


def test_the_replier_sends_the_request_and_the_reader_adds_an_instruction(serve):
    mock = serve(says("<think>A dog?</think> Biscuit"))
    model, request = Model("m", mock.url), simulate("window").ask("Who is my dog?")
    assert model.reply(request) == model.answer(request) == "Biscuit"
    replied, answered = (body["messages"] for body in mock.bodies)
    assert replied == request.messages and answered[:-1] == replied[:-1]
    assert answered[-1]["content"].startswith("Who is my dog?\n")


def test_a_refused_request_is_not_sent(serve):
    mock = serve(says("Hi"))
    model = Model("m", mock.url)
    assert "over its budget" in refusal(model.reply, simulate("full").ask("Hi"))
    assert "takes a request" in refusal(model.answer, "Hi")
    assert not mock.bodies


def test_a_capped_run_resumes_and_no_replay_calls_again(serve, capsys):
    mock = serve(says("NONE"))
    model = Model("m", mock.url, max_calls=30)
    assert "cap of 30 calls" in refusal(simulate, model.memory("facts"))
    assert len(mock.bodies) == 30
    assert "call 25 of at most 30" in capsys.readouterr().err
    model.max_calls = 40
    assert "cap of 40 calls" in refusal(simulate, model.memory("facts"))
    run = simulate(Model("m", mock.url).memory("facts"))
    run.ask("Who?", turn=50), run.ask("Who?", turn=5)
    simulate(Model("m", mock.url, max_calls=0).memory("facts"), budget=900)
    assert len(mock.bodies) == len({turn.question for turn in run.chat.turns})


def test_models_and_servers_do_not_share_replies(serve):
    one, other = serve(says("A"), says("B")), serve(says("C"))
    models = Model("m", one.url), Model("n", one.url), Model("m", other.url)
    assert [summarise(model) for model in models] == ["A", "B", "C"]
    assert summarise(Model("m", one.url + "/chat/completions/")) == "A"


def test_the_cache_has_its_documented_format(serve, tmp_path):
    mock = serve(says("Café"))
    summarise(Model("m", mock.url))
    asked = {name: mock.bodies[0][name] for name in ("model", "messages", "max_tokens")}
    (file,) = (tmp_path / "replies").iterdir()
    assert file.name == digest(asked | {"url": mock.url}) + ".json"
    assert json.loads(file.read_bytes()) == {"format": 1, "model": "m", "reply": "Café"}
    assert digest({}).startswith("44136fa355b3")


@pytest.mark.parametrize("damage", [b"", b"\xff", b"[]", b'{"format": 2, "reply": "old"}'])
def test_an_unusable_cache_file_is_asked_for_again(serve, tmp_path, damage):
    mock = serve(says("first"), says("second"))
    summarise(Model("m", mock.url))
    next((tmp_path / "replies").iterdir()).write_bytes(damage)
    assert summarise(Model("m", mock.url)) == "second"


def test_a_cache_that_cannot_be_written_costs_one_notice(serve, tmp_path, capsys):
    (tmp_path / "replies").write_bytes(b"a file where the folder should be")
    model = Model("m", serve(says("a: b")).url)
    assert model.extract("one") == model.extract("two") == model.extract("one")
    assert model.calls == 2
    assert capsys.readouterr().err.count("cannot be saved") == 1


def test_lines_that_are_not_facts_are_skipped_with_one_notice(serve, capsys):
    model = Model("m", serve(says("Sure, I can help!\nhome: Graz")).url)
    assert model.extract("one") == model.extract("two") == [Fact("home", "home: Graz")]
    assert model.skipped_lines == 2
    assert capsys.readouterr().err.count("skipped") == 1


@pytest.mark.parametrize(
    ("reply", "texts", "skipped"),
    [
        ("- **home**: Graz\n\n2. alarm: 7:20", ["home: Graz", "alarm: 7:20"], 0),
        ("Here are the facts:\nage: none\ndiet: vegan", ["diet: vegan"], 1),
        ("allergy: nuts\nage: 9\nallergy: eggs", ["allergy: nuts; allergy: eggs", "age: 9"], 0),
        ("age: 9\nage: 9", ["age: 9"], 0),
        ("None.", [], 0),
        ("[]", [], 0),
        ('```json\n["Keeps bees", "home: Graz"]\n```', ["Keeps bees", "home: Graz"], 0),
        ('{"facts": [{"topic": "home", "fact": "Graz"}, null]}', ["home: Graz"], 1),
        ('{"age": 34}', ["age: 34"], 0),
        ('{"facts": [{"topic": "ho', [], 1),
        ("topic: Keeps bees\ntopic: home: Graz", ["Keeps bees", "home: Graz"], 0),
        ("home: " + "very " * 100, [], 1),
    ],
)
def test_reading_facts(reply, texts, skipped):
    facts, unread = read_facts(reply, "")
    assert ([fact.text for fact in facts], unread) == (texts, skipped)


@pytest.mark.slow
@given(st.text() | st.text('ab: \n-*[]{}",'))
def test_any_reply_gives_facts_of_one_line(reply):
    assert all(fact.key and len(fact.text.splitlines()) == 1 for fact in read_facts(reply, "")[0])


def test_the_prompts_own_examples_do_not_become_facts():
    reply = "parrot: called Kiwi\nhome: Ghent"
    assert read_facts(reply, "I am a vegetarian.") == ([], 2)
    assert read_facts(reply, "Ghent is home.") == ([Fact("home", "home: Ghent")], 1)


def test_a_private_reply_is_kept_neither_on_disk_nor_in_memory(serve, tmp_path):
    model = Model("m", serve(says("First."), says("Second."), says("Third.")).url)
    with private():
        with private():
            assert summarise(model) == "First."
        assert summarise(model) == "Second."
    assert not list(tmp_path.rglob("*.json"))
    assert summarise(model) == "Third."
    with private():
        assert summarise(model) == "Third."
    assert model.calls == 3
