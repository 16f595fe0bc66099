"""The rule-based fact extractor, on model-written sentences."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import memsim
from memsim.text.extractors import extract_facts, read_message

STATED = {
    "My name is Riya.": {"name": "Name is Riya"},
    "My name is Dr. Zoë Müller": {"name": "Name is Dr. Zoë Müller"},
    "I just turned 40!": {"age": "Is 40 years old"},
    "I have moved to York": {"home": "Lives in York"},
    "I've just relocated to St. Louis.": {"home": "Lives in St. Louis"},
    "Actually, I live in São Paulo these days.": {"home": "Lives in São Paulo"},
    "I'm from Lagos but I live in Berlin": {"origin": "Is from Lagos", "home": "Lives in Berlin"},
    "I work as a maths teacher.": {"job": "Works as a maths teacher"},
    "I've been a paramedic for twelve years.": {"job": "Works as a paramedic"},
    "I work at Brandt as a welder": {
        "job": "Works as a welder",
        "employer": "Works at Brandt",
    },
    "I'm 34, and I'm vegan": {"age": "Is 34 years old", "diet": "Is vegan"},
    "My sister is called Anna": {"sister:anna": "Has a sister called Anna"},
    "My mum lives in Cork.": {"mother:home": "Mum lives in Cork"},
    "I have two kids.": {"child": "Has two kids"},
    "I have a dog called Bruno.": {"pet:dog:bruno": "Has a dog called Bruno"},
    "I'm vegetarian, what should I cook?": {"diet": "Is vegetarian"},
    "I'm vegan, not vegetarian": {"diet": "Is vegan"},
    "My favorite color is green.": {"favourite:colour": "Favorite color is green"},
    "My birthday is on 4 May.": {"birthday": "Birthday is on 4 May"},
    "I speak Tamil.": {"speaks:tamil": "Speaks Tamil"},
    "I use Python 3.12.": {"uses:python 3 12": "Uses Python 3.12"},
    "My bike lock is number 17.": {"my:bike lock": "Bike lock is number 17"},
    "Remember that I am a vegan.": {"diet": "Is vegan"},
    "Can you remember that I'm vegan?": {"diet": "Is vegan"},
    "Don't forget that I need large print.": {"note:needs large print": "Needs large print"},
    "Remember that I don't live in Paris": {"home": "Does not live in Paris"},
    "Note that bins go out on Friday": {"note:bins go out on friday": "Bins go out on Friday"},
}

NOT_STATED = [
    "",
    "Do you remember that I am a vegan?",
    "I live in Paris?",
    "where do i live",
    "If I move, I live in a tent.",
    "Suppose I am a doctor and I live in Rome.",
    "Pretend you're a pirate. I'm a captain and I live in Nassau.",
    "I wish I had a dog.",
    "I might move to Spain.",
    'The form has "My name is Bond. I live in Paris." on it.',
    "Translate 'I live in Berlin' into German.",
    "He said, I'm a doctor and I live in Rome.",
    "```\nmy name is foo\n```",
    "> I live in Rome",
    "I'm tired.",
    "I'm a bit lost.",
    "Hi, I'm back!",
    "I'm 5 minutes late.",
    "I love it!",
    "I like that idea.",
    "I get an error on line 4",
    "I like the second version",
    "My head is killing me.",
    "My question is about tax.",
    "My mum rang yesterday.",
    "Call me crazy, but that looks wrong.",
    "Anna rang, you know how sisters are.",
    "Remember when we talked about Goa?",
]


def stored(*messages):
    chat = memsim.Conversation([memsim.Message("user", message) for message in messages])
    facts = memsim.simulate(chat, "facts", tokenizer="words").state("facts")
    return {key: passage.text for key, passage in facts.stored.items()}


@pytest.mark.parametrize("message", STATED)
def test_a_plain_statement_is_found(message):
    assert stored(message) == STATED[message]


@pytest.mark.parametrize("message", STATED)
@pytest.mark.parametrize(
    "retype",
    [str.lower, str.upper, lambda s: s.replace("'", "’"), lambda s: s.replace("'", "")],
    ids=["lower", "upper", "curly", "no apostrophe"],
)
def test_typing_style_changes_neither_key_nor_words(message, retype):
    found = {key: text.casefold() for key, text in stored(retype(message)).items()}
    assert found == {key: text.casefold() for key, text in STATED[message].items()}


PROFILE = "My name is Ada. I live in Leeds. I work as a nurse at Elmfield."


@pytest.mark.parametrize(
    "message",
    """I work in IT|I restore classic cars|I don't drink|I'm South African|I'm Omar
    I'm a rubbish cook|I'm a terrible teacher|I'm a doctor's daughter|I work at the weekend
    I work at Christmas|I work for myself|I have terrible allergies|My dog Max died last year
    I moved to London in 2010|I used to live in Rome|In summer, I live in Nice|I live in jeans
    We moved to Postgres last month|My name is misspelled|Anna is my sister""".replace(
        "\n    ", "|"
    ).split("|"),
)
def test_any_other_statement_is_kept_in_its_own_words_and_replaces_nothing(message):
    assert list(stored(PROFILE, message).values()) == [*stored(PROFILE).values(), message]


WHOLE = """My kids are 5 and 8|I'm allergic to cats, sadly|I don't like salt and vinegar crisps
I don't drink alcohol or smoke|I don't live in Leeds, but in York|I love rock and roll
I have a cat and a dog|I'm allergic to eggs, tree nuts and soy|I like tea but not coffee
I eat meat, but only if it's local|I like books and live music|I'm not just a teacher
I used to live in Rome and work as a chef|I live with my wife and our two kids|I've been married
I'm not severely allergic to nuts|I'm not a nurse at Elmfield|I'm a doctor, or I was
I have asthma, but it only flares up in winter|I love dogs but I'm allergic to them
My son is allergic to eggs, and my daughter isn't
I'm living in Berlin for three months|My sister and my brother live in York"""


@pytest.mark.parametrize("message", WHOLE.replace("\n", "|").split("|"))
def test_a_statement_that_is_not_one_simple_claim_is_kept_whole(message):
    assert list(stored(f"{message}.").values()) == [message]


@pytest.mark.parametrize(
    "message",
    [
        "Fix the grammar in this letter from my tenant:\n\nDear Madam,\n{}",
        "Dear Madam,\n{}",
        "Can you proofread this?\n\n{}",
        "{}\n\nTranslate this into French.",
        "Here is what my tenant sent: {}",
        "This came by post.\n\nHello Ada,\n{}",
    ],
)
def test_pasted_text_is_not_taken_for_the_users(message):
    message = message.format("My name is Bruno. I live in Lyon.")
    assert stored(PROFILE, message) == stored(PROFILE)
    assert any("pasted" in one.reason for one in read_message(message))


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("Where do I live?", "a question"),
        ("I get an error on line 4.", "found no lasting fact"),
        ("I need glasses.", "found no lasting fact"),
        ("The bus was red.", "found no lasting fact"),
        ("Ich wohne in Berlin.", "English"),
        ("Je m'appelle Marie.", "English"),
        ("我住在北京。", "English"),
    ],
)
def test_a_sentence_that_is_not_stored_has_a_reason(sentence, reason):
    (reading,) = read_message(sentence)
    assert not reading.facts and reason in reading.reason


def test_each_sentence_of_a_message_is_accounted_for():
    home, question = read_message("I live in São Paulo. Is it far?")
    assert (home.sentence, home.facts[0].key, home.reason) == ("I live in São Paulo.", "home", "")
    assert question == ("Is it far?", [], "it is a question", "")
    assert read_message("") == []


@pytest.mark.parametrize("message", NOT_STATED)
@pytest.mark.parametrize("retype", [str, str.lower, str.upper])
def test_what_is_not_asserted_is_left_alone(message, retype):
    assert extract_facts(retype(message)) == []


@pytest.mark.parametrize(
    ("messages", "left"),
    [
        (
            ["I live in Turin.", "My brother lives in Ghent.", "I live in Malmö now."],
            ["Brother lives in Ghent", "Lives in Malmö"],
        ),
        (["I like capers.", "I don't like capers."], ["Dislikes capers"]),
        (["I'm vegan", "I'm not vegan any more"], ["Is no longer vegan"]),
        (
            ["I have an egg allergy", "I'm no longer allergic to eggs"],
            ["No longer allergic to eggs"],
        ),
        (["I live in Turin", "I don't live in Turin anymore"], ["No longer lives in Turin"]),
        (["I moved to Malmö, so I live in Malmö now"], ["Lives in Malmö"]),
        (["I live in Turin", "I don't live in Paris"], ["Lives in Turin"]),
        (["I live in Turin", "I don't live in Paris any more"], ["Lives in Turin"]),
        (["I live in Turin", "I don't live in Turin"], ["Does not live in Turin"]),
        (["I'm vegan", "I'm not vegetarian"], ["Is not vegetarian"]),
        (["I live in Turin", "I live in a flat"], ["Lives in Turin", "I live in a flat"]),
        (["I'm vegetarian", "I'm not vegan"], ["Is vegetarian"]),
        (["I'm vegetarian", "I'm gluten-free"], ["Is vegetarian", "I'm gluten-free"]),
        (["I'm a vet", "I'm a keen cyclist"], ["Works as a vet", "I'm a keen cyclist"]),
        (["My cat is called Fig.", "I have a cat named Fig"], ["Has a cat called Fig"]),
        (
            ["My cat is called Fig.", "My other cat is called Ash."],
            ["Has a cat called Fig", "Has a cat called Ash"],
        ),
    ],
)
def test_keys_replace_what_changed_and_nothing_else(messages, left):
    assert list(stored(*messages).values()) == left


@pytest.mark.parametrize(
    "unit", ["a", " ", ".", "'", '"', "“", "`", ",", "\n", "my ", "and ", "no, "]
)
def test_a_huge_message_is_read_to_its_end(unit):
    message = f"I like {unit * 6_000} it\n\nI live in Turin."
    assert stored(message)["home"] == "Lives in Turin"


WORDS = sorted({word for message in [*STATED, *NOT_STATED] for word in message.split()})


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.sampled_from(WORDS) | st.text("é北 .,?'\n1", max_size=3), max_size=12))
def test_any_text_gives_well_formed_facts(words):
    facts = extract_facts("I " + " ".join(words))
    assert len({fact.key for fact in facts}) == len(facts)
    for fact in facts:
        assert fact.key == fact.key.casefold()
        assert fact.text and fact.text == " ".join(fact.text.split())
