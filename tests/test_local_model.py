"""LocalModel. The tests of the real model skip until `python start.py app --local` has been run."""

import subprocess
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import pytest
from model_server import refusal

import memsim
from memsim.client import local
from memsim.client.local import LocalModel
from memsim.client.local_files import ModelFiles


def ask(question="What is my cat called?"):
    chat = memsim.LiveChat("window+facts", 400, tokenizer="words", system="Reply briefly.")
    chat.add("Hi, I'm Tom and my cat is called Mabel.")
    return chat.ask(question)


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("MEMSIM_CACHE", str(tmp_path))
    monkeypatch.setenv("MEMSIM_OFFLINE", "1")


@pytest.fixture(scope="module")
def model():
    if not (find_spec("torch") and find_spec("transformers") and LocalModel().files.are_here()):
        pytest.skip("the local model is absent: run `python start.py app --local`")
    return LocalModel()


def test_a_missing_extra_is_one_line(empty_cache, monkeypatch):
    monkeypatch.setattr(local, "find_spec", lambda name: None)
    assert "start.py app --local" in refusal(LocalModel().reply, ask())


def test_offline_means_no_download(empty_cache, monkeypatch):
    monkeypatch.setattr(local, "find_spec", bool)
    assert "MEMSIM_OFFLINE" in refusal(LocalModel().reply, ask())


def test_a_download_counts_only_once_it_is_whole(empty_cache, monkeypatch, tmp_path):
    hub = pytest.importorskip("huggingface_hub")
    monkeypatch.delenv("MEMSIM_OFFLINE")
    files = ModelFiles("a/b")
    files.folder.mkdir(parents=True)
    weights = SimpleNamespace(filename="model.safetensors", file_size=5, will_download=True)

    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(hub, "snapshot_download", full_disk)
    assert "No space" in refusal(files.download)
    monkeypatch.setattr(hub, "snapshot_download", lambda *_, **__: [weights])
    assert "broke off" in refusal(files.download) and not files.are_here()
    weights.will_download = False
    files.download()
    assert files.are_here() and files.folder.is_relative_to(tmp_path)


@pytest.mark.slow
def test_it_answers_from_the_request_and_the_same_each_time(model):
    pieces = list(model.stream(ask()))
    assert len(pieces) > 1 and "Mabel" in "".join(pieces)
    assert model.reply(ask()) == "".join(pieces)


@pytest.mark.slow
def test_reading_the_request_in_pieces_changes_nothing(model, monkeypatch):
    whole = model.reply(ask())
    monkeypatch.setattr(local, "READ_AT_ONCE", 16)
    assert model.reply(ask()) == whole


@pytest.mark.slow
def test_its_limits(model, monkeypatch):
    monkeypatch.setattr(model, "max_tokens", 3)
    assert model.reply(ask("Tell me a long story.")).endswith("…")
    huge = memsim.LiveChat(tokenizer="words").ask("word " * 9000)
    assert "context window" in refusal(model.reply, huge)
    monkeypatch.setattr(model, "timeout", 0.001)
    assert "timed out" in refusal(model.reply, ask())


@pytest.mark.slow
def test_a_damaged_model_is_one_line(model, tmp_path):
    (tmp_path / "config.json").write_text("{", encoding="utf-8")
    assert "could not be run" in refusal(LocalModel(str(tmp_path)).reply, ask())


@pytest.mark.slow
def test_it_prints_nothing(model):
    code = "import memsim as m; m.LiveChat(tokenizer='words').send('Hi', m.use_model(local=True))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
