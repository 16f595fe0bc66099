"""False facts and lost ones that the extractor must avoid, on model-written sentences."""

import pytest
from test_account import say, texts
from test_extractor import stored

import memsim
from memsim import Account

# Each case is "message / message => fact; fact".
CASES = """
I moved to London for uni but I'm back in Cardiff now => I moved to London for uni; I'm back in Cardiff now
I moved to London. I'm back in Cardiff now. => I moved to London; I'm back in Cardiff now
I used to live in Rome but now I live in Milan. => I used to live in Rome; Lives in Milan
I live in Leeds and restore classic cars => I live in Leeds and restore classic cars
I live in Portland, Oregon => Lives in Portland, Oregon
My partner, Chris, works as a nurse. => Has a partner called Chris; Partner Chris works as a nurse
I have a dog. His name is Max. => Has a dog; Has a dog called Max
I like tea, cake and jazz. => I like tea, cake and jazz
I'm vegan and allergic to eggs => I'm vegan and allergic to eggs
I'm allergic to eggs, tree nuts and soy => I'm allergic to eggs, tree nuts and soy
I have a dog called Rex and a cat called Tom. => I have a dog called Rex and a cat called Tom
I have a wife called Jo and two kids. => I have a wife called Jo and two kids
I have two cats called Pip and Milo. => I have two cats called Pip and Milo
I don't have a dog or a cat. => I don't have a dog or a cat
Remember that I'd like short answers => Would like short answers
Remember that I'm vegan and I'd like short answers => Is vegan; Would like short answers
Remember that I bought a house => I bought a house
Remember that I should rest => Should rest
Remember that I did not vote => Did not vote
Remember that if I ask for code, use Python => If I ask for code, use Python
I live in Graz. / I moved to marketing. => Lives in Graz; I moved to marketing
I live in Graz. / I moved to decaf. => Lives in Graz; I moved to decaf
I live in Graz. / We moved to Lisbon last month. => Lives in Graz; We moved to Lisbon last month
My name is Riya. / I'm Tamil. => Name is Riya; I'm Tamil
My name is Riya. / Sorry, I'm Priya. => Name is Riya; I'm Priya
My name is Riya. / Call me Ri. => Name is Riya; Call me Ri
My name is Riya. / Call me old-fashioned but I like letters. => Name is Riya; Likes letters
My name is Riya. / Call me paranoid. => Name is Riya
I'm a nurse. / I work in a hospital. => Works as a nurse; I work in a hospital
I'm a nurse. / I teach my son maths. => Works as a nurse; I teach my son maths
I live in New York. / I don't live in York. => Lives in New York
I live in New York. / I don't live in New York. => Does not live in New York
I live in Graz. / I don't live in Paris. => Lives in Graz
I'm a maths teacher. / I'm not a teacher. => Does not work as a teacher
I'm allergic to nuts, not to eggs. => I'm allergic to nuts, not to eggs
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
I have a son and a brother. He is a pilot. => I have a son and a brother
I love cheese, the older and smellier the better. => I love cheese, the older and smellier the better
I hate to be a pain, but try again. =>
I like tea, but try coffee. => I like tea, but try coffee
My twins are six. => My twins are six
I love Rome, great food and wine. => I love Rome, great food and wine
I'm planning a trip to Oslo, three days. => I'm planning a trip to Oslo, three days
"""  # noqa: E501
CASES += """My favourite food is fish and chips. => Favourite food is fish and chips
I'm severely allergic to nuts. => Severely allergic to nuts
I have diabetes. / I don't have diabetes. => I don't have diabetes
I have type 2 diabetes. / I don't have diabetes. => I don't have diabetes
I don't smoke. / I smoke. => I smoke
I can swim. / I can't swim. => I can't swim
I wear glasses. / I no longer wear glasses. => I no longer wear glasses
I have asthma. / I have eczema, not asthma. => I have eczema, not asthma
My manager is Dan. / My manager is Priya. => Manager is Priya
My manager's name is Dan. / My manager is Priya. => Manager is Priya
My manager is Dan. / My manager isn't Dan. => Manager is not Dan
My wife is called Jo. / My wife is Joanna. => Wife is Joanna
My cat is called Milo. / Sorry, my cat is called Miso, not Milo. => Has a cat called Miso
My sister is called Ann. / Actually my sister is called Anna. => Has a sister called Anna
I live in Leeds. / We moved to York in June. => Lives in Leeds; We moved to York in June
I live in Leeds. / I don't live in Leeds, but in York. => I don't live in Leeds, but in York
I live in Leeds, near the river. / I live in York. => Lives in York
I live in Leeds and have a dog. / I have moved to York. => Has a dog; Lives in York
I'm 34. / I'm 35 and tired of it. => Is 34 years old; I'm 35 and tired of it
I work in finance. / I work in education now. => I work in education now
I have asthma and diabetes. / I don't have diabetes. => I have asthma and diabetes; I don't have diabetes
I like salt. / I don't like salt and vinegar crisps. => Likes salt; I don't like salt and vinegar crisps
My manager is Dan. / My manager is French. => Manager is Dan; My manager is French
My car is a Fiat. / My car is blue. => Car is a Fiat; Car is blue
My friend is Dan. / My friend is Priya. => My friend is Dan; My friend is Priya
My colleague is Maria. / My colleague is Ben. => My colleague is Maria; My colleague is Ben
I work for Deloitte. / I left Deloitte and now work for KPMG. => Works for KPMG
I'm vegan, except at Christmas. / I'm not vegan any more. => Is no longer vegan
I'm allergic to soy. / It turns out I'm not allergic to soy after all. => Not allergic to soy
I drink coffee. / I don't drink. => Drinks coffee; I don't drink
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
LEEDS = "Lives in Leeds"
IN_DOUBT = f"""
I live in Leeds. / I moved to Vodafone last month. => {LEEDS}; I moved to Vodafone last month
I live in Leeds. / I moved to York today. => {LEEDS}; I moved to York today
I live in Leeds. / I have moved to Spotify. How do I import playlists? => {LEEDS}; I have moved to Spotify
I live in Leeds. / We've moved to Jira. => {LEEDS}; We've moved to Jira
I live in Leeds. / I moved from Leeds to York but came back. => {LEEDS}; I moved from Leeds to York but came back
I live in Leeds. / Hypothetically, I live in Oslo. What tax would I pay? => {LEEDS}
I live in Leeds. / Ideally, I live in Oslo now. => {LEEDS}; Ideally, I live in Oslo now
I live in Leeds. / I live in Oslo, hypothetically. => {LEEDS}; I live in Oslo, hypothetically
Hypothetically, I have diabetes. => Hypothetically, I have diabetes
I live in Leeds. / Write a bio for my character. I live in Tortuga. => {LEEDS}
I live in Leeds. / I'm writing a novel. I live in Tortuga. => {LEEDS}; I live in Tortuga
My name is Dana. / My parcel is still missing. Call me ASAP. => Name is Dana; Call me ASAP
My name is Dana. / I go by Uber. => Name is Dana; I go by Uber
My birthday is 4 May. / My birthday is tomorrow. Any cake ideas? => Birthday is 4 May
My birthday is 4 May. / My birthday is in 2 weeks. => Birthday is 4 May; My birthday is in 2 weeks
My class is at 5 pm. / My class is on Monday. => Class is at 5 pm; Class is on Monday
I work at Tesco. / I also work at Oxfam. / I work at Tesco. => Works at Tesco; I also work at Oxfam
I work at Tesco. I also work at Oxfam. => Works at Tesco; I also work at Oxfam
I work at Tesco. / Plus I work at Oxfam. => Works at Tesco; Plus I work at Oxfam
I have three sisters. / I have a little sister. => Has three sisters; Has a little sister
I have three sisters. / I have a sister. => Has three sisters
I have a wife called Jo. / I have a wife. => Has a wife called Jo
My little sister is 9. / My big sister is 20. => Little sister is 9 years old; Big sister is 20 years old
My friend lives in Bern. / My friend lives in Graz. => Friend lives in Bern; Friend lives in Graz
My car is electric. / Actually my car is old. => My car is electric; My car is old
I have been to Paris. / Actually, I have been to Rome. => I have been to Paris; I have been to Rome
I live in a small flat in Leeds. / I live in Leeds. => I live in a small flat in Leeds; {LEEDS}
I live in Leeds. / How far is Leeds? / Sorry, I meant York, not Leeds. => {LEEDS}; I meant York, not Leeds
I live in Leeds. / Sorry, I meant line 4, not line 3. => {LEEDS}
I live in Leeds. / Sorry, I meant somewhere else, not Leeds. => {LEEDS}
"""  # noqa: E501
CORRECTIONS = """
I live in Manchester. / Sorry, I meant Liverpool, not Manchester. => Lives in Liverpool
I like olives. / I meant capers, not olives. / I don't like capers. => Dislikes capers
I live in Leeds. / Sorry, I meant I live in York. => Lives in York
I was born in 1990. / I was born in Leeds. / Sorry, I was born in 1991. => I was born in Leeds; I was born in 1991
I was born in Leeds. / I was born in 1990. / Sorry, I was born in York. => I was born in 1990; I was born in York
I live in a small flat in Leeds. / I live in York now. => Lives in York
I live in Leeds. / I live in a big house in York now. => I live in a big house in York now
I live in a flat. / I live in a house now. => I live in a house now
I live in Leeds. / I moved from Leeds to York last week. => I moved from Leeds to York last week
I live in Leeds. / Good news, I live in York now. => Lives in York
I live in Leeds. / Can you find a vet? I live in Ely. / I have moved to Rome. => Lives in Rome
I live in Leeds. / I'm writing a novel. I live in Tortuga. / I live in Leeds. => Lives in Leeds
Hypothetically, I live in Oslo. / I live in Leeds. => Lives in Leeds
I work at Tesco. / I also work at Oxfam. / I no longer work at Oxfam. => Works at Tesco; No longer works at Oxfam
My birthday is 4 May. / My birthday is June 3rd. => Birthday is June 3rd
I don't have a dog. / I have a dog. => Has a dog
I have three sisters. / I have four sisters. => Has four sisters
"""  # noqa: E501
ALL = CASES.strip() + ACROSS_KEYS + IN_DOUBT.strip() + CORRECTIONS


def cases(table):
    return [pytest.param(*line.split(" =>"), id=line[:60]) for line in table.strip().splitlines()]


def listed(facts):
    return sorted(filter(None, facts.strip().split("; ")))


@pytest.mark.parametrize(("said", "left"), cases(ALL))
def test_the_simulated_store(said, left):
    assert sorted(stored(*said.split(" / ")).values()) == listed(left)


@pytest.mark.parametrize(("said", "left"), cases(ALL))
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


@pytest.mark.parametrize(
    ("key", "old", "correction"),
    [
        ("note:does not have diabetes", "I don't have diabetes", "I have diabetes."),
        ("condition:diabetes", "Has diabetes", "I don't have diabetes."),
        ("note:manager is dan", "My manager is Dan", "My manager is Priya."),
        ("my:manager", "Manager is Dan", "My manager is Priya."),
        ("my:class", "Class is on Monday", "My class is on Tuesday."),
        ("home", "Lives in a flat", "I live in Hull."),
    ],
)
def test_what_an_earlier_release_stored_can_be_corrected(key, old, correction):
    account = Account()
    account.use_embedding_model("keywords")
    account.add_memory(old)
    account.store.run("UPDATE memories SET key = ?", key)
    account.store.change_setting("keys", 2)
    say(account, correction)
    assert texts(account) == list(stored(correction).values())


def test_undo_brings_back_the_key_too(tmp_path):
    with Account(tmp_path / "a.db") as account:
        account.use_embedding_model("keywords")
        say(account, "My sister lives in Leeds")
        chat = account.new_chat()
        for step in chat.send("My sister Zanzibar lives in York").steps:
            account.undo(step)
        account.delete_chat(chat)
        assert b"zanzibar" not in (tmp_path / "a.db").read_bytes().lower()
        say(account, "My sister lives in Hull")
        assert texts(account) == ["Sister lives in Hull"]


def test_two_sisters_that_an_earlier_release_could_not_tell_apart_get_their_own_keys():
    account = Account()
    account.use_embedding_model("keywords")
    account.add_memory("Little sister lives in Bern")
    account.store.run("UPDATE memories SET key = 'sister:home'")
    account.store.change_setting("keys", 2)
    say(account, "My big sister lives in Graz.", "My little sister lives in Chur now.")
    assert texts(account) == ["Little sister lives in Chur", "Big sister lives in Graz"]


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        ("I have 2 kids. Book a table for 2.", "Sorry, I meant 4, not 2.", "Has 2 kids"),
        ("I live in Leeds. Is Leeds Castle far?", "I meant Dover, not Leeds.", "Lives in Leeds"),
        ("I live in a small flat in Leeds.", "I live in England.", "in a small flat in Leeds"),
    ],
)
def test_a_fact_stays_when_the_later_message_may_be_about_something_else(first, second, kept):
    chat = memsim.Conversation([memsim.Message("user", text) for text in (first, second)])
    assert kept in str(memsim.simulate(chat, "facts").ask("?"))
    account = memsim.Account()
    talk = account.new_chat()
    talk.send(first), talk.send(second)
    assert any(kept in memory.text for memory in account.memories)
