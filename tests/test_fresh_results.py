"""A result is never stale, and nothing is left out in silence."""

import json
import pickle

import pytest
from test_account import texts

import memsim
from memsim import Account, Conversation, MemsimError, Message, Window
from memsim.analysis.recall import score, score_in
from memsim.charts.cost import cost_chart, parts_chart
from memsim.charts.probes import probe_map
from memsim.chat.tokens import Tokenizer
from memsim.readers import read
from memsim.widgets.own_chats import OwnChats

RIYA = memsim.example("riya")
GERMAN = [{"role": "user", "content": "Ich wohne in Berlin und habe einen Hund."}]


def test_two_tokenizers_of_one_name_do_not_share_their_sizes():
    chat = Conversation(RIYA.messages)
    for count in (lambda text: len(text.split())), len:
        run = memsim.simulate(chat, "window", 500, tokenizer=Tokenizer("mine", count))
        assert run.request(70).size == run.turns.sent[70] <= 500
    assert pickle.loads(pickle.dumps(chat)) == chat


class Last:
    def __init__(self):
        self.sizes, self.stop = [200], 0

    def remember(self, turn):
        self.stop = turn.stop

    def recall(self, question, room):
        return [memsim.Passage(max(self.stop - self.sizes[0], 0), self.stop)]


@pytest.mark.parametrize("wrap", [lambda m: m, lambda m: memsim.Hybrid(m, "facts")])
def test_a_finished_run_does_not_read_the_callers_memory(wrap):
    window, own = Window(), Last()
    runs = [memsim.simulate(RIYA, wrap(memory), 9000) for memory in (window, own)]
    runs.append(memsim.simulate(RIYA, "facts", 9000, update=(5, wrap(window))))
    before = [run.ask("Who?", turn=20).messages for run in runs]
    window.size = own.sizes[0] = 2
    for run, sent in zip(runs, before, strict=True):
        run.ask("Who?", turn=10)  # which replays the chat
        assert run.ask("Who?", turn=20).messages == sent


def test_facts_say_when_a_chat_is_not_english(cli, tmp_path):
    (path := tmp_path / "chat.json").write_text(json.dumps(GERMAN), encoding="utf-8")
    with pytest.warns(UserWarning, match="English"):
        memsim.simulate(Conversation.from_messages(GERMAN), "window+facts")
    for command in "replay", "compare":
        assert cli(command, path, "--memory", "facts").err.count("memsim: This chat does not") == 1
    with pytest.warns(UserWarning, match="English"):
        assert "English" in OwnChats(path).set(page="What is forgotten").shown[0]
    assert "English" in Account().new_chat().send(GERMAN[0]["content"]).steps[0].text


@pytest.mark.parametrize("memory", ["search", "window+search"])
@pytest.mark.parametrize("budget", [150, 300, 700])
def test_search_leaves_out_no_match_that_fits(memory, budget):
    run = memsim.simulate(RIYA, memory, budget)
    for turn in range(2, len(RIYA.turns) + 1, 3):
        request = run.request(turn)
        sent = {entry.place for entry in request.entries}
        matches = run.state("search", turn - 1).ranking(request.question.content)
        left = [run.settings.size_of(p) for p, _ in matches if p.start not in sent]
        spare = budget - request.size - ("+" in memory)  # shares are rounded down
        assert request.overflow or min(left, default=budget + 1) > spare


@pytest.mark.parametrize("memory", ["clear", "clear+window", "window+summary+facts+search"])
def test_the_map_scores_a_part_of_a_request_as_it_would_the_whole(memory):
    run = memsim.simulate(memsim.example("agent"), memory, 12_000)
    for probe in run.chat.probes:
        assert score_in(probe, run.session_after(None)) == score(probe, run.ask(probe.question))


def test_only_an_exports_private_files_are_skipped(tmp_path):
    for name in "user_1", "user_2":
        (tmp_path / f"{name}.json").write_text(json.dumps(GERMAN), encoding="utf-8")
    assert len(read(tmp_path).chats) == 2


@pytest.mark.parametrize("bad", ["{broken", '{"fruit": 1}'])
@pytest.mark.parametrize(
    "good",
    [GERMAN[0], {"messages": GERMAN}, {"type": "user", "message": GERMAN[0]}],
    ids=["message", "chat", "log"],
)
def test_a_good_line_before_too_many_bad_ones_is_kept(good, bad):
    found = read("\n".join([json.dumps(good), *[bad] * 10_500]).encode())
    assert [chat.messages[0].content for chat in found.chats] == [GERMAN[0]["content"]]
    assert found.notices


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("£5 for crème brûlée", "cp1252"),
        ("I’m here, and it’s 20°C", "cp1252"),
        ("“…” — «é»", "cp1252"),
        ("Привет, я живу в Москве.", "cp1251"),
        ("ありがとう、東京に住んでいます。", "cp932"),
        ("Não, a ação custa €5", "utf-8"),
        ("🐕" * 3000, "utf-16"),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("before", [0, 500])
def test_files_as_windows_saves_them(text, encoding, before):
    saved = "User: Hi\r\nAI: Hello\r\n" * before + f"User: {text}\r\nAI: OK\r\n"
    assert read(saved.encode(encoding)).chats[0].messages[-2].content == text


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: cost_chart(RIYA),
        lambda: cost_chart({"riya": RIYA}),
        lambda: parts_chart(RIYA),
        lambda: probe_map(RIYA),
        lambda: probe_map(memsim.simulate(RIYA), focus="Who?"),
        lambda: Message("user", 7),
    ],
)
def test_a_mistake_is_refused_in_one_line(mistake):
    with pytest.raises(MemsimError):
        mistake()


def test_a_message_with_no_content_is_empty():
    assert Message("assistant", None) == Message("assistant", "")


def test_a_projects_chat_forgets_only_its_own_and_names_them():
    account = Account()
    account.new_chat().send("My sister is called Anna.")
    chat = account.new_chat(project="Wedding")
    chat.send("Remember that Anna makes the cake.")
    forgot, spared = chat.send("Forget everything about Anna").steps
    assert texts(account) == ["Has a sister called Anna"]
    assert "Anna makes the cake" in forgot.text and "Global memories" in spared.text


def test_a_vast_message_is_refused_without_being_read(monkeypatch):
    monkeypatch.setattr("memsim.account.chat.read_commands", None)
    with pytest.raises(MemsimError, match="over the budget"):
        Account().new_chat().send("word " * 1_000_000)
