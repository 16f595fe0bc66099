"""DataFrames, and columns and labels that the caller names. The chats are model-written fiction."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import memsim
from memsim import MemsimError
from memsim.readers import iter_chats, read, read_text

TEXTS = ["Lost my card.", "Late parcel.", "Blocked it.", "Sent it."]
ROLES = ["user", "user", "assistant", "assistant"]
CHATS = {
    "7": [("user", "Lost my card."), ("assistant", "Blocked it.")],
    "8": [("user", "Late parcel."), ("assistant", "Sent it.")],
}
NAMED = {"chat": "ref", "role": "way", "content": "words", "user": "in"}
TIMES = pd.date_range("2026-03-01 09:00", periods=4, freq="min")


def known(**columns):
    return pd.DataFrame({"ticket_id": [7, 8, 7, 8], "role": ROLES, "content": TEXTS} | columns)


def odd(**columns):
    ways = ["in", " IN ", "out", "auto"]
    return pd.DataFrame({"ref": [7, 8, 7, 8], "way": ways, "words": TEXTS} | columns)


def said(source, **named):
    chats = read(source, **named).chats
    return {chat.title: [(m.role, m.content) for m in chat.messages] for chat in chats}


FORMS = {
    "frame": lambda frame: frame,
    "csv": lambda frame: frame.to_csv(index=False).encode(),
    "tsv": lambda frame: b"Tickets, March\n\n" + frame.to_csv(sep="\t").encode(),
    "rows": lambda frame: frame.to_json(orient="records").encode(),
    "lines": lambda frame: frame.to_json(orient="records", lines=True).encode(),
    "columns": lambda frame: frame.to_json().encode(),
    "wrapped": lambda frame: json.dumps({"n": 4, "rows": frame.to_dict("records")}).encode(),
}
every_form = pytest.mark.parametrize("saved", FORMS.values(), ids=FORMS)


@pytest.mark.parametrize(
    "frame",
    [
        known(),
        known().rename(columns={"ticket_id": "case_id"}),
        known(ticket_id=[7.0, 8.0, 7.0, 8.0]),
        known().astype("category"),
        known().convert_dtypes(),
        known(time=TIMES),
        known(time=TIMES.tz_localize("Asia/Kolkata")),
        known(time=[TIMES[0], pd.NaT, TIMES[2], pd.NaT], tags=[["a"], [], None, ["b"]]),
        known(is_user=[True, True, False, False]).drop(columns="role"),
        known(is_user=[1, 1, 0, 0]).drop(columns="role"),
        known().set_index("ticket_id"),
        known().set_index("ticket_id", drop=False),
        known(turn=[1, 1, 2, 2]).set_index(["ticket_id", "turn"]),
        known().set_axis([3, 0, 2, 1]),
        known(a=1, b=2).set_axis(["ticket_id", "role", "content", 0, "role"], axis="columns"),
    ],
)
def test_a_frame_gives_the_chats_of_its_csv_and_is_unchanged(frame):
    before = frame.copy()
    assert said(frame) == CHATS
    assert read(frame).chats == read(frame.to_csv().encode()).chats
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, pd.NaT])
def test_a_gap_is_no_text_and_a_number_is_text(gap):
    cells = pd.Series([42, "NA", gap, "a\r\n\0b" * 50_000], dtype=object)
    loaded = read(known(content=cells))
    texts = [[message.content for message in chat.messages] for chat in loaded.chats]
    assert texts == [["42"], ["NA", "a\n\0b" * 50_000]]
    assert loaded.notices == ["Skipped 1 row with no text (frame row 3)."]


def test_a_time_keeps_its_zone():
    chat = memsim.load(known(time=TIMES.tz_localize("Europe/Paris")))[0]
    assert chat.messages[0].time == pd.Timestamp("2026-03-01 08:00Z").timestamp()


def test_ids_that_a_gap_has_made_floats_still_link_up():
    frame = pd.DataFrame({"id": [1, 2, 3], "parent_id": [None, 1, 1], "role": ROLES[1:]})
    [chat] = read(frame.assign(content=["Hi", "Old", "New"])).chats
    assert [message.content for message in chat.messages] == ["Hi", "New"]


@pytest.mark.parametrize("kind", [list, np.array])
def test_cells_can_hold_lists_of_messages(kind):
    def lists(role, text):
        return [kind([{role: r, text: t} for r, t in chat]) for chat in CHATS.values()]

    frame = pd.DataFrame({"id": [7, 8], "messages": lists("role", "content"), "score": pd.NA})
    assert said(frame) == CHATS
    frame = pd.DataFrame({"ref": [7, 8], "messages": lists("way", "words")})
    assert said(frame, **NAMED | {"user": "user"}) == CHATS


def test_an_index_with_no_name_can_be_named_by_its_level():
    frame = known().set_index("ticket_id").rename_axis(None)
    assert said(frame, chat="level_0") == CHATS


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (pd.DataFrame(), "DataFrame: it is empty"),
        (known()[:0], "DataFrame: it is empty"),
        (known()["content"], "or a DataFrame, not Series"),
        ([{"role": "user", "content": "Hi"}], "not list.*from_messages"),
    ],
)
def test_what_is_not_a_table_is_refused(source, cause):
    with pytest.raises(MemsimError, match=cause):
        memsim.load(source)


@every_form
def test_columns_and_the_users_label_can_be_named(saved):
    assert said(saved(odd()), **NAMED) == CHATS
    assert said(saved(odd()), chat="REF", role=" Way", content="words", user=["In"]) == CHATS


@every_form
def test_each_can_be_given_alone(saved):
    for what, heading in {"chat": "ticket_id", "role": "role", "content": "content"}.items():
        assert said(saved(known().rename(columns={heading: "x"})), **{what: "x"}) == CHATS
    assert said(saved(known(role=["Al", "Bo", "Customer", "user"])), user=("al", "bo")) == CHATS


@every_form
@pytest.mark.parametrize("heading", ["inbound", "is_user"])
@pytest.mark.parametrize("user", [True, 1, "true", np.True_])
@pytest.mark.parametrize("kind", [bool, int, float])
def test_a_label_need_not_be_text(saved, heading, user, kind):
    frame = known(role="Ines", **{heading: np.array([1, 1, 0, 0], kind)})
    assert said(saved(frame), role=heading, user=user) == CHATS


def test_a_column_and_a_label_can_be_zero():
    frame = known(role=[0, 0, 1, 1]).set_axis([0, 1, 2], axis="columns")
    assert said(frame, chat=0, role=1, content=2, user=0) == CHATS


@every_form
def test_a_named_column_beats_a_known_one(saved):
    frame = odd(conversation="x", type="comment", is_user=False, text="A preview", body="Raw HTML")
    assert said(saved(frame), **NAMED) == CHATS
    assert "'text' (4), 'body' (4)" in read(saved(frame), **NAMED).notices[0]
    frame.loc[2, "words"] = None
    assert said(saved(frame), **NAMED)["7"] == CHATS["7"][:1]


@every_form
def test_a_named_column_loses_its_usual_meaning(saved):
    frame = odd().set_axis(["date", "name", "system"], axis="columns")
    named = {"chat": "date", "role": "name", "content": "system", "user": "in"}
    assert read(saved(frame), **named).chats == read(known()).chats


def test_the_system_and_tools_are_not_the_assistant():
    text = "role,text\nSystem,Be kind.\nAl,Hi\nBo,Wait.\ntool,Found\nCy,Here."
    roles = [message.role for message in read_text(text, user="al").chats[0].messages]
    assert roles[:3] == ["system", "user", "assistant"] and roles.count("tool") == 1


@every_form
@pytest.mark.parametrize(
    ("named", "cause"),
    [
        (NAMED | {"chat": "reff"}, "no column 'reff': its columns are .*'ref', 'way', 'words'"),
        (NAMED | {"role": "who"}, "no column 'who': its columns are .*'ref', 'way', 'words'"),
        (NAMED | {"user": "inn"}, "no message has the label 'inn': it has 'in', 'out', 'auto'"),
        (NAMED | {"user": ["in", "x"]}, "no message has the label 'x'"),
        (NAMED | {"user": []}, "Give the user's label"),
        (NAMED | {"user": None}, "cannot tell who .* user=.* --user"),
        (NAMED | {"role": "words"}, "a column of their own"),
        ({"content": "words"}, "needs role and content.* role=.* --role"),
        ({}, "content=.* --content"),
    ],
)
def test_what_is_not_there_is_refused(saved, named, cause):
    with pytest.raises(MemsimError, match=cause):
        read(saved(odd()), **named)


@pytest.mark.parametrize("stamp", ["", "[13/02/2026, 09:00:00] "])
def test_the_user_of_a_transcript_can_be_named(stamp):
    text = f"{stamp}Ines: Can I help?\n{stamp}Tom: Lost my card.\n{stamp}Ines: Blocked it."
    loaded = read_text(text, user="tom")
    assert [m.role for m in loaded.chats[0].messages] == ["assistant", "user", "assistant"]
    assert loaded.notices == []
    with pytest.raises(MemsimError, match="label 'Tim': it has 'Ines', 'Tom'"):
        read_text(text, user="Tim")


@pytest.mark.parametrize(
    ("text", "named", "cause"),
    [
        ("User: Hi, you\nAssistant: Hello, Al", {"role": "x"}, "transcript, which has no columns"),
        ('[{"chat_messages": [{"sender": "human", "text": "Hi"}]}]', {"user": "human"}, "user="),
        ('[{"chat_messages": [{"sender": "human", "text": "Hi"}]}]', {"chat": "x"}, "no columns"),
        ("prompt,response\nHi,Hello", {"user": "Al"}, "needs role and content"),
        ("prompt,response\nHi,Hello", {"content": "prompt"}, "needs role and content"),
    ],
)
def test_arguments_that_do_not_apply_are_refused(text, named, cause):
    with pytest.raises(MemsimError, match=cause):
        read_text(text, **named)


def test_the_names_apply_to_every_file_in_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.writestr("a.csv", FORMS["csv"](odd()))
        archive.writestr("b.jsonl", FORMS["lines"](odd(way=["web", "web", "out", "out"])))
        archive.writestr("c.csv", FORMS["csv"](known()))
        archive.writestr("d.csv", FORMS["csv"](odd(way=["Al", "Al", "Bo", "Bo"])))
    notices = []
    chats = iter_chats(tmp_path / "logs.zip", notices, **NAMED | {"user": ["in", "web"]})
    assert [len(chat.turns) for chat in chats] == [1, 1, 1, 1]
    assert "c.csv, it has no column 'ref'" in notices[0] and "d.csv, no message" in notices[0]
