"""False facts and lost ones that the extractor must avoid, on model-written sentences."""

import pytest
from test_account import say, texts
from test_extractor import stored

from memsim import Account

# Each case is "message / message => fact; fact".
CASES = """
I have a dog called Rex and a cat called Tom. => Has a dog called Rex; Has a cat called Tom
I have a son named Al and a baby girl named Bo => Has a son called Al; Has a baby girl called Bo
I have a wife called Jo and two kids. => Has a wife called Jo; Has two kids
I have two cats called Pip and Milo. => Has a cat called Pip; Has a cat called Milo
I don't have a dog or a cat. => Does not have a dog; Does not have a cat
Remember that I'd like short answers => Would like short answers
Remember that I'm vegan and I'd like short answers => Is vegan; Would like short answers
Remember that I bought a house => I bought a house
Remember that I should rest => Should rest
Remember that I did not vote => Did not vote
Remember that if I ask for code, use Python => If I ask for code, use Python
I live in Graz. / We moved to Postgres last month. => Lives in Graz; Moved to Postgres
I live in Graz. / I moved to marketing. => Lives in Graz; Moved to marketing
I live in Graz. / I moved to decaf. => Lives in Graz; Moved to decaf
I live in Graz. / We moved to Lisbon last month. => Lives in Lisbon
My name is Riya. / I'm Tamil. => Name is Riya; Is Tamil
My name is Riya. / I'm Quechua. => Name is Riya
My name is Riya. / Sorry, I'm Priya. => Name is Priya
My name is Riya. / Call me Ri. => Name is Ri
My name is Riya. / Call me old-fashioned but I like letters. => Name is Riya; Likes letters
My name is Riya. / Call me paranoid. => Name is Riya
I'm a nurse. / I work in a hospital. => Works as a nurse; Works in a hospital
I'm a nurse. / I teach my son maths. => Works as a nurse; Teaches my son maths
I live in New York. / I don't live in York. => Lives in New York
I live in New York. / I don't live in New York. => Does not live in New York
I live in Graz. / I don't live in Paris. => Lives in Graz
I'm a French teacher. / I'm not a teacher. => Does not work as a teacher
I'm allergic to nuts, not to eggs. => Allergic to nuts; Not allergic to eggs
I like tomatoes. / I don't like tomato. => Dislikes tomato
I like cherries. / I hate cherry. => Hates cherry
I don't speak German, only English. => Does not speak German; Speaks English
I'm studying French and German. => Is studying French and German
My sister has a boyfriend. He is a pilot. => Sister has a boyfriend
My wife met a man. He lives in Rome. =>
My brother met a man. He lives in Rome. =>
My brother lives in Bern. Tom came by. He is a pilot. => Brother lives in Bern
My brother lives in Bern. He is a pilot. => Brother lives in Bern; Brother works as a pilot
I have a brother. He is a pilot. => Has a brother; Brother works as a pilot
I have a son and a brother. He is a pilot. => Has a son; Has a brother
I love cheese, the older and smellier the better. => Loves cheese
I hate to be a pain, but try again. =>
I like tea, but try coffee. => Likes tea
My twins are six. => Twins are six years old
I love Rome, great food and wine. => Loves Rome
I'm planning a trip to Oslo, three days. => Is planning a trip to Oslo
I like tea, dark chocolate and jazz. => Likes tea; Likes dark chocolate; Likes jazz
"""
ANNA = "Has a sister called Anna"
ACROSS_KEYS = f"""
My sister Anna lives in Bern. / My sister lives in Graz now. => {ANNA}; Sister lives in Graz
My sister lives in Bern. / My sister Anna lives in Graz now. => {ANNA}; Sister Anna lives in Graz
My sister Anna is 9. / My sister isn't 12. => {ANNA}; Sister Anna is 9 years old; Sister is not 12 years old
My older son is 9. / My younger son is 4. => Older son is 9 years old; Younger son is 4 years old
My son is 9. / My son Al is 10. / My son Bo is 4. => Has a son called Al; Son Al is 10 years old; Has a son called Bo; Son Bo is 4 years old
I have a dog called Max. / I don't have a dog any more. => No longer has a dog
I don't have a dog. / I have a dog called Max. => Has a dog called Max
"""  # noqa: E501


def cases(table):
    return [pytest.param(*line.split(" =>"), id=line[:60]) for line in table.strip().splitlines()]


def listed(facts):
    return sorted(filter(None, facts.strip().split("; ")))


@pytest.mark.parametrize(("said", "left"), cases(CASES) + cases(ACROSS_KEYS))
def test_the_simulated_store(said, left):
    assert sorted(stored(*said.split(" / ")).values()) == listed(left)


@pytest.mark.parametrize(("said", "left"), cases(CASES) + cases(ACROSS_KEYS))
def test_the_store_of_an_account(said, left):
    account = Account()
    account.use_embedding_model("keywords")
    say(account, *said.split(" / "))
    assert sorted(texts(account)) == [fact for fact in listed(left) if "trip" not in fact]


def test_an_ended_memory_can_be_brought_back():
    account = Account()
    [step] = say(account, "I have a dog called Max.", "I don't have a dog any more.").steps
    account.undo(step)
    assert texts(account) == ["Has a dog called Max"]
