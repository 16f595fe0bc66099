"""The commands that print tables, and how any command ends."""

import csv
import io
import json
import os
import signal
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_server import says
from model_server import serve_fixture as serve_fixture

import memsim
from memsim.chat.tokens import cached_tokenizer
from memsim.cli import main
from memsim.commands import output

WORDS = ("--tokenizer", "words")
MEMSIM = [sys.executable, "-m", "memsim"]


def export_of(folder, *titles, text="Hello there"):
    """A file with a chat for each title. Chat n has n turns."""
    turn = [{"sender": "human", "text": text}, {"sender": "assistant", "text": "Hi"}]
    chats = [
        {"uuid": str(number), "name": title, "chat_messages": turn * number}
        for number, title in enumerate(titles, 1)
    ]
    (folder / "conversations.json").write_text(json.dumps(chats), encoding="utf-8")
    return folder / "conversations.json"


def strict_json(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def test_table_prints_the_rows_the_unit_and_the_ratio(cli):
    out = cli("table").out
    rows = [line.split() for line in out.splitlines()]
    assert rows[0] == ["turn", "sent", "total", "naive"]
    assert rows[5] == ["5", "100", "300", "50"]
    assert rows[20] == ["20", "400", "4200", "200"]
    assert "4200 words" in out and "21.0 times" in out


@pytest.mark.parametrize("sizes", [(1, 0, 1, 0), (7, 3, 5, 11), (300, 10**6, 10**6, 10**6)])
def test_table_agrees_with_cost_table(cli, sizes):
    names = ("--turns", "--system", "--question", "--answer")
    options = [part for pair in zip(names, sizes, strict=True) for part in pair]
    printed = cli("table", *options, "--format", "json")
    expected = memsim.cost_table(*sizes).reset_index().assign(unit="words").to_dict("records")
    assert strict_json(printed.out) == expected
    assert "times the naive" in printed.err


def test_table_imports_nothing_heavy():
    heavy = "{'pandas', 'matplotlib', 'tiktoken', 'ipywidgets', 'openai', 'nbformat'}"
    code = f"import sys, memsim.cli as c; c.main(['table']); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).splitlines()[-1] == b"set()"


def test_list_numbers_the_chats_as_replay_takes_them(cli, tmp_path):
    file = export_of(tmp_path, "First", "Second", "Third")
    listed = strict_json(cli("list", file, "--format", "json").out)
    assert [(row["chat"], row["title"], row["turns"]) for row in listed] == [
        (1, "First", 1),
        (2, "Second", 2),
        (3, "Third", 3),
    ]
    second = cli("replay", file, "--chat", 2, *WORDS)
    assert '"Second"' in second.out and "Total: 7 words sent in 2 turn" in second.out
    assert second.err == ""
    first = cli("replay", file, *WORDS)
    assert '"First"' in first.out and "first of 3 chats" in first.err
    assert "the last is 3" in cli("replay", file, "--chat", 4, status=1).err


def test_a_file_comes_before_an_example_but_a_folder_does_not(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "work").mkdir()
    export_of(tmp_path, "My own").rename("riya")
    assert "My own" in cli("list", "riya").out
    assert memsim.example("work").title[:20] in cli("list", "work").out


def test_replay_prints_what_simulate_records(cli):
    run = memsim.simulate(memsim.example("riya"), "window+facts", 300, 40, "words")
    options = ["replay", "riya", "--memory", "window+facts", "--budget", 300, "--reserve", 40]
    rows = strict_json(cli(*options, *WORDS, "--format", "json").out)
    assert rows == run.turns.reset_index().assign(unit="words", written_by="rules").to_dict(
        "records"
    )
    printed = cli(*options, *WORDS, "--format", "csv")
    assert [int(row["sent"]) for row in csv.DictReader(io.StringIO(printed.out))] == list(
        run.turns["sent"]
    )
    assert f"Total: {run.turns['sent'].sum()} words" in printed.err


def test_replay_marks_each_refused_turn(cli):
    turns = memsim.simulate(memsim.example("riya"), "full", 300, tokenizer="words").turns
    out = cli("replay", "riya", "--budget", 300, *WORDS).out
    marked = [int(line.split()[0]) for line in out.splitlines() if "refused: " in line]
    assert marked and marked == list(turns.index[turns["overflow"]])
    assert f"{len(marked)} turn(s) were refused" in out


def test_ask_prints_the_whole_request(cli):
    question = "What is my sister called?"
    request = memsim.simulate(memsim.example("riya"), "search", 200, 0, "words").ask(question)
    options = ["replay", "riya", "--memory", "search", "--budget", 200, "--ask", question, *WORDS]
    assert strict_json(cli(*options, "--format", "json").out) == request.messages
    out = cli(*options).out
    assert all(line in out for m in request.messages for line in m["content"].splitlines())
    assert f"{request.size} words" in out
    assert "refused" in cli("replay", "riya", "--budget", 200, "--ask", question, *WORDS).out


def test_a_priced_full_has_no_limit_and_carries_its_caveats(cli):
    options = ["--budget", 300, "--price", "gpt-5.2", "--format", "json", *WORDS]
    printed = cli("replay", "riya", *options)
    rows = strict_json(printed.out)
    bill = memsim.bill(memsim.simulate(memsim.example("riya"), tokenizer="words"), "gpt-5.2")
    assert [row["dollars"] for row in rows] == list(bill["dollars"])
    assert not any(row["overflow"] for row in rows)
    assert "no budget" in printed.err and "really billed" in printed.err
    compared = cli("compare", "riya", "--memory", "full", *options)
    assert strict_json(compared.out)[0]["dollars"] == pytest.approx(rows[-1]["total_dollars"])
    assert "really billed" in compared.err


def test_compare_takes_repeated_and_space_separated_options(cli):
    common = ["compare", "riya", "--format", "json", *WORDS]
    spaced = cli(*common, "--memory", "window", "facts", "--budget", 200, 400).out
    repeated = "--memory window --budget 200 --memory facts --budget 400".split()
    assert cli(*common, *repeated).out == spaced
    expected = memsim.compare("riya", ["window", "facts"], [200, 400], tokenizer="words")
    assert strict_json(spaced) == output.rows_of(expected)


def test_what_cannot_be_measured_is_null(cli, tmp_path):
    file = export_of(tmp_path, "One", "Two")
    printed = cli("compare", file, "--memory", "full", "--format", "json", *WORDS)
    assert [(row["budget"], row["recall"]) for row in strict_json(printed.out)] == [
        (None, None)
    ] * 2
    assert "end its transcript with a line 'Questions:'" in printed.err
    assert "One" not in cli("compare", file, "--chat", 2, *WORDS).out


def test_a_model_extracts_within_its_cap(cli, serve, tmp_path):
    server = serve(says("hobby: keeps bees"))
    model = ["--memory", "facts", "--model", "tiny", "--base-url", server.url, *WORDS]
    assert "keeps bees" in cli("replay", export_of(tmp_path, "Bees"), *model, "--ask", "Me?").out
    assert "cap of 2 calls" in cli("compare", "riya", *model, "--max-calls", 2, status=1).err
    assert len(server.bodies) == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("dance", "invalid choice"),
        ("replay", "FILE"),
        ("table --turns 0", "turns must be"),
        ("table --turns -3", "--turns"),
        ("table --turns 2.5", "whole number"),
        ("table --turns 99999999", "at most"),
        ("table --format xml", "--format"),
        ("list riay", "The examples: riya"),
        ("list absent.json", "absent.json"),
        (f"list {'x' * 5000}", "no file"),
        ("replay riya --chat 0", "--chat"),
        ("replay riya --budget 0", "budget"),
        ("replay riya --budget 3 --tokenizer words", "no room"),
        (f"replay riya --budget {'9' * 400}", "15 digits"),
        ("replay riya --memory windo", "no memory called"),
        ("replay riya --tokenizer klingon", "no tokenizer"),
        ("replay riya --price free", "no price"),
        ("replay riya --ask=", "needs a question"),
        ("replay riya --ask Why --price gpt-4o", "give one"),
        ("replay riya --lost --ask Why", "no --ask"),
        ("compare riya --lost --price gpt-5.2", "no --price"),
        ("replay riya --max-calls 3", "need --model"),
        ("replay riya --model tiny", "summary or facts"),
        ("compare riya --memory full --budget 0", "budget"),
        ("lab --port 70000", "65535"),
        ("fetch --from absent", "no folder"),
    ],
    ids=lambda value: value[:40],
)
def test_a_refusal_is_one_line_that_names_the_cause(capsys, arguments, cause):
    assert main(arguments.split()) != 0
    out, err = capsys.readouterr()
    assert out == "" and err.count("\n") == 1 and cause in err


@pytest.mark.parametrize("title", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a;=1", "a\n=1"])
def test_csv_holds_no_formula(capsys, title):
    output.show([{"title": title, "size": -1}], ["title", "size"], "csv")
    out = capsys.readouterr().out
    _, (cell, size) = csv.reader(io.StringIO(out))
    assert cell.replace("'", "") == title and size == "-1"
    for delimiter in ",;":
        cells = [row[:-1] if delimiter == "," else row for row in read_csv(out, delimiter)]
        assert not any(c.strip().startswith(tuple("=+-@")) for row in cells for c in row)


def read_csv(text, delimiter):
    return csv.reader(io.StringIO(text), delimiter=delimiter)


@pytest.mark.parametrize("form", output.FORMATS)
def test_control_characters_never_reach_the_terminal(cli, tmp_path, form):
    text = "red \x1b[31m bell \x07 back \x08\r \x9b2J \u202e end"
    file = export_of(tmp_path, text, text=text)
    for command in (["list"], ["replay", *WORDS], ["replay", "--ask", text, *WORDS]):
        printed = "".join(cli(*command, file, "--format", form))
        assert "bell" in printed and printed.replace("\n", "").isprintable()
    assert cli("list", "riya", text, status=2).err.rstrip("\n").isprintable()


@pytest.mark.slow
@given(st.text())
def test_one_line_is_one_line(text):
    assert len(f"<{output.one_line(text)}>".splitlines()) == 1


@pytest.mark.slow
def test_a_narrow_encoding_loses_no_data(tmp_path):
    command = [*MEMSIM, "list", str(export_of(tmp_path, "नमस्ते 🐕")), "--format"]
    narrow = {**os.environ, "PYTHONIOENCODING": "cp437"}
    table, as_csv, as_json = (
        subprocess.check_output([*command, f], env=narrow) for f in output.FORMATS
    )
    assert b"\\U0001f415" in table
    assert "नमस्ते 🐕" in as_csv.decode("utf-8")
    assert json.loads(as_json)[0]["title"] == "नमस्ते 🐕"


@pytest.mark.slow
@pytest.mark.parametrize("turns", ["2", "50000"])
def test_a_closed_pipe_ends_quietly(turns):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*MEMSIM, "table", "--turns", turns], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_ctrl_c_ends_in_one_line(cli, monkeypatch):
    monkeypatch.setattr(
        "memsim.commands.tables.simulate", lambda *_, **__: signal.default_int_handler(2, None)
    )
    assert cli("replay", "riya", status=130).err == "memsim: stopped.\n"


@pytest.fixture
def log_file(tmp_path):
    """A pi log of one turn. The last of its six calls reuses a path from the first result."""
    lines = [{"role": "user", "content": "Mend it"}]
    for n in range(6):
        arguments = {"path": "src/deep/found.py" if n == 5 else "."}
        call = {"type": "toolCall", "id": f"c{n}", "name": "read", "arguments": arguments}
        usage = {"input": 1000 + 100 * n, "output": 5, "cost": {"total": 0.25}}
        result = "src/deep/found.py " * (n == 0) + "word " * 90
        lines.append({"role": "assistant", "content": [call], "usage": usage})
        lines.append({"role": "toolResult", "toolCallId": f"c{n}", "content": result})
    text = "\n".join(json.dumps({"type": "message", "message": line}) for line in lines)
    (tmp_path / "log.jsonl").write_text(text, encoding="utf-8")
    return tmp_path / "log.jsonl"


@pytest.mark.parametrize("command", [["list"], ["replay", *WORDS], ["compare", *WORDS]])
def test_each_command_counts_calls_unless_told_not_to(cli, log_file, command):
    for flags, calls in ([], 6), (["--no-rounds"], 1):
        rows = strict_json(cli(*command, log_file, *flags, "--format", "json").out)
        assert {row["calls"] for row in rows} == {calls}


def test_replay_puts_a_log_beside_the_simulation(cli, log_file):
    out = cli("replay", log_file, "--by", "call", "--price", "gpt-5.2", *WORDS).out
    rows = [line.split() for line in out.splitlines()]
    sixth = next(row for row in rows if row[:2] == ["1", "6"])
    assert sixth[3] == "1500" and out.index("cost $1.50") < out.index("logged")
    assert ["calls", "6", "6"] in rows and "$1.50" in out and "(fitted)" in out
    assert "the log says" not in cli("replay", log_file, "--no-rounds", *WORDS).out


def test_compare_has_an_agents_defaults_and_lists_what_was_lost(cli, log_file):
    rows = strict_json(cli("compare", log_file, "--format", "json", *WORDS).out)
    assert {row["memory"] for row in rows} == {"full", "window", "clear", "compact"}
    options = [log_file, "--memory", "clear", "--budget", 400, *WORDS]
    out = cli("compare", *options).out
    assert out.splitlines()[1].endswith("0.00") and "misses lost instructions" in out
    for command in ("replay", "compare"):
        (lost,) = strict_json(cli(command, *options, "--lost", "--format", "json").out)
        assert (lost["value"], lost["call"], lost["why"]) == ("src/deep/found.py", 6, "cleared")
    assert "0 reused value" in cli("replay", log_file, "--lost", *WORDS).out


def test_replay_of_a_gpt_4_log_agrees_to_the_token(cli, shared):
    if not cached_tokenizer("cl100k_base"):
        pytest.skip("cl100k_base is not on this computer")
    out = cli("replay", shared / "agent_logs" / "swe_agent.traj", *WORDS).out
    assert "12 call(s)" in out and "exactly the log's 122,612 cl100k_base tokens" in out


@pytest.mark.slow
def test_replay_of_locomo(cli, shared):
    memory = ["--memory", "window+summary+facts+search", "--budget", 2000]
    printed = cli("replay", shared / "locomo" / "locomo5.json", *memory, "--format", "json")
    sent = [row["sent"] for row in strict_json(printed.out)]
    assert len(sent) > 200 and 1900 < max(sent) <= 2000
    assert "first of 5 chats" in printed.err


def test_commands_take_a_tables_columns_and_the_users_label(cli, tmp_path):
    file = tmp_path / "log.csv"
    file.write_text("ref,way,words\na,in,Hi\na,out,Hello\nb,web,One\nb,out,Yes\nb,in,Two\n")
    named = [file, "--chat", "ref", "--role", "way", "--content", "words", "--format", "json"]
    named += ["--user", "in", "--user", "web"]

    def listed(*more):
        return [(x["chat"], x["title"], x["turns"]) for x in json.loads(cli("list", *more).out)]

    assert listed(*named) == [(1, "a", 1), (2, "b", 2)]
    assert listed("--chat", 2, *named) == [(2, "b", 2)]
    assert len(json.loads(cli("replay", *named, "--chat", 2, *WORDS).out)) == 2
    compared = json.loads(cli("compare", *named, "--chat", 2, *WORDS).out)
    assert {row["conversation"] for row in compared} == {"b"}
    assert "--role, --content and --user" in cli("list", file, status=1).err
    assert (
        "An example has no columns" in cli("list", memsim.EXAMPLES[0], "--user", "x", status=1).err
    )
