"""fetch and doctor, with the network replaced."""

import json
import os
import subprocess
import sys

import pytest
import requests

from memsim.cli import main
from memsim.commands import health
from memsim.support.errors import MemsimError
from memsim.support.paths import cache_folder, write_whole
from memsim.text import embeddings

# A process of its own, since tiktoken keeps for good any vocabulary that it has loaded.
WITH_NO_NETWORK = """
import sys, requests, memsim.cli
def get(url, **options):
    print("asked for", url)
    raise requests.ConnectTimeout()
requests.get = get
sys.exit(memsim.cli.main(sys.argv[1:]))
"""


def offline(cache, *arguments, **variables):
    empty = {"MEMSIM_CACHE": str(cache), "TIKTOKEN_CACHE_DIR": "", "MEMSIM_OFFLINE": ""}
    command = [sys.executable, "-c", WITH_NO_NETWORK, *map(str, arguments)]
    variables = os.environ | empty | {"PYTHONIOENCODING": "utf-8"} | variables
    return subprocess.run(command, env=variables, capture_output=True, encoding="utf-8")


@pytest.fixture
def asked(monkeypatch, tmp_path):
    """An empty cache, and the addresses that were asked for in vain."""
    urls = []

    def get(url, **options):
        urls.append(url)
        raise requests.ConnectTimeout()

    monkeypatch.setattr(requests, "get", get)
    monkeypatch.setenv("MEMSIM_CACHE", str(tmp_path))
    for name in ("TIKTOKEN_CACHE_DIR", "MEMSIM_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    return urls


def verdicts(report):
    return {line.split()[1]: line.split()[0] for line in report.splitlines()[:-1]}


@pytest.mark.slow
def test_fetch_tries_everything_and_then_refuses_in_one_line(tmp_path):
    done = offline(tmp_path, "fetch")
    assert "o200k_base" in done.stdout and "openai-community/gpt2" in done.stdout
    assert (embeddings.MODEL in done.stdout) == embeddings.has_runtime()
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "in words" in done.stderr and "ConnectTimeout" in done.stderr


def test_a_named_vocabulary_is_not_swapped(asked, capsys):
    assert main(["fetch", "--tokenizer", "p50k_base"]) == 1
    assert len(asked) == 1 and "p50k_base" in capsys.readouterr().err


def test_fetch_obeys_the_offline_switch(asked, monkeypatch, capsys):
    monkeypatch.setenv("MEMSIM_OFFLINE", "1")
    monkeypatch.setattr(health, "PREFERRED", ["p50k_base"])
    assert main(["fetch"]) == 1
    assert not asked and "MEMSIM_OFFLINE" in capsys.readouterr().err


def test_fetch_falls_back_to_gpt2(monkeypatch, capsys):
    def load(name):
        if name == "o200k_base":
            raise MemsimError("the download failed")

    monkeypatch.setattr(health, "load_encoding", load)
    monkeypatch.setattr(embeddings, "has_runtime", lambda: False)
    assert main(["fetch"]) == 0
    out = capsys.readouterr().out
    assert "gpt2 tokens" in out and "o200k_base: the download failed" in out
    assert "model is left out" in out


@pytest.mark.parametrize(
    ("works", "kept"), [(False, b"stick/tiktoken/a"), (True, b"home/tiktoken/a")]
)
def test_copying_a_cache_mends_downloads_and_takes_nothing_else(tmp_path, monkeypatch, works, kept):
    for name in ("stick/tiktoken/a", "stick/models/b/c", "stick/replies/d", "home/tiktoken/a"):
        write_whole(tmp_path / name, name.encode())
    monkeypatch.setenv("MEMSIM_CACHE", str(tmp_path / "home"))
    monkeypatch.setattr(health, "_is_cached", lambda _: works)
    assert main(["fetch", "--from", str(tmp_path / "stick"), "--tokenizer", "words"]) == 0
    copied = [file.read_bytes() for file in (tmp_path / "home").rglob("*") if file.is_file()]
    assert set(copied) == {b"stick/models/b/c", kept}


@pytest.mark.slow
def test_doctor_downloads_nothing_and_says_how_to_mend(tmp_path):
    other = {"argv": ["no-such-python"], "display_name": "Old", "language": "python"}
    write_whole(tmp_path / "kernels/python3/kernel.json", json.dumps(other).encode())
    done = offline(tmp_path / "cache", "doctor", JUPYTER_PATH=str(tmp_path))
    assert (done.returncode, done.stderr) == (0, "")
    assert verdicts(done.stdout) == {
        **dict.fromkeys(["Python", "lessons", "kernel", "widgets"], "ok"),
        **dict.fromkeys(["vocabulary", "model"], "missing"),
    }
    assert "count in words" in done.stdout and " fetch`" in done.stdout
    assert not (tmp_path / "cache").exists()


@pytest.mark.slow
def test_doctor_fails_on_what_is_broken(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    monkeypatch.setattr(sys, "executable", "no-such-python")
    assert main(["doctor"]) == 1
    out, err = capsys.readouterr()
    assert verdicts(out)["kernel"] == verdicts(out)["widgets"] == "BROKEN"
    assert err.endswith("kernel, widgets.\n")


@pytest.mark.slow
def test_packages_that_will_not_load_are_done_without(embedder, tmp_path):
    for name in ("onnxruntime", "tiktoken"):
        (tmp_path / f"{name}.py").write_bytes(b"raise ImportError('DLL load failed')")
    code = """
import memsim, memsim.cli, memsim.commands.health as health
health._python = health._kernel = health._widgets = lambda: "not checked"
memsim.Account().new_chat().send("I keep bees.")
assert not memsim.has_embedding_model() and memsim.get_tokenizer().name == "words"
assert memsim.cli.main(["doctor"]) == 0
for option in ["--memory", "semantic"], ["--tokenizer", "gpt2"]:
    assert memsim.cli.main(["replay", "riya", *option]) == 1
assert memsim.cli.main(["fetch"]) == 1
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    notices = done.stderr.splitlines()  # one for each fall-back, and one for each refusal
    missing = [line for line in done.stdout.splitlines() if line.startswith(b"missing")]
    assert (len(notices), len(missing)) == (5, 2)
    assert all(b"Visual C++" in line for line in notices + missing)


@pytest.mark.slow
def test_a_read_only_cache_serves_a_class(embedder, tmp_path):
    cache = tmp_path / "shared"
    offline(cache, "fetch", "--from", cache_folder())
    everything = [cache, *cache.rglob("*")]
    for path in everything:
        path.chmod(0o555)
    before = {path: path.stat().st_mtime_ns for path in everything}
    question = ["--memory", "semantic", "--budget", "300", "--ask", "What pet do I have?"]
    done = offline(cache, "replay", "riya", *question, MEMSIM_OFFLINE="1")
    # Root may write anywhere, so check that nothing was written.
    assert {path: path.stat().st_mtime_ns for path in [cache, *cache.rglob("*")]} == before
    assert done.returncode == 0 and "from semantic" in done.stdout
    for path in everything:
        path.chmod(0o755)
