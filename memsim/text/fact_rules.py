"""The extractor's word lists and its table of rules.

A rule reads what a clause says of its subject, put in the third person: both "I live in Bern"
and "my sister lives in Bern" reach the table as "lives in Bern". The first match wins.
"""

import re
from typing import NamedTuple

from memsim.text.statements import pattern


def any_of(words: str) -> str:
    """A pattern for any one of these words. An underscore stands for a space."""
    return "(?:" + "|".join(words.split()).replace("_", " ") + r")\b"


ONLY_ONE = any_of("wife husband partner spouse girlfriend boyfriend fianc[eé]e? mother father boss")
KIN = any_of(f"""{ONLY_ONE} mum mom dad parent (?:step|grand|half-)?(?:sister|brother|son|daughter
    mother|father|child|children|kid)(?:-in-law)? sibling twin baby boy girl grandma grandpa gran
    grandad aunt uncle cousin niece nephew friend (?:flat|room|house)mate colleague neighbou?r""")
PET = any_of("""dog puppy cat kitten rabbit bunny hamster guinea_pig gerbil rat ferret parrot budgie
    cockatiel bird (?:gold)?fish tortoise turtle snake lizard gecko horse pony chicken hen goat pet
    labrador retriever beagle poodle terrier spaniel collie pug greyhound husky dachshund tabby""")
SAME = {"mum": "mother", "mom": "mother", "dad": "father", "kid": "child", "children": "child"}
SAME |= {"puppy": "dog", "kitten": "cat", "color": "colour", "fav": "favourite"}
BEING = rf"(?P<being>{KIN}|{PET}|{KIN[:-2]}s\b|{PET[:-2]}s\b)"
WHICH = any_of("(?:old|young|eld)e(?:r|st) little big baby twin best other new pet late")
DIET = any_of("vegetarian vegan pesc[ae]tarian veggie flexitarian omnivore plant-based keto paleo")
HEALTH = any_of(r"""\w+[-_]free \w+[-_]intolerant co?eliac diabetic asthmatic dyslexic autistic deaf
    colou?r[-_]?blind (?:left|right)[-_]handed teetotal pregnant halal kosher muslim jewish hindu
    christian catholic buddhist sikh jain british english scottish welsh irish american canadian
    australian indian german french spanish italian polish dutch chinese japanese brazilian""")
JOB = any_of(r"""\w{3,}(?:ist|ician|arian|smith|keeper|maker|grapher|man) teacher nurse doctor chef
    engineer developer dev programmer designer manager lawyer solicitor barrister accountant writer
    student professor lecturer tutor researcher analyst consultant architect pilot driver farmer cook
    plumber carpenter builder mechanic baker barista waiter waitress cashier cleaner officer soldier
    firefighter paramedic midwife surgeon vet gp physio editor author translator actor actress coach
    director founder ceo cto owner assistant administrator worker freelancer contractor agent clerk
    banker trader recruiter intern apprentice postdoc counsell?or hairdresser barber painter judge
    producer illustrator instructor trainer advis[eo]r secretary servant attorney bartender carer""")
COUNT = any_of(r"\d+ one two three four five six seven eight nine ten a_few a_couple_of several")
AGE = r"(?:\d\d?|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[- ](?!year)\w+)?|\w+teen)"
DATE = any_of(r"""january february march april may june july august september october november
    december (?:mon|tues|wednes|thurs|fri|satur|sun)day spring summer autumn winter \d{4}""")
WHEN = rf"(?:(?:in|on|this|next|last) (?:{DATE}|week|month|year)|(?:in )?(?:{COUNT}|a) (?:day|week|month|year))"
# Words that point at the conversation, and so name nothing that could be kept.
VAGUE = any_of("""it its this that these those them you your him her what how when where why which
    who the_(?:idea|way|sound|look|first|second|last|same|other|one) both all some any none no not
    something anything everything nothing here there one such so too very as if and or me i we""")
# Words that describe how something is just now.
STATE = any_of(r"""fine good great ok okay well bad back here home done ready sorry sure glad happy
    sad ill sick busy late early lost stuck new free hungry sleepy cold hot warm full empty slow dead
    broken down up out off over away on in at to for with about like just still almost quite pretty
    really kind sort wrong right gone due awful terrible crazy sore flat low high big small long hard
    easy afraid alone awake alive curious nervous anxious angry upset unsure aware able serious nice
    better worse best worst cute awesome cool weird super way much more also always never now today
    a_(?:bit|little|lot|mess|nightmare|disaster|pain|joke|wreck) an_idiot \w{2,}ing \w{3,}ed
    \w{3,}(?:ful|less|ous|ble|ive) is are was were has had will can""")
PASSING = any_of("""question point problem issue guess concern worry idea thought plan answer opinion
    understanding feeling advice suggestion fear hope take bad mistake error code output result
    request reasoning head back throat stomach brain heart mind day week morning life mood""")
NAME = (
    rf"(?!{VAGUE}|{STATE}|(?:the|an?|my|from|called|named) )(?:(?:dr|mrs?|ms)\.? )?[^\W\d][^\s,]*"
)
# A value runs to the end of the clause, or to a word that starts an aside.
THING = (
    rf"(?!{VAGUE})(?P<x>\S+(?: \S+){{0,7}}?)(?: (?:when|which|that|since|because|while|for)\b.*)?"
)
ASIDE = (
    rf"(?: (?:with|for|since|from|where|which|after|near|recently|yesterday|today|{WHEN})\w*\b.*)?"
)
PLACE = rf"(?!{VAGUE}|(?:fear|hope|denial|bed|the (?:moment|past|next))\b)(?P<x>\S+(?: \S+){{0,6}}?){ASIDE}"
ROLE = rf"(?P<x>an? (?:\S+ ){{0,3}}?{JOB}(?: {JOB})*(?: (?:in|of) (?:(?!at |for )\S+ ?){{1,4}}?)?)"
WORKS = r"(?:works|is working|has worked|(?:has |got |started )+(?:a (?:new )?job|work|working))"
MORE = r"(?: (?P<more>(?:at|for|with|from|living|based|working) .+)| by trade| since .+)?"


class Rule(NamedTuple):
    """`key` and `text` are filled from the match. `then` is a further claim inside this one."""

    key: str
    says: re.Pattern[str]
    text: str
    then: str


def rule(key: str, says: str, text: str = "{stem}{x}", then: str = "") -> Rule:
    """By default the text is the user's own words, up to the end of the value `x`."""
    return Rule(key, pattern(says), text, then)


# fmt: off
RULES = [
    rule("name", rf"(?:is called|is named|goes by) (?P<x>(?!{VAGUE})\S+(?: {NAME}){{0,3}})", "Name is {x}"),
    rule("age", rf"(?:is|(?:has )?turned) (?P<x>{AGE})(?: years? old| yo| years of age)?(?: today| yesterday| last \w+)?", "Is {x} years old"),
    rule("age", rf"is an? (?P<x>{AGE})[- ]years?[- ]old (?P<more>.+)", "Is {x} years old", "is a {more}"),
    rule("birthday", r"was born (?P<x>on .+)", "Birthday is {x}"),
    rule("born", rf"was born in {PLACE}"),
    rule("home", rf"(?:lives|has lived|resides|is (?:living|based|located|settled)) (?P<at>in|at|on|near|outside) {PLACE}", "Lives {at} {x}"),
    rule("home", rf"(?:has )?(?:moved|relocated|emigrated)(?: back| house| over)?(?: from .+?)? to (?!using){PLACE}", "Lives in {x}"),
    rule("household", r"lives (?P<x>alone|with .+?)(?: (?P<more>in .+))?", then="lives {more}"),
    rule("origin", rf"(?:is|comes) from {PLACE}", "Is from {x}"),
    rule("grew up", rf"grew up in {PLACE}"),
    rule("diet", rf"(?:is|(?:has )?(?:became|become|went|gone|turned)|eats|follows|is on) (?:an? )?(?:strict )?(?P<x>{DIET})(?: diet| (?:for|since) .+| {WHEN}.*)?", "Is {x}"),
    rule("diet", rf"is an? (?P<x>{DIET}) (?P<more>.+)", "Is {x}", "is a {more}"),
    rule("is:{x}", rf"(?:is|keeps|eats) (?:an? )?(?:type \w+ )?(?P<x>{HEALTH})(?: (?:for|since) .+)?"),
    rule("allergy:{x}", rf"is allergic to {THING}", "Allergic to {x}"),
    rule("allergy:{x}", rf"has an allergy to {THING}", "Allergic to {x}"),
    rule("allergy:{x}", r"has (?:an? )?(?:severe |mild |bad |serious )?(?!an? |any )(?P<x>\S+(?: \S+)?) allerg(?:y|ies)", "Allergic to {x}"),
    rule("eats:{x}", rf"(?:cannot (?:eat|drink|have)|eats|drinks|avoids|is intolerant to) {THING}"),
    rule("has:{x}", r"has (?P<x>(?:type \w+ )?diabetes|asthma|adhd|epilepsy|dyslexia|arthritis|\w+ (?:disease|intolerance))"),
    rule("status", r"is (?P<x>married|single|engaged|divorced|widowed)(?: (?:to|with|for) .+)?", "{all}"),
    rule("job", rf"{WORKS} as (?P<x>.+?){MORE}", "Works as {x}", "works {more}"),
    rule("job", rf"is (?P<x>an? (?:retired .+?|(?:\S+ ){{0,3}}student.*?)|retired|unemployed|self-employed)"),
    rule("job", rf"is {ROLE}{MORE}", "Works as {x}", "works {more}"),
    rule("employer", rf"{WORKS} (?P<at>at|for) (?!{COUNT} |night)(?P<x>.+?) (?P<more>as .+)", "Works {at} {x}", "works {more}"),
    rule("employer", rf"{WORKS} (?P<at>at|for) (?!{COUNT} |night){PLACE}", "Works {at} {x}"),
    rule("job", rf"(?:works in|teaches) {THING}"),
    rule("workplace", r"works (?P<x>from home|remotely|nights|(?:part|full)[- ]time)"),
    rule("studies", rf"(?:studies|is studying|is majoring in|is doing (?=an? (?:phd|master|degree))) ?{THING}"),
    rule("{being}:{x}", rf"(?:has|owns|(?:has )?(?:adopted|got)) (?P<kind>(?:an?|another|{COUNT}) (?:\S+ ){{0,3}}?{BEING}) (?:called|named) (?P<x>(?!{VAGUE})\S+(?: {NAME})?)(?: .+)?", "Has {kind} called {x}"),
    rule("{being}", rf"(?:has|owns|(?:has )?(?:adopted|got)) (?P<x>(?:(?:an?|any|{COUNT}) (?:(?!(?:about|for|with|of|my) )\S+ ){{0,3}}?)?{BEING})(?: at home| aged .+| {WHEN}.*)?", "Has {x}"),
    rule("likes:{x}", rf"(?:likes|loves|adores|enjoys|hates|dislikes|detests|loathes|cannot stand|is (?:into|fond of|keen on|passionate about|an? (?:big |huge )?fan of)) (?!to (?:know|ask|think)){THING}"),
    rule("likes:{x}", r"is an? (?:big |huge )?(?!big |huge )(?P<x>.+) fan", "Is a fan of {x}"),
    rule("likes:{x}", rf"prefers (?!{VAGUE})(?P<x>.+?)(?: (?:to|over|rather than) .+)?", "{all}"),
    rule("speaks:{x}", rf"(?:speaks|is fluent in) (?:fluent |some |a little )?(?!to |with ){THING}"),
    rule("uses:{x}", rf"(?:uses|(?:codes|programs) in) {THING}", "{all}"),
    rule("car", rf"drives (?=an? ){THING}"),
    rule("does:{x}", rf"(?:plays|supports|collects|practi[sc]es|is learning|is training for|is working on|volunteers at|(?:owns|runs)(?= an? )) {THING}"),
    rule("plan:{x}", rf"is (?:going|flying|travell?ing|off|heading) to (?P<x>.+?)(?: for .+?)? {WHEN}.*", "{all}"),
    rule("plan:{x}", rf"(?:plans to|is (?:planning(?: to| on)?|moving to|saving (?:up )?for|getting(?= married))) (?!{VAGUE})(?P<x>.+?)(?: {WHEN}.*)?", "{all}"),
    rule("is:{x}", rf"is (?!{STATE})(?P<x>an? (?:\S+ ){{0,2}}(?:\w+er|person|owl|\w+vert|mum|mom|dad|mother|father|parent)(?: of \w+)?)"),
]
# fmt: on
