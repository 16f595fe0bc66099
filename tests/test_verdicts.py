"""Whether a text says an answer, and which messages are taken for its evidence."""

import pytest

import memsim
from memsim import Conversation, Facts, Message, Probe
from memsim.chat.evidence import evidence_note, with_evidence
from memsim.text.answers import says
from memsim.text.words import sentences


def chat_of(*texts):
    return Conversation([Message(("user", "assistant")[n % 2], t) for n, t in enumerate(texts)])


def evidence(question, answer, *texts):
    return list(with_evidence(Probe(question, answer), chat_of(*texts)).evidence)


def note(question, answer, *texts):
    return evidence_note(Probe(question, answer), chat_of(*texts), len(texts))


@pytest.mark.parametrize(
    ("answer", "text", "said"),
    [
        ("2", "I have 2 children", True),
        ("2", "How many? I have 2. Both are girls.", True),
        ("2", "2.", True),
        ("2", "a 2-year-old", True),
        ("34", "34. Why do you ask?", True),
        ("2", "1. Pack\n2. Leave", False),
        ("2", "2) Leave early", False),
        ("2", "**1.** Pack\n**2.** Leave", False),
        ("2", "### 2. Leave", False),
        ("2", "Step 2: leave", False),
        ("2", "Try this: 1. Pack. 2. Leave.", False),
        ("2", "Either (1) pack or (2) leave", False),
        ("2", "As was shown [2].", False),
        ("2", "1、打包\n2、出发", False),
        ("2", "2.5 or 12 or 2,000 or 2:30 or 1/2 or 2024-03-2 or 2,5", False),
        ("2 children", "1. Pack\n2. Children need snacks", False),
        ("14. März", "14. März passt", True),
        ("38000", "38,000 rupees", True),
        ("100000", "1,00,000 rupees", True),
        ("2", "我有2个孩子", True),
        ("2", "我跑了2.5公里", False),
        ("2个", "我有12个", False),
        ("北京", "我住在北京市", True),
        ("北京", "我从东北去南京", False),
        ("コーヒー", "毎朝コーヒーを飲む", True),
        ("ガス", "カスタム", False),
        ("แมว", "ฉันมีแมวสองตัว", True),
        ("แมว", "แวม", False),
        ("서울", "저는 서울에 살아요", True),
        ("Python", "我用Python写", True),
        ("Gdansk", "I live in Gdańsk", True),
        ("Gdańsk", "I live in gdansk", True),
        ("Lodz", "I live in Łódź", True),
        ("Zoë", "I am Zoe\u0308", True),
        ("कम", "काम", False),
    ],
)
def test_a_message_and_a_derived_text_are_matched_alike(answer, text, said):
    assert says(text, [answer]) == said
    try:
        assert evidence("Which?", answer, text) == [0] * said
    except memsim.MemsimError as error:  # it was found, and its subject is not the question's
        assert said and "The chat has" in str(error)


def test_a_list_number_does_not_stand_for_an_evicted_answer():
    chat = chat_of("I have 2 children", "Lovely.", *["Any tips?", "1. Pack\n2. Leave"] * 9)
    run = memsim.simulate(chat, "window", 30, tokenizer="words")
    assert run.explain("How many children do I have?", "2").verdict == "missing"


def test_the_users_words_come_first():
    said = ["My sister is Anna", "Hello to Anna", "A book?", "Anna Karenina", "A gift?"]
    said += ["Your sister Anna may like tea"]
    assert evidence("Who is my sister?", "Anna", *said) == [0, 1, 5]
    assert '"My sister is Anna"\nTurn 2 has' in note("Who is my sister?", "Anna", *said[:4])
    assert evidence("How many children?", "2", "I have 2 children", "Wait 2 days", "2 eggs") == [0]


def test_an_answer_counts_from_when_anyone_first_gave_it():
    assert evidence("Which beach?", "Agonda", "Where?", "Try Agonda", "Agonda it is") == [1, 2]
    assert "words of the assistant" in note("Which beach?", "Agonda", "Where?", "Try Agonda")


@pytest.mark.parametrize("answers", [["German", "French"], ["German and French"], ["German"]])
def test_each_message_counts_for_its_own_part_of_an_answer(answers):
    chat = chat_of("I speak German.", "Good.", "French, too.", "Good.")
    probe = Probe("Which languages do I speak?", answers, [0, 2], needs_all=True)

    def recall(extractor):
        return memsim.simulate(chat, Facts(extractor), tokenizer="words").explain(probe).recall

    assert recall(lambda said: [said] if "German" in said else []) == 0.5
    assert recall(lambda said: [said]) == 1
    assert recall(lambda said: ["Speaks German and French"] if "French" in said else []) == 1


def test_sentences_end_at_stops_and_lines_but_not_at_titles():
    text = "Dr. J. Rao uses 3.12. So do I. Why?\n\n2. No stop\n你好。再见。"
    expected = ["Dr. J. Rao uses 3.12.", "So do I.", "Why?", "2. No stop", "你好。", "再见。"]
    assert sentences(text) == expected


@pytest.mark.parametrize(("line", "recall"), [("Has 2 children", 1), ("Boil for 2 minutes", 0)])
def test_a_small_number_in_a_derived_text_needs_its_subject(line, recall):
    run = memsim.simulate(chat_of("I have 2 children"), Facts(lambda _: [line]), tokenizer="words")
    assert run.explain("How many do I have?", "2").recall == recall


@pytest.mark.parametrize(
    ("question", "answer", "texts"),
    [
        ("Can I eat peanuts?", "no", ["I had no influence on this."]),
        ("Is my dog old?", "No.", ["My dog has no collar."]),
        ("Do I have a dog?", "yes, I do", ["Yes, I do like tea."]),
        ("Do I drive?", "I don't", ["I don't mind."]),
        ("How many children?", "2", ["Add 2 eggs."]),
        ("How many children?", "two", ["Cake?", "How many eggs have you?", "Two."]),
        ("What is the fee?", "£45", ["Boil it for 45 minutes."]),
        ("How far is it?", "140", ["The bus costs 140 rupees.", "Oh.", "Page 140."]),
        ("When is my trip?", "Friday", ["We fly on Friday.", "Oh.", "Bins go out on Friday."]),
        ("Which vitamin do I take?", "D", ["Plan D is cheaper."]),
        ("What colour is my car?", "red", ["I cooked red lentils."]),
        ("What colour is my car?", "red", ["Which wine?", "Try the red."]),
        ("Where do I live?", "Gdansk", ["I don't live in Gdansk."]),
        ("What am I allergic to?", "eggs", ["I am not allergic to eggs."]),
    ],
)
def test_a_match_that_is_off_the_subject_is_refused(question, answer, texts):
    run = memsim.simulate(chat_of(*texts), tokenizer="words")
    with pytest.raises(memsim.MemsimError, match="Give a few words from the chat"):
        run.explain(question, answer)


@pytest.mark.parametrize(
    ("question", "answer", "texts", "places"),
    [
        ("How old am I?", "34", ["Take bus 34.", "Yes.", "I'm 34."], [2]),
        ("How many children?", "2", ["Hi", "How many children have you?", "2"], [2]),
        ("What is my job?", "nurse", ["I am a nurse.", "Oh.", "I saw the nurse."], [0]),
        ("Where am I staying?", "412", ["I'm in room 412."], [0]),
        ("When is my trip?", "Friday", ["We fly on Friday."], [0]),
        ("Which city is home?", "Bath", ["I live in Bath.", "Oh.", "I need a bath."], [0]),
        ("Which pet?", "beagle", ["I have a beagle called Max."], [0]),
        ("What can't I eat?", "peanuts", ["I can't eat peanuts."], [0]),
        ("What am I allergic to?", "peanuts", ["I never eat peanuts."], [0]),
        ("What colour is my car?", "red", ["My car is red.", "Nice.", "I drank a red."], [0]),
        ("What do I drive?", "red car", ["My car is red."], [0]),
        ("What do I drive?", "red car", ["The car passed a red light."], []),
        ("Can I eat peanuts?", ["no", "allergic"], ["No idea.", "Oh.", "I am allergic."], [2]),
    ],
)
def test_a_match_that_is_on_the_subject_is_evidence(question, answer, texts, places):
    assert evidence(question, answer, *texts) == places


def test_a_no_in_a_summary_is_not_the_answer_either():
    chat = chat_of("I am allergic to peanuts.")
    run = memsim.simulate(chat, Facts(lambda _: ["Has no car"]), tokenizer="words")
    assert run.explain(Probe("Can I eat peanuts?", "no", [0])).verdict == "missing"


def test_a_probe_whose_answer_is_never_said_is_refused_by_name():
    probes = [Probe("Where do I live?", "Leeds"), Probe("How many cats?", "a pair")]
    chat = Conversation(chat_of("I live in Leeds with two cats.").messages, "Mine", probes)
    with pytest.raises(memsim.MemsimError, match="'Mine' gives the answer to 'How many cats"):
        memsim.compare(chat, "window", 100)
    run = memsim.simulate(chat)
    with pytest.raises(memsim.MemsimError, match="How many cats"):
        run.scores()
    assert run.explain(probes[1]).verdict == "not said yet"
