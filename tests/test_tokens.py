import hashlib
import io
import json
import os
import stat
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import tiktoken.load
from tiktoken_ext import openai_public

import memsim
from memsim.chat import vocabularies
from memsim.chat.tokens import cut
from memsim.support import downloads, progress
from memsim.support.paths import write_whole
from memsim.text.embeddings import has_runtime


@pytest.fixture
def named(shared, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(shared / "tiktoken"))
    return memsim.get_tokenizer


@pytest.mark.parametrize(("name", "size"), [("cl100k_base", 129), ("o200k_base", 124)])
def test_a_request_counts_as_the_api_reported(named, shared, name, size):
    cases = json.loads((shared / "cookbook_counts.json").read_text(encoding="utf-8"))["cases"]
    chat = memsim.Conversation.from_messages(cases[0]["messages"])
    run = memsim.simulate(chat, tokenizer=named(name))
    assert run.request(1).size == run.turns["sent"][1] == size


@pytest.mark.slow
@pytest.mark.parametrize(("name", "size"), [("cl100k_base", 10), ("o200k_base", 11)])
def test_awkward_texts_are_counted(named, name, size):
    count = named(name).count
    assert count("What does <|endoftext|> mean?") == size
    assert count("a" * 100_000) == 12_500
    assert 7_800 < count(" " * 1_000_000 + "x") < 7_830


def test_framing_is_added_to_tokens_and_not_to_words():
    messages = [memsim.Message("user", "two words", name="ann")]
    assert memsim.get_tokenizer("words").request_size(messages) == 2
    tokens = memsim.get_tokenizer()
    if not tokens.framed:
        pytest.skip("no vocabulary is installed")
    texts = sum(map(tokens.count, ["user", "two words", "ann"]))
    assert tokens.request_size(messages) == 3 + texts + 1 + 3
    assert tokens.count("<|endoftext|>") > 1


def test_cutting_keeps_whole_words():
    count = memsim.get_tokenizer("words").count
    assert [cut("a bb\nccc", n, count) for n in (-1, 0, 1, 2, 3)] == [
        "",
        "",
        "a",
        "a bb",
        "a bb\nccc",
    ]


@pytest.mark.parametrize(
    ("text", "limit", "kept"),
    [
        ("我住在北京。", 3, "我住在"),
        ("Riya 住在北京", 7, "Riya 住在"),
        ("号码是12345号", 6, "号码是"),  # part of a number would be a wrong one
        ("わたしはリヤです", 5, "わたしはリ"),
        ("ฉันชื่อริยา", 5, "ฉัน"),  # a letter keeps its marks
    ],
)
def test_a_script_with_no_spaces_is_cut_between_characters(text, limit, kept):
    assert cut(text, limit, len) == kept


def test_an_unknown_tokenizer_is_refused():
    with pytest.raises(memsim.MemsimError, match="no tokenizer called 'o300k'"):
        memsim.get_tokenizer("o300k")


def with_empty_cache(folder, code, offline=""):
    """Run code where every download fails, and is reported on standard output."""
    mock = """
import requests
def fail(url, timeout, **options):
    print("download")
    raise requests.ConnectTimeout()
requests.get = fail
import memsim
"""
    env = {**os.environ, "MEMSIM_CACHE": str(folder), "MEMSIM_OFFLINE": offline}
    env.pop("TIKTOKEN_CACHE_DIR", None)
    return subprocess.run(
        [sys.executable, "-c", mock + code], env=env, capture_output=True, text=True
    )


@pytest.mark.slow
@pytest.mark.parametrize(("offline", "tries"), [("", 2), ("1", 0)])
def test_the_default_falls_back_to_words_with_one_notice(tmp_path, offline, tries):
    code = "for _ in 1, 2: print(memsim.get_tokenizer().name)"
    done = with_empty_cache(tmp_path, code, offline)
    assert done.stdout.split() == ["download"] * tries + ["words", "words"]
    assert done.stderr.count("\n") == 1 and "memsim fetch" in done.stderr


@pytest.mark.slow
def test_what_was_asked_for_by_name_is_never_swapped(tmp_path):
    code = """
for action in lambda: memsim.get_tokenizer("o200k_base"), memsim.text.embeddings.fetch_model, (
    lambda: memsim.simulate(memsim.uniform_chat(), "semantic", tokenizer="words")
):
    try:
        action()
    except memsim.MemsimError as error:
        print(error)
"""
    assert with_empty_cache(tmp_path, code).stdout.count("`memsim fetch") == 2 + has_runtime()


@pytest.mark.parametrize("where", ["log", "terminal", "notebook"])
def test_progress_is_shown_only_where_someone_watches(where, monkeypatch):
    class Stream(io.StringIO):
        def isatty(self):
            return where == "terminal"

    out, err = Stream(), Stream()
    if where == "notebook":
        out.set_parent = None
    monkeypatch.setattr(sys, "stdout", out)
    monkeypatch.setattr(sys, "stderr", err)
    monkeypatch.setattr(progress, "DELAY", 0)
    assert list(progress.progress([1, 2], "Counting", disable=False)) == [1, 2]
    shown = ["Counting" in stream.getvalue() for stream in (out, err)]
    assert shown == [where == "notebook", where == "terminal"]


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder that a server on this computer offers, and its address."""
    folder = tmp_path / "served"
    folder.mkdir()
    monkeypatch.delenv("MEMSIM_OFFLINE", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(SimpleHTTPRequestHandler, "log_message", lambda *_: None)
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_download_is_kept_only_if_it_is_the_expected_file(served, tmp_path, capfd):
    folder, address = served
    right, path = hashlib.sha256(b"vocabulary").hexdigest(), tmp_path / "cache" / "file"
    with pytest.raises(memsim.MemsimError, match=r"download failed \(HTTPError"):
        downloads.download(f"{address}/file", path, right)
    (folder / "file").write_bytes(b"<html>Sign in</html>")
    with pytest.raises(memsim.MemsimError, match="not the expected file"):
        downloads.download(f"{address}/file", path, right)
    assert not list(path.parent.iterdir())

    (folder / "file").write_bytes(b"vocabulary")
    path.write_bytes(b"vocab")
    assert not downloads.is_intact(path, right)
    downloads.download(f"{address}/file", path, right)
    assert path.read_bytes() == b"vocabulary" and downloads.is_intact(path, right)
    assert capfd.readouterr() == ("", "") and path.stat().st_mode & stat.S_IROTH
    with pytest.raises(memsim.MemsimError, match="cannot be written"):
        downloads.download(f"{address}/file", path / "inside a file", right)


def test_the_files_that_we_fetch_are_those_that_tiktoken_asks_for(monkeypatch):
    asked = []

    def read(url, expected_hash):
        asked.append((url, expected_hash))
        return b"{}" if url.endswith(".json") else b""

    monkeypatch.setattr(tiktoken.load, "read_file_cached", read)
    assert set(vocabularies.ENCODINGS) == set(openai_public.ENCODING_CONSTRUCTORS)
    for name, files in vocabularies.ENCODINGS.items():
        asked.clear()
        with suppress(AssertionError):  # gpt2 checks the empty files against each other
            openai_public.ENCODING_CONSTRUCTORS[name]()
        assert asked == [(file.url, file.sha256) for file in files]


def test_a_damaged_file_of_the_users_is_left_alone_and_so_is_the_environment(
    served, tmp_path, monkeypatch
):
    folder, address = served
    file = vocabularies.File("tiny", hashlib.sha256(b"tokens").hexdigest(), on_the_hub="tiny")
    on_the_hub = folder / vocabularies.GPT2 / "resolve" / vocabularies.GPT2_REVISION / "tiny"
    write_whole(on_the_hub, b"tokens")
    write_whole(theirs := tmp_path / "theirs" / file.cached_as, b"tok")
    monkeypatch.setitem(vocabularies.ENCODINGS, "tiny", [file])
    monkeypatch.setattr(
        tiktoken, "get_encoding", lambda _: tiktoken.load.read_file_cached(file.url)
    )
    monkeypatch.setattr(tiktoken.load, "read_file", lambda url: pytest.fail("tiktoken downloaded"))
    monkeypatch.setenv("HF_ENDPOINT", address)
    monkeypatch.setenv("MEMSIM_CACHE", str(tmp_path / "ours"))
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(theirs.parent))
    assert vocabularies.load_encoding("tiny") == b"tokens"
    assert theirs.read_bytes() == b"tok" and os.environ["TIKTOKEN_CACHE_DIR"] == str(theirs.parent)
    monkeypatch.delenv("TIKTOKEN_CACHE_DIR")
    assert vocabularies.load_encoding("tiny", fetch=False) == b"tokens"
    assert "TIKTOKEN_CACHE_DIR" not in os.environ
