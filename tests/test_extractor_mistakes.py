"""False facts and lost ones that the extractor must avoid, on model-written sentences."""

import pytest
from test_account import say, texts
from test_extractor import stored

from memsim import Account

# Each case is "message / message => fact; fact".
CASES = """
I moved to London for uni but I'm back in Cardiff now => I moved to London for uni; I'm back in Cardiff now
I moved to London. I'm back in Cardiff now. => I moved to London; I'm back in Cardiff now
I used to live in Rome but now I live in Milan. => I used to live in Rome; Lives in Milan
I live in Leeds and restore classic cars => Lives in Leeds; Restore classic cars
I live in Portland, Oregon => Lives in Portland, Oregon
My partner, Chris, works as a nurse. => Has a partner called Chris; Partner Chris works as a nurse
I have a dog. His name is Max. => Has a dog; Has a dog called Max
I like tea, cake and jazz. => Likes tea; Likes cake; Likes jazz
I'm vegan and allergic to eggs => Is vegan; Allergic to eggs
I'm allergic to eggs, tree nuts and soy => Allergic to eggs; Allergic to tree nuts; Allergic to soy
I have a dog called Rex and a cat called Tom. => Has a dog called Rex; Has a cat called Tom
I have a wife called Jo and two kids. => Has a wife called Jo; Has two kids
I have two cats called Pip and Milo. => I have two cats called Pip and Milo
I don't have a dog or a cat. => Does not have a dog; Does not have a cat
Remember that I'd like short answers => Would like short answers
Remember that I'm vegan and I'd like short answers => Is vegan; Would like short answers
Remember that I bought a house => I bought a house
Remember that I should rest => Should rest
Remember that I did not vote => Did not vote
Remember that if I ask for code, use Python => If I ask for code, use Python
I live in Graz. / I moved to marketing. => Lives in Graz; I moved to marketing
I live in Graz. / I moved to decaf. => Lives in Graz; I moved to decaf
I live in Graz. / We moved to Lisbon last month. => Lives in Lisbon
My name is Riya. / I'm Tamil. => Name is Riya; I'm Tamil
My name is Riya. / Sorry, I'm Priya. => Name is Riya; I'm Priya
My name is Riya. / Call me Ri. => Name is Ri
My name is Riya. / Call me old-fashioned but I like letters. => Name is Riya; Likes letters
My name is Riya. / Call me paranoid. => Name is Riya
I'm a nurse. / I work in a hospital. => Works as a nurse; I work in a hospital
I'm a nurse. / I teach my son maths. => Works as a nurse; I teach my son maths
I live in New York. / I don't live in York. => Lives in New York
I live in New York. / I don't live in New York. => Does not live in New York
I live in Graz. / I don't live in Paris. => Lives in Graz
I'm a maths teacher. / I'm not a teacher. => Does not work as a teacher
I'm allergic to nuts, not to eggs. => Allergic to nuts; Not allergic to eggs
I like tomatoes. / I don't like tomato. => Dislikes tomato
I like cherries. / I hate cherry. => Hates cherry
I don't speak German, only English. => I don't speak German, only English
I'm studying French and German. => I'm studying French and German
My sister has a boyfriend. He is a pilot. => Sister has a boyfriend
My wife met a man. He lives in Rome. => My wife met a man
My brother met a man. He lives in Rome. => My brother met a man
My brother lives in Bern. Tom came by. He is a pilot. => Brother lives in Bern
My brother lives in Bern. He is a pilot. => Brother lives in Bern; Brother works as a pilot
I have a brother. He is a pilot. => Has a brother; Brother works as a pilot
I have a son and a brother. He is a pilot. => Has a son; Has a brother
I love cheese, the older and smellier the better. => I love cheese, the older and smellier the better
I hate to be a pain, but try again. =>
I like tea, but try coffee. => I like tea, but try coffee
My twins are six. => My twins are six
I love Rome, great food and wine. => I love Rome, great food and wine
I'm planning a trip to Oslo, three days. => I'm planning a trip to Oslo, three days
"""  # noqa: E501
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
