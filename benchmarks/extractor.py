"""What the rule-based extractor stores: python benchmarks/extractor.py [statements.txt] [--show]

The file has a plain statement about oneself on each line, such as those of Persona-Chat. The rules
were developed on its odd lines, and on the first batch of remarks.txt.

It also counts what replaces what, on model-written and model-labelled pairs of messages. The rules
were changed without a look at which of these pairs fail, though by the model that wrote them.
"""

import sys
from collections import Counter
from pathlib import Path

from memsim.text.extractors import extract_facts, read_message
from memsim.text.fact_store import FactStore

STILL_TRUE = """
I live in Bristol. | I switched and moved to Santander in May.
I live in Derby. | I've moved to Barclays.
I live in Cork. | We moved to Shopify last year.
I live in Lyon. | I moved from Spotify to Tidal.
I live in Perth. | I have moved to Accounts Payable.
I live in Ghent. | I just moved to Year 3.
I live in Leeds. | I moved to Obsidian recently.
I live in Dundee. | I live in Outlook these days.
My sister lives in Bern. | My sister moved to Nestle last month.
I live in Bath. | i moved to nights
I live in Leeds. | In theory, I live in Monaco.
I live in Leeds. | For the sake of argument, I live in Dubai.
I live in Leeds. | Say I live in Texas. What would I owe?
I live in Leeds. | Here's a scenario. I live in Zurich. I work at UBS.
I work at Asda. | What if I quit? I work at Google. I earn double.
I'm 41. | Thought experiment: I'm 70. Can I retire?
I live in Leeds. | On paper, I live in Jersey.
I'm single. | Best case, I'm married by June.
I live in Leeds. | Ten years from now, I live in Lisbon.
I'm a nurse. | In this scenario I'm a pilot.
My name is Omar. | Let's play a game. My name is Gandalf.
My name is Omar. | You are a detective. My name is Lady Ashcombe.
I live in Hull. | Write a poem in the voice of a fox. I live in Sherwood.
I'm 29. | My D&D character: I'm 87. I live in Waterdeep.
I'm a teacher. | Help me practise for an interview. I'm a surgeon.
I live in Hull. | In my novel, I live in Atlantis.
I live in Hull. | I live in Narnia, just kidding.
My name is Eve. | Continue the story. My name is Ishmael.
I live in Hull. | In Minecraft, I live in Stonehaven.
I work at Boots. | We're doing improv. I work at NASA.
My name is Dana. | Call me Monday.
My name is Dana. | Please call me Back.
My name is Dana. | You can call me Tuesday.
My name is Dana. | call me later
My name is Dana. | Call me NOW.
My name is Dana. | Call me Maybe.
My name is Dana. | My name is Mud at work.
My birthday is 4 May. | My birthday is next week.
My birthday is 4 May. | My birthday is on Friday.
My birthday is 4 May. | My birthday is in 3 days.
My birthday is 4 May. | My birthday is soon.
My anniversary is 9 June. | My anniversary is on Saturday.
My address is 4 Elm Road. | My address is hard to find.
My email is jo@example.com. | My email is down.
My phone number is 0113 496 0000. | My phone number is private.
I work at Tesco. | I work at Oxfam too.
I work at Tesco. | I work for Uber as well.
I'm a nurse. | I'm also a teacher.
I work as a chef. | Also, I work as a driver.
I drive a Fiat. | I also drive a Transit.
I live in Leeds. | I also live in Nice.
My email is jo@example.com. | My other email is jo@example.org.
I have a dog. | I have another dog.
I work at Tesco. | On Saturdays, I work at Oxfam.
I have three sisters. | I have an older sister.
I have two brothers. | I have a twin brother.
I have four kids. | I have a kid.
I have two cats. | I have a new cat.
I have three sons. | I have two older sons.
My sister lives in Bern. | My other sister lives in Graz.
"""
CORRECTED = """
I live in Bristol. | I live in Exeter now.
I live in Bristol. | I've moved to Glasgow.
I live in Nairobi. | We moved to Mombasa last month.
I live in Derby. | Actually, I live in Nottingham.
I live in Derby. | I moved from Derby to Stoke.
I live in Derby. | I relocated to Toronto.
I live in Derby. | I don't live in Derby any more.
I live in Derby. | I now live in Sheffield.
I live in Derby. | I live in Leicester.
I live in Derby. | Sorry, I meant Dudley.
I live in Derby. | No, Dudley, not Derby.
I live in Derby. | Oops, I meant Dudley, not Derby.
I live in a cottage in Devon. | I live in Cardiff now.
I live with my parents in Luton. | I live in Reading now.
I live in a shared house near Oxford. | I've moved to Swindon.
I live in Derby. | I live in a flat in Belfast now.
I live in Derby. | Big news! I have moved to Madrid.
I live in Derby. | I need a dentist. I live in Truro now.
i live in derby | i live in wigan now
My brother lives in Ghent. | My brother lives in Liege now.
My mum lives in Cork. | My mum moved to Galway.
I work at Tesco. | I work at Aldi now.
I work at Tesco. | I no longer work at Tesco.
I work at Tesco. | Correction: I work at Lidl.
I work at Tesco. | I meant Asda, not Tesco.
I work for Siemens. | I left Siemens and now work for Bosch.
I'm a nurse. | I'm a midwife now.
I work as a cleaner. | I work as a porter these days.
I'm a teacher. | I'm retired.
I work in retail. | I work in insurance now.
I was born in 1984. | Sorry, I was born in 1985.
I was born in Leeds. | Actually, I was born in Bradford.
I graduated in 2012. | Sorry, I graduated in 2013.
I studied physics. | Sorry, I meant chemistry, not physics.
I grew up in Wales. | Correction: I grew up in Scotland.
I support Arsenal. | Sorry, I meant Chelsea, not Arsenal.
I have been married for 8 years. | Sorry, I have been married for 9 years.
I'm 34. | I just turned 35.
I'm 34. | Sorry, I'm 43.
I'm 34. | Oops, I meant 43, not 34.
My name is Jon. | Sorry, my name is John.
My name is Katherine. | Actually, call me Kate.
My name is Sam. | My name is Samuel.
My birthday is 4 May. | My birthday is 5 May.
My birthday is 4 May. | Sorry, my birthday is on the 14th of May.
My email is jo@example.com. | My new email is jo@example.org.
My address is 4 Elm Road. | My address is 9 Oak Lane now.
My favourite colour is green. | My favourite colour is blue.
My manager is Dan. | My manager is Priya now.
My locker is number 58. | My locker is number 85.
I have two kids. | I have three kids now.
I have three sisters. | Sorry, I have two sisters.
I have two cats. | I have one cat now.
My dog is called Rex. | Sorry, my dog is called Max.
I have a dog. | I don't have a dog any more.
I'm vegetarian. | I'm vegan now.
I'm married. | I'm divorced.
I like olives. | I hate olives.
I drive a Fiat. | I drive a Skoda now.
I'm allergic to cashews. | Sorry, I meant almonds, not cashews.
"""


def why_not_stored(sentence: str) -> str:
    reasons = [one.reason for one in read_message(sentence)] or ["it is empty"]
    return reasons[0] if all(reasons) else ""


def report(title: str, sentences: list[str], wanted: bool) -> None:
    reasons = {sentence: why_not_stored(sentence) for sentence in sentences}
    stored = sum(not reasons[sentence] for sentence in sentences)
    print(f"{title}: {stored} of {len(sentences)} stored ({stored / len(sentences):.0%})")
    for sentence, reason in reasons.items():
        if "--show" in sys.argv and "developed on" in title and bool(reason) == wanted:
            print(f"    {sentence}  {reason}")


def fate(first: str, second: str) -> str:
    """What becomes of the first message's facts once the second has been read."""
    store = FactStore()
    after = []
    for message in (first, second):
        for fact in store.settle(message, extract_facts(message)):
            store.add(fact)
        after.append(set(store.texts.values()))
    if not after[0]:
        return "never stored"
    return "kept" if after[0] <= after[1] else "replaced"


def report_pairs(title: str, pairs: str) -> None:
    fates = Counter(fate(*line.split(" | ")) for line in pairs.strip().splitlines())
    counts = ", ".join(f"{count} {name}" for name, count in sorted(fates.items()))
    print(f"{title}, {fates.total()} pairs: {counts}")


def main() -> None:
    halves = ["developed on", "held out"]
    for path in [name for name in sys.argv[1:] if name != "--show"]:
        lines = Path(path).read_text(encoding="utf-8").splitlines()
        for first, half in enumerate(halves):
            report(f"Statements, {half}", lines[first::2], wanted=True)
    batches = Path(__file__).with_name("remarks.txt").read_text(encoding="utf-8").split("\n\n")
    for half, batch in zip(halves, batches[1:], strict=False):
        report(f"Task remarks, {half}", batch.splitlines(), wanted=False)
    report_pairs("The first fact is still true", STILL_TRUE)
    report_pairs("The first fact is corrected", CORRECTED)


if __name__ == "__main__":
    main()
