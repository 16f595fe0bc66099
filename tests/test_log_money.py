"""A log's dollars: each call once, at its own model. Every log here is made up."""

import json
import re
import zipfile
from pathlib import Path

import pytest
from test_own_chats import figures, words
from test_readers_logs import item, loaded, outline

import memsim
from memsim import MemsimError
from memsim.pricing import beside_log, get_price, presets
from memsim.pricing.logs import KNOWN_PART
from memsim.readers import read
from memsim.widgets.own_chats import OwnChats

LOGS = Path(__file__).parent / "fixtures" / "log_inputs"
WORDS = ("--tokenizer", "words")


def says(*chats):
    """The calls, tokens sent and known dollars of these logs, once every gap is seen to add up."""
    found = []
    for chat in chats:
        report = beside_log(chat, tokenizer="words")
        figures = [
            "calls",
            "tokens sent",
            KNOWN_PART if KNOWN_PART in report.table.index else "dollars",
        ]
        for figure in figures:
            log, simulated = report.table.loc[figure]
            gaps = sum(gap.amount for gap in report.gaps if gap.figure == figure)
            assert None in (log, simulated) or gaps == pytest.approx(log - simulated, abs=1e-8)
        found.append(report.table.loc[figures, "the log says"])
    return pytest.approx([sum(x or 0 for x in each) for each in zip(*found, strict=True)])


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "turns", "right", "notice"),
    [
        ("claude_two_models.jsonl", 3, [3, 300_000, 0.81], ""),
        ("claude_hour_cache.jsonl", 2, [2, 202_000, 0.438], ""),
        ("claude_partial_output.jsonl", 2, [2, 5100, 0.01023], "placeholder"),
        ("claude_untyped_lines.jsonl", 2, [3, 3300, 0.0072], ""),
        ("claude_typed_mid_turn.jsonl", 2, [2, 2100, 0.0046], ""),
        ("claude_shell_line_last.jsonl", 2, [2, 2100, 0.0046], "abandoned"),
        ("claude_subagent_folder", 1, [3, 110_200, 0.2324], "sub-agents (1)"),
        ("claude_subagent_folder/aaaa0001.jsonl", 1, [3, 110_200, 0.2324], "sub-agents (1)"),
        ("claude_resumed_folder", 2, [2, 201_000, 0.422], "copies"),
        ("codex_rolled_back.jsonl", 2, [3, 5000, 0.04], "undone turns (1)"),
        ("pi_other_usage.jsonl", 2, [4, 305_000, 0.46], "compactions (1)"),
    ],
)
def test_each_kind_of_log_gives_its_right_figures(name, turns, right, notice):
    found = read(LOGS / name)
    assert right == says(*found.chats) and len(found.chats[-1].turns) == turns
    assert notice in " ".join(found.notices) and bool(notice) == bool(found.notices)


def chat_in(name):
    return read(LOGS / name).chats[0]


def test_only_what_was_typed_is_a_turn():
    assert not memsim.simulate(chat_in("claude_untyped_lines.jsonl"), "facts").state("facts").stored
    assert "leeks.txt" in chat_in("claude_typed_mid_turn.jsonl").turns[1].question
    assert "21" not in " ".join(outline(chat_in("codex_rolled_back.jsonl")))
    assert outline(chat_in("pi_other_usage.jsonl"))[0].startswith("s You keep the records")


def claude(role, text, n=0, model="claude-sonnet-5-5", session="s", usage=(), **more):
    message = {"role": role, "content": text}
    if role == "assistant":
        counts = {"input_tokens": 1_000_000, **dict(usage)}
        message |= {"id": f"m{n}", "model": model, "usage": counts, "stop_reason": "end_turn"}
    stamp = f"2026-11-03T09:{n:02}:00Z"
    return {"type": role, "message": message, "sessionId": session, "timestamp": stamp, **more}


@pytest.mark.parametrize(
    ("text", "is_turn"),
    [
        ("<command-name>/review</command-name>", True),
        ("<system-reminder>a</system-reminder>Go<system-reminder>b</system-reminder>", True),
        ("Why does <bash-stdout> appear?", True),
        ("<system-reminder>a</system-reminder>", False),
        ("<task-notification>a</task-notification>\nRead the output.", False),
        ("[Request interrupted by user for tool use]", False),
    ],
)
def test_what_the_model_answers_is_a_turn_only_if_it_was_typed(text, is_turn):
    lines = claude("user", "Go"), claude("user", text), claude("assistant", "Done")
    assert len(loaded(*lines).chats[0].turns) == 1 + is_turn


@pytest.mark.parametrize(
    ("model", "rate"),
    [
        ("claude-opus-4-1-20250805", 15),
        ("claude-3-5-haiku-20241022", 0.8),
        ("us.anthropic.claude-opus-4-6-v1", 5),
        ("claude-sonnet-4-5@20250929", 3),
        ("anthropic/claude-sonnet-4.6", 3),
        ("claude-opus-4-7[1m]", 5),
        ("gpt-5.1-codex-max", 1.25),
        ("gpt-4o-2024-05-13", 5),
        ("codex-mini-latest", 1.5),
    ],
)
def test_a_model_is_found_however_its_id_is_written(model, rate):
    assert get_price(model).input == rate and model not in presets()


def test_fast_mode_has_its_own_rate():
    fast = claude("assistant", "Done", model="claude-opus-5-5", usage={"speed": "fast"})
    assert says(*loaded(claude("user", "Go"), fast).chats) == [1, 1_000_000, 8]


def test_a_model_with_no_rate_is_named_and_never_priced_in_silence(cli, tmp_path):
    odd = claude("assistant", "Done", 2, model="claude-opus-9")
    write(tmp_path / "a.jsonl", claude("user", "Go"), claude("assistant", "Hm", 1), odd)
    write(tmp_path / "b.jsonl", claude("user", "Go"), odd)
    [mixed], [unknown] = (read(tmp_path / name).chats for name in ("a.jsonl", "b.jsonl"))
    assert "is unknown. It is at least $2.00" in str(beside_log(mixed))
    assert "no known cost" in str(beside_log(unknown))
    assert "claude-opus-9 (1 call(s)), so it is priced as gpt-5.2" in str(
        beside_log(unknown, "gpt-5.2")
    )
    for name in "a.jsonl", "b.jsonl":
        for command in "list", "replay", "compare":
            assert "no rate for claude-opus-9" in cli(command, tmp_path / name).out
        assert "no rate for claude-opus-9" in words(OwnChats(tmp_path / name))


def test_the_simulation_has_each_calls_model_and_the_logs_kind_of_cache():
    hour = beside_log(chat_in("claude_hour_cache.jsonl"), tokenizer="words").table["simulated"]
    assert hour["cache reads"] > 500
    assert hour["dollars"] * 1e6 == pytest.approx(
        hour["cache writes"] * 4 + hour["cache reads"] * 0.1 + hour["output"] * 10
    )
    two = beside_log(chat_in("claude_two_models.jsonl"), tokenizer="words").table["simulated"]
    assert two["dollars"] * 1e6 == pytest.approx(4 * 4 + 4 * 20 + (10 + 13) * 1 + 2 * 5)


def test_abandoned_replies_and_sub_agents_in_the_same_file_are_billed():
    found = loaded(
        claude("user", "Go", uuid="u"),
        claude("assistant", "Rewound", 1, uuid="a", parentUuid="u"),
        claude("assistant", "Aside", 2, uuid="b", isSidechain=True, model="claude-haiku-4-5"),
        claude("assistant", "Done", 3, uuid="c", parentUuid="u"),
        {"type": "novelty"},
    )
    assert says(*found.chats) == [3, 3_000_000, 5] and outline(*found.chats) == ["u Go", "a Done"]
    assert "unknown type: 'novelty' (1)" in " ".join(found.notices)


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_of_projects_counts_each_call_once(tmp_path, packed):
    first = [claude("user", "Go", session="z"), claude("assistant", "Done", 1, session="z")]
    again = [line | {"sessionId": "a"} for line in first] + [
        claude("assistant", "More", 9, session="a")
    ]
    aside = [
        line | {"isSidechain": True}
        for line in (first[0], claude("assistant", "Hm", 2, session="z"))
    ]
    files = {"one/z.jsonl": first, "two/a.jsonl": again, "one/agent-1.jsonl": aside}
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, lines in files.items():
            write(path := tmp_path / "projects" / name, *lines)
            archive.write(path, name)
    original, resumed = read(tmp_path / ("all.zip" if packed else "projects")).chats
    assert says(original) == [2, 2_000_000, 4] and says(resumed) == [1, 1_000_000, 2]
    assert "two/a.jsonl" in str(beside_log(resumed)).splitlines()[0]


def test_a_log_without_its_sub_agents_files_says_so():
    alone = read((LOGS / "claude_subagent_folder" / "aaaa0001.jsonl").read_bytes())
    assert "sub-agents are missing" in alone.notices[0]
    assert "sub-agents were not loaded, so the total is unknown" in str(beside_log(alone.chats[0]))


def codex(second, *lines):
    return [line | {"timestamp": f"2026-11-03T09:00:{second:06.3f}Z"} for line in lines]


def used(n, kind="event", **more):
    usage = {"input_tokens": 10_000 * n, **more}
    if kind == "record":
        return {"type": "token_usage_record", "payload": {"usage": usage, "response_id": n}}
    info = {"last_token_usage": usage, "total_token_usage": {"input_tokens": n}}
    return {"type": "event_msg", "payload": {"type": "token_count", "info": info}}


def meta(**payload):
    return {"type": "session_meta", "payload": payload}


MODEL = {"type": "turn_context", "payload": {"model": "gpt-6.2-sol"}}
TURN = [
    MODEL,
    item("message", role="user", content="Go"),
    item("message", role="assistant", content="Done"),
]
COMPACTED = {"type": "compacted", "payload": {"message": "So far"}}


def test_codex_records_can_start_midway_and_be_all_that_a_compaction_has():
    written = {"cached_input_tokens": 10_000, "cache_write_input_tokens": 20_000}
    lines = [*TURN, used(1), *TURN, used(2, "record"), used(2), used(3, "record"), COMPACTED]
    [chat] = loaded(*lines, *TURN, used(4, **written), used(4, "record", **written)).chats
    assert len(chat.log.calls) == 3 and says(chat) == [4, 100_000, 0.12 + 0.02 + 0.001 + 0.05]


def test_a_codex_fork_and_a_sub_agent_do_not_repeat_their_parents_calls(tmp_path):
    parent = [*codex(0, meta(id="p"), *TURN), *codex(5, used(1))]
    for name, n, more in ("fork", 2, {}), ("helper", 4, {"parent_thread_id": "p"}):
        copied = codex(10, meta(id=name, forked_from_id="p", **more)) + codex(10.004, *parent)
        write(tmp_path / "2026/11/03" / f"{name}.jsonl", *copied, *codex(20, *TURN, used(n)))
    write(tmp_path / "2026/11/03/parent.jsonl", *parent)
    [alone] = read(tmp_path / "2026/11/03/fork.jsonl").chats
    assert says(alone) == [1, 20_000, 0.04] and len(alone.turns) == 2
    fork, whole = read(tmp_path).chats
    assert says(fork) == [1, 20_000, 0.04] and says(whole) == [2, 50_000, 0.1]


def test_a_copy_of_a_pi_session_counts_once(tmp_path):
    for name in "a.jsonl", "b.jsonl":
        (tmp_path / name).write_bytes((LOGS / "pi_other_usage.jsonl").read_bytes())
    assert says(*read(tmp_path).chats) == [4, 305_000, 0.46]


def test_gpt_6_caches_at_breakpoints(cli):
    options = "--memory", "full", "clear", "--budget", 14_000, "--price", "gpt-6.2-sol"
    if memsim.get_tokenizer().name != "o200k_base":
        pytest.skip("the figures are in o200k_base")
    out = cli("compare", LOGS / "gpt6_clear_cache.json", *options).out
    assert "0.1358" in out and "0.4134" in out
    assert "Doing nothing wins" in out.splitlines()[-1]


def test_clearing_spares_the_newest_round_however_many_results_it_has():
    run = memsim.simulate(
        chat_in("clear_parallel_results.json"), memsim.ClearTools(trigger=700), tokenizer="words"
    )
    results = [m["content"] for m in run.request(1, call=4).messages if m["role"] == "tool"]
    assert sum("spade" in text for text in results) == 8


@pytest.fixture
def runs(tmp_path):
    """Two runs, each with a result that is too large for the usual budget."""
    for name, large in ("a", 9000), ("b", 300):
        lines = [claude("user", "Go", session=name)]
        for n, size in enumerate([200, large, 200, 200, 200, 200], 1):
            use = [{"type": "tool_use", "id": f"t{n}", "name": "Read", "input": {}}]
            result = [{"type": "tool_result", "tool_use_id": f"t{n}", "content": f"{name} " * size}]
            usage = {"input_tokens": 20_000 + n + large}
            lines += [
                claude("assistant", use, n, session=name, usage=usage),
                claude("user", result, n, session=name),
            ]
        write(tmp_path / f"{name}.jsonl", *lines)
    return tmp_path


def test_compare_ends_in_a_summary_on_the_logs_own_terms(cli, runs):
    memories = "--memory", "window", "window:drop=0.5", "clear:in_steps"
    rows = json.loads(cli("compare", runs, *memories, *WORDS, "--format", "json").out)
    assert len(rows) == 12 and not any(row["overflow"] for row in rows)
    assert {row["memory"] for row in rows} == {"window", "window (drop=0.5)", "clear (in_steps)"}
    assert {row["hidden"] for row in rows} == {20_000, 29_000}
    out = cli("compare", runs, *memories, *WORDS).out
    assert "about 20,000 to 29,000 a call" in out and "claude-sonnet-5-5" in out
    summary = [re.split(r"  +", line) for line in out.split("together:\n")[1].splitlines()[1:7]]
    full = memsim.compare(read(runs).chats, "full", price="log", tokenizer="words").dollars.sum()
    for memory, budget, dollars, against, *_ in summary:
        own = [
            row["dollars"]
            for row in rows
            if (row["memory"], row["budget"]) == (memory, int(budget))
        ]
        assert (dollars, against) == (f"{sum(own):.6f}", f"{sum(own) / full - 1:+.0%}")


def test_extra_is_sent_with_every_call_and_replaces_the_estimate(runs):
    chat = read(runs).chats[1]
    plain, more = (memsim.compare(chat, "full", price="log", extra=n).iloc[0] for n in (0, 2500))
    assert (
        more.total == plain.total + 6 * 2500 and more.hidden == 0 and more.dollars > plain.dollars
    )


def test_a_refused_call_neither_looks_lean_nor_wins(cli, runs):
    rows = memsim.compare(read(runs).chats[0], ["full", "clear"], 1000, tokenizer="words")
    assert rows.overflow[1] and rows.total[1] > 3 * 9000
    out = cli("compare", runs, "--memory", "window", "--budget", 1000, "--extra", 0, *WORDS).out
    assert "Doing nothing wins" in out and re.search(r"window +1000 .* -\d+% +1 ", out)


def test_the_app_opens_on_the_money_and_counts_refusals_alike(runs):
    assert "By their logs" in words(OwnChats(runs))
    app = OwnChats(runs / "a.jsonl")
    assert "Claude Code a (a.jsonl) cost " in words(app)
    assert "claude-sonnet-5-5" in words(app) and "an estimate of" in words(app)
    assert "do not fit" not in words(app)
    refused = memsim.simulate(app.chat, "clear", 1000).calls["overflow"].sum()
    assert figures(app.set(budget=1000))["clearing"].endswith(f"{refused} of 6 requests do not fit")


@pytest.mark.parametrize("name", ["window:drop", "window:drop=2", "clear:drop=0.5", "full:x"])
def test_a_wrong_setting_is_refused(name):
    with pytest.raises(MemsimError, match="drop"):
        memsim.simulate(memsim.example("riya"), name)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::memsim.readers.LoadNotice")
def test_a_real_log_says_where_its_money_went(cli, shared):
    out = cli("replay", shared / "agent_logs" / "pi_coding.jsonl", *WORDS).out
    opening = out[: out.index("turn  calls")]
    for said in (
        "cost $30.33",
        "$16.11",
        "$12.97",
        "$1.25",
        "missed on 37 of 439",
        " 36  on the first",
    ):
        assert said in opening


def test_a_log_whose_turns_were_all_undone_keeps_its_bill(cli, tmp_path):
    undo = {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}
    write(path := tmp_path / "a.jsonl", *TURN, used(1), undo)
    assert says(*read(path).chats) == [1, 10_000, 0.02]
    for command in "list", "replay", "compare":
        assert "$0.0200" in cli(command, path).out
    assert "cost " in words(OwnChats(path))


def test_a_compaction_does_not_part_a_resumed_run_from_its_start():
    boundary = {"type": "system", "subtype": "compact_boundary", "parentUuid": None}
    found = loaded(
        claude("user", "Go", uuid="u"),
        claude("assistant", "Hm", 1, session="new", uuid="a", parentUuid="u"),
        boundary | {"uuid": "k", "logicalParentUuid": "a", "sessionId": "new"},
        claude("assistant", "Done", 2, session="new", uuid="b", parentUuid="k"),
    )
    assert [len(chat.log.calls) for chat in found.chats] == [2]


def test_the_summary_covers_only_the_chats_that_have_a_price(cli, runs):
    write(runs / "c.jsonl", claude("user", "Go"), claude("assistant", "Hm", 30, model="mine"))
    assert "The 2 chats with a price together" in cli("compare", runs, *WORDS).out
