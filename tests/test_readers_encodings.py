"""Files in the encodings that editors and spreadsheets save."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memsim import MemsimError
from memsim.readers import archives, read
from memsim.readers.decoding import decode
from memsim.readers.notices import Notices

SENTENCES = {
    "cp1250": "Mieszkam w Łodzi i mam żółtego psa.",
    "cp1251": "Я живу в Москве, и у меня есть собака.",
    "cp1252": "J'habite à Orléans, près de la forêt.",
    "cp1253": "Μένω στην Αθήνα και έχω έναν σκύλο.",
    "cp1254": "İstanbul'da yaşıyorum ve bir köpeğim var.",
    "cp1255": "אני גר בחיפה ויש לי כלב.",
    "cp1256": "أنا أعيش في القاهرة ولدي كلب.",
    "cp1257": "Aš gyvenu Vilniuje ir turiu šunį. Koks jūsų šuns vardas? Ačiū.",
    "cp866": "Я живу в Москве, и у меня есть собака.",
    "koi8-r": "Я живу в Москве, и у меня есть собака.",
    "gbk": "我住在北京，我有一只狗。",
    "big5": "我住在台北，我有一隻狗。",
    "cp932": "私は東京に住んでいて、犬を飼っています。",
    "euc-jp": "私は東京に住んでいて、犬を飼っています。",
    "cp949": "저는 서울에 살고 개를 키웁니다.",
}
ENGLISH = "User: What shall I plant this spring?\nAI: Leeks are easy to grow.\n"


def last_question(loaded):
    return loaded.chats[0].messages[-2].content


@pytest.mark.parametrize("encoding", SENTENCES)
@pytest.mark.parametrize("before", [0, 1000])
def test_a_code_page_is_read_with_a_notice(encoding, before):
    text = ENGLISH * before + f"User: {SENTENCES[encoding]}\nAI: OK\n"
    loaded = read(text.encode(encoding))
    assert last_question(loaded) == SENTENCES[encoding]
    [notice] = loaded.notices
    assert "not UTF-8" in notice


@pytest.mark.parametrize("said", ["I like the café.", "It costs £5.", "I’m here.", "Say “yes”."])
@pytest.mark.parametrize("before", [0, 1000])
def test_one_western_character_is_enough(said, before, monkeypatch):
    monkeypatch.setattr(archives, "BLOCK", 4096)
    loaded = read((ENGLISH * before + f"User: {said}\nAI: Noted.\n").encode("cp1252"))
    assert last_question(loaded) == said
    assert "as Windows-125" in loaded.notices[0]


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"])), st.integers(4, 40))
def test_utf_8_is_never_misread_wherever_a_block_ends(text, size):
    whole = f"User: {text}"
    data = whole.encode()
    blocks = [data[start : start + size] for start in range(0, len(data), size)]
    assert "".join(decode(blocks, Notices())) == whole


@pytest.mark.parametrize(
    "said", ["🐕", '<meta charset="iso-8859-1"> café', "a+AGE-b ~{<:Ky2;S{#~}", "a\0b"]
)
def test_utf_8_that_resembles_something_else(said):
    loaded = read((ENGLISH * 1000 + f"User: {said}\nAI: OK").encode())
    assert last_question(loaded) == said
    assert not loaded.notices


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
def test_a_cut_in_the_middle_of_a_character_costs_only_that_character(encoding):
    loaded = read("User: Where is the café?\nAI: 東京".encode(encoding)[:-1])
    assert [m.content for m in loaded.chats[0].messages] == ["Where is the café?", "東\ufffd"]


def test_a_stray_byte_far_into_utf_8_costs_only_itself():
    loaded = read(("User: привет\nAI: да\n" * 2000).encode() + b"User: caf\xe9!\nAI: OK")
    assert loaded.chats[0].messages[0].content == "привет"
    assert last_question(loaded) == "caf\ufffd!"
    assert "cannot be read" in loaded.notices[0]


def test_a_picture_is_refused_with_no_talk_of_encodings():
    with pytest.raises(MemsimError, match=r"a binary file, not JSON, CSV, text or a zip\.$"):
        read(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))


@pytest.mark.parametrize("form", ["User: café\n\x1b[1mAI:\x1b[0m oui", "User: café\nAI: oui\0\0\0"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_colour_codes_and_padding_do_not_hide_the_encoding(form, encoding):
    assert last_question(read(form.encode(encoding))) == "café"
