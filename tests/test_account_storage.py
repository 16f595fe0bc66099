"""The account's file: lasting, shared, safe from crashes, and rid of what was deleted."""

import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from test_account import say, sources, texts

from memsim import Account, MemsimError
from memsim.account import ImportItem, store

FIXTURE = Path(__file__).parent / "fixtures" / "account_v1.db"
WRITER = """
import sys, memsim
account = memsim.Account(sys.argv[1], tokenizer="words")
account.use_embedding_model("keywords")
chat = account.new_chat()
for n in range(int(sys.argv[3])):
    chat.send(f"I like {sys.argv[2]}{n}.")
    print(n, flush=True)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "riya's #1 é.db"


def on_disk(path):
    return b"".join(file.read_bytes() for file in path.parent.iterdir()).lower()


def writer(path, word, count):
    command = [sys.executable, "-c", WRITER, str(path), word, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def change(path, sql):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)


def test_everything_survives_closing(path):
    with Account(path) as account:
        account.instructions, account.save_facts = "Be brief.", True
        say(account, "I live in Leeds.", "I have moved to York.")
        before = account.memories
    with pytest.raises(MemsimError, match="closed"):
        account.new_chat()
    with Account(str(path)) as account:
        assert (account.memories, account.instructions) == (before, "Be brief.")
        (exchange,) = account.chats[1].exchanges
        assert exchange.request is None
        account.undo(exchange.steps[0])
        assert texts(account) == ["Lives in Leeds"]


def test_the_version_1_fixture_opens(path):
    """Never rebuild the fixture: it stands for the files that users already have."""
    shutil.copy(FIXTURE, path)
    with Account(path) as account:
        assert [(m.text, m.scope, m.tags, m.verified, m.category) for m in account.memories] == [
            ("Is vegetarian", "global", ("food",), True, None),
            ("Lives in Pune", "global", (), False, None),
            ("Teaches algebra", "School", (), False, None),
            ("Never use emoji", "global", (), False, "Rules"),
        ]
        assert (account.instructions, account.projects) == ("Be brief.", {"School": False})
        assert [(a.name, a.access, a.link, a.paired_with) for a in account.assistants] == [
            ("Assistant", "full", None, None),
            ("Coder", "full", "School", None),
            ("Phone", "read-only", None, "Coder"),
        ]
        monday, trip, _ = account.chats
        assert (monday.title, trip.files) == ("Monday", ["ticket.txt"])
        assert sources("Goa", account.new_chat(), "When is my trip?") == {"past chats"}
        assert sources("tabs", account.new_chat(assistant="Phone"), "Hi") == {"saved memories"}
        account.undo(monday.exchanges[-1].steps[0])
        assert "Lives in Bengaluru" in texts(account)
        say(account, "I am vegan.")
        assert texts(account)[0] == "Is vegan"


def test_an_account_indexed_with_topics_keeps_its_model_until_asked(embedder, path):
    """The first release made this file with its default model, which it stored as no setting."""
    shutil.copy(FIXTURE.with_name("account_v1_topics.db"), path)
    before = path.read_bytes()
    with Account(path) as account:
        assert (account.embedding_model, path.read_bytes()) == ("minilm-topics-1", before)
        assert sources("Goa", account.new_chat(), "What should I pack?") == {"past chats"}
        account.use_embedding_model("minilm")
    with Account(path) as account:
        assert (account.embedding_model, account.awaiting_index) == ("minilm", 0)
        account.use_embedding_model("minilm-topics-1")
        assert sources("Goa", account.new_chat(), "What should I pack?") == {"past chats"}


def test_the_first_releases_memories_can_still_be_corrected(path):
    shutil.copy(FIXTURE.with_name("account_v1_topics.db"), path)
    with Account(path) as account:
        before = texts(account)
        say(account, "I have moved to Pune.", "I am vegan.", "I work as a chef.", "I hate jazz.")
        say(account, "My locker is number 9.", "I am not allergic to peanuts.", "My name is Ria.")
        say(account, "I don't have a dog any more.")
        assert len(account.memories) == len(before)
        assert set(before) & set(texts(account)) == {"The deadline is 3 March"}


def overwrite(path, start, data):
    whole = path.read_bytes()
    path.write_bytes(whole[:start] + data + whole[start + len(data) :])


def foreign(path):
    path.unlink()
    change(path, "PRAGMA journal_mode = WAL; CREATE TABLE memories (text)")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(b"My shopping list"), "not a memsim account"),
        (foreign, "not a memsim account"),
        (lambda path: change(path, "PRAGMA user_version = 2"), "version 2"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: overwrite(path, 8192, b"\xff" * 30_000), "damaged"),
        (lambda path: overwrite(path, 100, b"\x00" * 500), "damaged"),
        (lambda path: change(path, "DROP TABLE undo_records"), "damaged"),
        (lambda path: change(path, "DELETE FROM chats"), "damaged"),
    ],
)
def test_a_foreign_damaged_or_newer_file_is_refused_and_untouched(path, spoil, cause):
    shutil.copy(FIXTURE, path)
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(MemsimError, match=cause):
        Account(path)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_a_folder_or_a_missing_folder_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "missing" / "riya.db"):
        with pytest.raises(MemsimError, match="not a file|cannot be opened"):
            Account(path)


@pytest.mark.slow
def test_a_killed_process_loses_nothing_that_was_acknowledged(path):
    with writer(path, "tea", 10**6) as process:
        acknowledged = [process.stdout.readline() for _ in range(12)]
        process.kill()
        acknowledged += process.stdout.readlines()
    with Account(path) as account:
        turns = len(account.chats[0].exchanges)
        assert len(acknowledged) <= turns == len(account.memories) == account.indexed_chunks


@pytest.mark.slow
def test_two_processes_create_and_share_one_file(path):
    with writer(path, "tea", 25) as one, writer(path, "jam", 25) as two:
        assert [one.wait(), two.wait()] == [0, 0]
    with Account(path) as account:
        assert len(account.memories) == 50


def test_an_open_account_follows_another_and_serves_other_threads(path):
    with Account(path) as one, Account(path) as two, ThreadPoolExecutor() as threads:
        list(threads.map(lambda n: say(one, f"My locker {n} is number 58."), range(4)))
        chat = two.new_chat()
        assert sources("58", chat, "Which locker is mine?") == {"saved memories", "past chats"}
        one.clear_memories()
        one.wipe_history()
        assert not sources("58", chat, "Which locker is mine?")


def test_a_file_that_stays_locked_is_a_plain_refusal(path, monkeypatch):
    monkeypatch.setattr(store, "PATIENCE", 0.05)
    with Account(path) as account, closing(sqlite3.connect(path)) as other:
        chat = account.new_chat()
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(MemsimError, match="locked"):
            chat.send("I am vegan.")
        other.rollback()
        chat.send("I am vegan.")
        assert len(chat.exchanges) == len(account.memories) == 1


def test_a_temporary_chat_never_reaches_the_disk(path):
    with Account(path) as account:
        before = on_disk(path)
        chat = account.new_chat("Title", temporary=True, project="P", assistant="A")
        chat.attach("a.txt", "A file.")
        chat.send("Remember that I am vegan.")
        assert on_disk(path) == before


def test_deleting_leaves_no_text_in_undo_records_chunks_or_other_chats(path):
    with Account(path) as account:
        account.instructions = "Call me Zanzibar."
        first = account.new_chat("Quokka")
        first.attach("plan.txt", "Xylophone practice.")
        first.send("I live in Timbuktu.")
        say(account, "I have moved to York.", "Where do I live?", "What do you remember about me?")
        account.edit_memory(account.add_memory("Owns a narwhal", tags=["okapi"]), "Owns", tags=[])
        account.delete_chat(first)
        assert b"timbuktu" in on_disk(path)  # in the undo record of the move
        account.delete_memory(account.memories[0])
        account.instructions = ""
        for word in (b"timbuktu", b"quokka", b"xylophone", b"zanzibar", b"narwhal", b"okapi"):
            assert word not in on_disk(path)


@pytest.mark.slow
def test_deleting_leaves_no_text_in_a_file_whose_pages_have_been_rearranged(path):
    chance = random.Random(1)
    with Account(path) as account:
        account.use_embedding_model("keywords")
        for batch in range(6):
            lines = [f"zq{batch}x{n}qz " + "pad " * chance.randrange(90) for n in range(50)]
            account.import_memories(map(ImportItem, lines))
            gone = chance.sample(account.memories, 35)
            account.delete_memories(gone)
            data = on_disk(path)
            assert not [m for m in gone if m.text.split()[0].encode() in data]
            assert all(m.text.split()[0].encode() in data for m in account.memories)


@contextmanager
def no_room_to_rewrite(path):
    """Rewriting a file needs a journal a little larger than the file."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize(
    "delete",
    [
        lambda account: account.delete_memory(account.memories[0]),
        lambda account: account.clear_memories(),
        lambda account: account.edit_memory(account.memories[0], "Owns a hat"),
        lambda account: account.chats[0].send("Forget that I own a narwhal."),
    ],
)
def test_on_a_full_disk_the_user_is_told_and_the_next_opening_finishes(path, delete):
    with Account(path) as account:
        account.add_memory("Owns a narwhal")
        account.new_chat()
    # What SQLite can leave in the unused middle of a page, out of secure_delete's reach.
    overwrite(path, path.read_bytes().index(b"Owns a narwhal") - 1000, b"a stray copy")
    with no_room_to_rewrite(path):
        with Account(path) as account:
            with pytest.raises(MemsimError, match="change was made.*may still be readable"):
                delete(account)
            assert "Owns a narwhal" not in texts(account)
            account.new_chat()
        with pytest.warns(UserWarning, match="may still be readable"):
            Account(path).close()
        assert b"a stray copy" in on_disk(path)
    Account(path).close()
    swept = on_disk(path)
    Account(path).close()
    assert b"a stray copy" not in swept and on_disk(path) == swept


def test_what_was_written_without_the_model_is_indexed_on_opening(embedder, path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("MEMSIM_CACHE", str(path.parent / "empty"))
        with Account(path, tokenizer="words") as account:
            say(account, "I'm planning a trip to Goa.")
    with Account(path) as account:
        assert sources("Goa", account.new_chat(), "Which holiday is next?") == {"past chats"}
