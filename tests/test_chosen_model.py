"""Choosing the chats' model, from Python and with a command's options."""

import os
import pickle

import pytest
from model_server import refusal, says, serve_fixture, streams  # noqa: F401

import memsim
from memsim.cli import build_parser, main
from memsim.client import chosen, local_files
from memsim.client.chosen import chosen_model
from memsim.commands import model_choice


@pytest.fixture(autouse=True)
def nothing_chosen(monkeypatch, serve):
    variables = (chosen.MODEL_VARIABLE, chosen.BASE_URL_VARIABLE, chosen.LOCAL_VARIABLE)
    for name in variables:
        monkeypatch.setenv(name, "")
    monkeypatch.setenv("MEMSIM_OFFLINE", "1")
    monkeypatch.setattr(chosen, "_choices", [])


def choose(*options):
    model_choice.choose_model(build_parser().parse_args(["app", *options]))
    return chosen_model()


def replies_and_extracts(body):
    return streams("Hello ", "Oona.") if body.get("stream") else says("home: The user is in Tartu.")


def test_python_overrules_the_command(serve):
    assert choose() is None
    mock = serve(says("Hello."))
    model = choose("--model", "m", "--base-url", mock.url)
    assert model is chosen_model() and model.name == "m" and model.writes
    local = memsim.use_model(local=True)
    assert local is chosen_model() and not local.writes
    assert memsim.use_model() is chosen_model() is None and not mock.bodies


@pytest.mark.parametrize(
    "choice",
    [
        {"name": "m"},
        {"name": "m", "base_url": "nowhere"},
        {"base_url": "http://127.0.0.1/v1"},
        {"base_url": "http://127.0.0.1/v1", "local": True},
        {"name": "../up", "local": True},
        {"name": 5, "local": True},
        {"local": "a/b"},
    ],
)
def test_a_bad_choice_is_refused_and_changes_nothing(choice):
    model = memsim.use_model(local=True)
    refusal(memsim.use_model, **choice)
    assert chosen_model() is model


def test_nothing_reaches_the_disk_and_a_replay_is_free(serve, tmp_path):
    model = memsim.use_model("m", serve(replies_and_extracts).url)

    def play(model):
        chat = memsim.LiveChat(model.memory("summary+facts"), 80, tokenizer="words")
        for n in range(8):
            chat.add(f"I have lived in Tartu for {n} years, and I like it here.")
        assert chat.run.state("summary").generations
        return chat

    play(model)
    calls = model.calls
    chat = play(model)
    assert model.calls == calls
    assert chat.send("Who am I?", model) == "Hello Oona."
    play(pickle.loads(pickle.dumps(model)))
    assert list(tmp_path.rglob("*")) == []


def test_the_cap_is_a_pause_and_nothing_is_printed(serve, capsys):
    model = memsim.use_model("m", serve(says("not a fact")).url)
    model.calls = 499
    model.extract("One.")
    assert "paused after 500 calls" in refusal(model.extract, "Two.")
    model.extract("Two.")
    assert model.calls == 501 and capsys.readouterr() == ("", "")


def test_a_server_replies_and_extracts_in_an_account(serve):
    mock = serve(replies_and_extracts)
    account = memsim.Account(model=memsim.use_model("m", mock.url), tokenizer="words")
    assert account.new_chat().send("I live in Tartu.").reply == "Hello Oona."
    assert len(mock.bodies) == 2
    assert "model is" in refusal(memsim.Account, model="m")


def test_a_local_model_only_replies(monkeypatch):
    model = memsim.use_model(local=True)
    monkeypatch.setattr(model, "stream", lambda request: iter(["Hello."]))
    account = memsim.Account(model=model, tokenizer="words")
    assert account.new_chat().send("I live in Tartu.").reply == "Hello."
    assert "Tartu" in account.new_chat().send("Where do I live?").request.messages[1]["content"]
    facts = memsim.Facts()
    assert model.memory(facts) is facts


def test_a_wrong_option_stops_the_command(capsys):
    assert main(["app", "--model", "m"]) == 1
    assert main(["app", "--model", "m", "--local"]) == 2
    assert capsys.readouterr().err.count("\n") == 2


def test_a_model_that_cannot_be_had_is_one_line_and_no_model(capsys):
    os.environ[chosen.LOCAL_VARIABLE] = "an/earlier-choice"
    assert choose("--local") is None
    said = capsys.readouterr().err
    assert said.count("\n") == 1 and said.endswith("Starting without a model.\n")


def test_a_local_model_is_downloaded_before_the_server_starts(monkeypatch, capsys):
    monkeypatch.setattr(model_choice, "find_spec", bool)
    monkeypatch.setattr(model_choice, "require_packages", lambda: None)
    monkeypatch.setattr(local_files.ModelFiles, "download_size", lambda _: 3_420_000_000)
    said = []
    download = lambda *_, **__: said.append(capsys.readouterr().err)  # noqa: E731
    monkeypatch.setattr(local_files.ModelFiles, "download", download)
    assert choose("--local", "a/b").name == "a/b" and "3.4 GB" in said[0]
