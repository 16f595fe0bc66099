"""Paths, folders, zips, limits and damage."""

import io
import json
import warnings
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memsim import MemsimError
from memsim.readers import LoadNotice, archives, detection, iter_chats, limits, load, read


def chat(name):
    nodes = {
        key: {"parent": parent, "message": {"author": {"role": role}, "content": {"parts": [text]}}}
        for key, parent, role, text in [
            ("a", None, "user", 'é {"x"]'),
            ("b", "a", "assistant", "Y"),
        ]
    }
    return {"title": name, "id": name, "mapping": nodes, "current_node": "b"}


def export(*names, **options):
    return json.dumps([chat(name) for name in names], ensure_ascii=False, **options).encode()


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def titles(source):
    return [each.title for each in read(source).chats]


SPLIT = {
    "out/conversations-010.json": export("C", "A"),
    "out/conversations-002.json": export("A", "B"),
    "out/shared_conversations.json": export("no"),
    "out/user.json": export("no"),
    "__MACOSX/out/._conversations-002.json": b"\0\5\x16\7",
}


def test_a_split_zip_is_read_in_order_and_no_other_member_is_opened(monkeypatch):
    data, opened, real = zipped(SPLIT), [], zipfile.ZipFile.open
    monkeypatch.setattr(
        zipfile.ZipFile, "open", lambda z, info: opened.append(info.filename) or real(z, info)
    )
    assert titles(data) == ["A", "B", "C"]
    assert opened == ["out/conversations-002.json", "out/conversations-010.json"]


def test_nested_zips_and_zips_of_other_chat_files():
    portal = {"Activity/Conversations_1-chatgpt-0001.zip": zipped(SPLIT), "Files.zip": b"x"}
    assert titles(zipped(portal)) == ["A", "B", "C"]
    assert titles(zipped({"10.json": export("B"), "9.json": export("A")})) == ["A", "B"]


def test_an_unzipped_folder(tmp_path):
    for name, content in SPLIT.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert titles(tmp_path) == titles(tmp_path / "out") == ["A", "B", "C"]


def test_paths_as_people_paste_them(tmp_path, monkeypatch):
    path = tmp_path / "my chats.dat"
    path.write_bytes(export("A"))
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    for spelling in (path, f'"{path}"', f" '{path}'\n", "~/my chats.dat", r"~/my\ chats.dat"):
        assert titles(spelling) == ["A"]


def test_only_load_warns(tmp_path):
    (tmp_path / "a.json").write_bytes(export("A", "A"))
    with pytest.warns(LoadNotice, match="1 repeated chat"):
        assert len(load(tmp_path / "a.json")) == 1
    with warnings.catch_warnings(action="error"):
        assert len(read(tmp_path / "a.json").notices) == 1


def encrypted():
    data = bytearray(zipped({"conversations.json": export("A")}))
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


def nested(depth):
    return zipped({"conversations.zip": nested(depth - 1)}) if depth else zipped(SPLIT)


REFUSED = {
    "no file or folder": "missing.json",
    "No file was named": "",
    "text, not a path": "User: Hi\nAI: Hello",
    "not NoneType": None,
    "empty": b"",
    "binary": bytes(range(256)) * 4,
    "PDF": b"%PDF-1.7",
    "damaged or incomplete": zipped(SPLIT)[:-30],
    "encrypted": encrypted(),
    "holds 'user.json'": zipped({"user.json": "{}", "memories.json": "{}"}),
    "save it as CSV": zipped({"[Content_Types].xml": ""}),
    "zips are nested deeper": nested(3),
    "nested deeper than the limit": b"[" * 200_000,
    "has 'fruit'": b'{"fruit": 1}',
    "Found no conversation": b"[]",
    "cut short": export("A")[:50],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_are_one_line_with_the_cause(cause):
    with pytest.raises(MemsimError, match=cause) as refusal:
        read(REFUSED[cause])
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("limit", "data"),
    [
        ("TOTAL_BYTES", export("A")),
        ("TOTAL_BYTES", zipped(SPLIT)),
        ("INNER_ZIP_BYTES", nested(1)),
        ("PACKING_FROM", zipped({"conversations.json": b" " * 2_000_000})),
        ("FILES", zipped(SPLIT)),
        ("PIECE_CHARACTERS", export("A")),
        ("PIECE_CHARACTERS", b"User: Hello"),
        ("BAD_RECORDS", b"[{}, {}, {}, {}]"),
        ("BAD_RECORDS", b'{"a"}\n' * 9),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(monkeypatch, limit, data):
    monkeypatch.setattr(limits, limit, 2)
    monkeypatch.setattr(archives, "BLOCK", 64)
    monkeypatch.setattr(detection, "LONG_LINES_HEAD", 64)
    with pytest.raises(MemsimError, match="the limit of"):
        read(data)


def test_a_record_that_is_too_deep_costs_only_itself():
    deep = b'{"a":' * 200_000 + b"1" + b"}" * 200_000
    assert titles(export("A")[:-1] + b"," + deep + b"," + export("B")[1:]) == ["A", "B"]


def test_one_bad_member_costs_only_that_member():
    result = read(zipped({"conversations-0.json": b"%PDF", "conversations-1.json": export("A")}))
    assert len(result.chats) == 1
    assert "conversations-0.json" in result.notices[0]


@pytest.mark.parametrize("bad", [0, 1, 2])
@pytest.mark.parametrize("broken", ['{"messages": [', "oops", '{"a": "b', "[" * 200_000], ids=len)
def test_a_bad_line_is_named_and_costs_only_that_line(bad, broken):
    lines = [json.dumps(chat("A")), json.dumps(chat("B"))]
    lines.insert(bad, broken)
    result = read("\n".join(lines).encode())
    assert [each.title for each in result.chats] == ["A", "B"]
    assert f"(line {bad + 1}: " in result.notices[0]


@pytest.mark.slow
@pytest.mark.parametrize("indent", [None, 2])
def test_a_cut_anywhere_keeps_every_whole_chat(indent):
    data = export("A", "B", "C", indent=indent)
    ends = [len(export(*"ABC"[:n], indent=indent)[:-1].rstrip()) for n in (1, 2, 3)]
    for cut in range(ends[0], len(data)):
        result = read(data[:cut])
        assert len(result.chats) == sum(end <= cut for end in ends)
        assert "(line " in result.notices[0]


@pytest.mark.slow
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("victim", ["A", "B"])
def test_losing_any_byte_of_one_record_keeps_the_others(indent, victim):
    data = export("A", "B", "C", indent=indent)
    start = data.index(f'"title": "{victim}"'.encode())
    for at in range(start, data.index(b'"current_node"', start)):
        assert set(titles(data[:at] + data[at + 1 :])) >= {"A", "B", "C"} - {victim}, at


@pytest.mark.parametrize("block", [7, 64, 1000])
@pytest.mark.parametrize("form", [b"%b", b'{"conversations": %b}'])
def test_chats_stream_and_block_size_changes_nothing(monkeypatch, block, form):
    data = form % export(*map(str, range(200)), indent=1).replace(b'"id": "150"', b"oops")
    whole, taken = read(data), []
    assert len(whole.chats) == 199
    monkeypatch.setattr(archives, "BLOCK", block)
    monkeypatch.setattr(detection, "HEAD", 1)
    assert read(data) == whole
    blocks = archives.File.blocks
    monkeypatch.setattr(
        archives.File, "blocks", lambda f: (taken.append(b) or b for b in blocks(f))
    )
    assert next(iter_chats(data, [])).title == "0"
    assert sum(map(len, taken)) < len(data) / 10


def reads_or_refuses(data):
    try:
        result = read(data)
    except MemsimError as error:
        lines = [str(error)]
    else:
        lines = result.notices
        assert json.dumps(
            [[m.to_dict() for m in c.messages] for c in result.chats], allow_nan=False
        )
        assert all(m.content.encode() is not None for c in result.chats for m in c.messages)
    assert all(line.encode() and "\n" not in line for line in lines)


def paths_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths_in(value[key], (*path, key))


CALL = {"id": "c", "function": {"name": "f", "arguments": "{}"}}
RECORDS = [
    chat("A"),
    {
        "chat_messages": [
            {
                "uuid": "a",
                "sender": "human",
                "text": "x",
                "created_at": "2025-01-01",
                "attachments": [{"extracted_content": "y"}],
                "files": [{"file_name": "z"}],
            },
            {"parent_message_uuid": "a", "sender": "assistant", "content": [{"type": "text"}]},
        ]
    },
    {
        "system": "s",
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": "x"}], "time": 1, "name": "n"},
            {"role": "assistant", "tool_calls": [CALL]},
            {"role": "tool", "tool_call_id": "c"},
        ],
        "probes": [{"question": "q", "answers": ["x"], "evidence": [0], "kind": "k"}],
    },
    {"conversations": [{"from": "human", "value": "x"}, {"from": "function_call", "value": "{}"}]},
    {
        "conversation": {
            "speaker_a": "A",
            "session_1_date_time": "8 May 2025",
            "session_1": [{"speaker": "A", "dia_id": "D1:1", "text": "x"}],
        },
        "qa": [{"question": "q", "answer": "x", "evidence": ["D1:1"], "category": 1}],
    },
    {
        "trajectory": [],
        "history": [{"role": "assistant"}],
        "info": {"model_stats": {"api_calls": 1}},
    },
    {"haystack_sessions": [[{"role": "user", "has_answer": True}]], "haystack_dates": ["x"]},
    {"header": "G", "title": "Prompted x", "safeHtmlItem": [{"html": "y"}]},
    {"chat": [1], "id": [1], "parent": [2], "time": [3], "role": ["user"], "text": ["x"]},
]


@pytest.mark.slow
@pytest.mark.parametrize("record", RECORDS)
def test_any_field_may_have_any_type(record):
    for *path, last in list(paths_in(record))[1:]:
        for odd in (None, True, -1, 1e999, "", "\ud800\n", [], [None], [[1]], {}, {"type": []}):
            target = changed = json.loads(json.dumps(record))
            for key in path:
                target = target[key]
            target[last] = odd
            data = json.dumps([changed, chat("Z")]).encode()
            assert "Z" in titles(data)
            reads_or_refuses(data)


SEEDS = [
    json.dumps(RECORDS).encode(),
    json.dumps(RECORDS[2], indent=1).encode(),
    nested(1),
    b'time,role,text\n1/2/2025 10:00,me,"a\nb"\n2025-01-01,ai,c,d',
    b"**User:** a\n```\nAI: b\n```\nYou said:\nc",
]


@pytest.mark.slow
@settings(max_examples=500)
@given(st.sampled_from(SEEDS), st.integers(0, 2000), st.integers(0, 9), st.binary(max_size=6))
def test_damage_never_gives_a_traceback(data, at, lost, added):
    at %= len(data)
    reads_or_refuses(data[:at] + added + data[at + lost :])
