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


def one_or_more(words: str) -> str:
    return words.removesuffix(r"\b") + r"s?\b"


ADVERB = any_of("""really also still just now currently actually recently finally always only
    absolutely totally quite mostly mainly usually originally severely very highly both definitely
    much strictly happily generally already deathly seriously mildly fully""")
VERB = any_of("""am is are was do does have has cannot lives? works? loves? likes? hates? got
    enjoys? speaks? uses? plays? owns? drives? eats? prefers? teach(?:es)? stud(?:y|ies) moved grew
    relocated turned no_longer never""")
ONLY_ONE = any_of("wife husband partner spouse girlfriend boyfriend fianc[eé]e? mother father boss")
KIN = any_of(f"""{ONLY_ONE} (?:step|grand|half-)?(?:sister|brother|son|daughter|mother|father|child)
    (?:sister|brother|son|daughter|mother|father)-in-law (?:grand)?(?:parent|children|kid|ma|pa|dad)
    mum mom sibling twin baby boy girl gran granny aunt uncle cousin niece nephew friend colleague
    (?:flat|room|house)mate neighbou?r""")
PET = any_of("""dog puppy puppies cat kitten rabbit bunny hamster guinea_pig gerbil rat ferret pet
    parrot budgie cockatiel bird (?:gold)?fish tortoise turtle snake lizard gecko horse pony chicken
    hen goat labrador retriever beagle poodle terrier spaniel collie pug greyhound husky dachshund
    bulldog corgi shepherd tabby""")
BEING = rf"(?P<being>{one_or_more(KIN)}|{one_or_more(PET)})"
SAME = {"mum": "mother", "mom": "mother", "dad": "father", "kid": "child", "puppy": "dog"}
SAME |= {"favorite": "favourite", "neighbor": "neighbour", "gray": "grey"}
SAME |= {"kitten": "cat", "color": "colour", "peanut": "peanuts", "nut": "nuts", "egg": "eggs"}
SINGULARS = [
    (r"\b(cookie|movie|brownie|smoothie|veggie|pie|shoe|canoe|quiche|niche)s", r"\1"),
    (r"\b(chill?i)e?s", r"\1"),
    (r"(?<=\w\w)ies", "y"),
    (r"(o|ch|sh|ss|x)es", r"\1"),
    (r"(?<=\w\w[^\Wsui])s", ""),
]
# Verbs that are surely in the present tense, and verbs that are the same for "I" and "she".
PRESENT = any_of("""am have do need want like love hate prefer take use work live go get keep drive
    eat drink wear write speak run walk play own study teach""")
UNCHANGING = any_of(
    r"would should could might may must shall will can cannot did had was \w{2,}[^e]ed"
)
WHICH = any_of("(?:old|young|eld)e(?:r|st) little big baby twin best other new pet two golden")
DIET = any_of("vegetarian vegan pesc[ae]tarian veggie flexitarian omnivore plant-based keto paleo")
TRAIT = any_of(r"""\w+[-_]free \w+[-_]intolerant co?eliac diabetic asthmatic dyslexic autistic deaf
    colou?r[-_]?blind (?:left|right)[-_]handed teetotal pregnant halal kosher muslim jewish hindu
    christian catholic buddhist sikh atheist (?:brit|engl|scott|ir|span|pol|turk|swed|dan|finn)ish
    (?:americ|mexic|germ|kore|keny|afric|morocc)an (?:chin|japan|portugu|vietnam|leban|taiwan|sudan|malt|burm)ese welsh
    (?:canad|austral|ind|ital|brazil|niger|russ|ukrain|egypt|norweg|austr|belg|roman|iran)ian
    french dutch greek swiss czech thai pakistani filipino tamil bengali punjabi gujarati telugu
    malayali marathi kannadiga nepali bangladeshi sri_lankan israeli iraqi saudi somali arab kurdish
    basque catalan cornish flemish maori yoruba igbo zulu latin[oax] hispanic asian european black
    white gay lesbian bisexual trans queer jain mormon protestant orthodox agnostic
    (?:hungar|bulgar|croat|serb|colomb|peruv|argentin|indones|malays|ethiop|ghana|syr|pers)ian
    (?:chile|cub|jamaic|ugand|singapore|venezuel|tibet)an afghan""")
# Things that people move to without moving house.
NOT_A_PLACE = any_of(r"""postgres\w* \w*sql\w* mongo\w* redis oracle snowflake aws azure gcp cloud
    kubernetes docker linux ubuntu debian windows mac\w*os mac android iphone ios apple google gmail
    microsoft outlook office excel slack teams zoom notion jira trello git git(?:hub|lab) python rust
    (?:java|type)script kotlin swift go react vue angular django vim emacs chrome firefox safari
    spotify netflix signal whatsapp telegram shopify wordpress salesforce stripe figma chatgpt claude
    vodafone marketing sales finance accounts accounting engineering management support operations
    hr legal research design product teams? department shifts? nights plan version tier""")
JOB = any_of(r"""\w{3,}(?:[ogcmntlrp]ist|ician|smith|keeper|maker|grapher) teacher nurse doctor chef
    engineer developer dev programmer designer manager lawyer solicitor barrister accountant writer
    professor lecturer tutor researcher analyst consultant architect pilot driver farmer cook head
    plumber carpenter builder mechanic baker barista waiter waitress cashier cleaner officer soldier
    firefighter paramedic midwife surgeon vet gp physio editor author translator actor actress coach
    director founder ceo cto assistant administrator worker freelancer contractor agent clerk carer
    banker trader recruiter intern apprentice postdoc counsell?or hairdresser barber painter judge
    producer illustrator instructor trainer advis[eo]r secretary servant attorney bartender lead
    librarian veterinarian historian dietitian (?:post|sales|fisher|fire|police)(?:wo)?man welder
    butcher surveyor auditor technician operator inspector coordinator supervisor planner nanny""")
PASTIME = any_of("(?:cycl|perfection|optim|pessim|real|tour|minimal|hobby|femin|pacif|romantic)ist")
COUNT = any_of(r"\d+ one two three four five six seven eight nine ten a_few a_couple_of several")
AGE = (
    rf"(?:\d\d?|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[- ]{COUNT})?|\w+teen|(?=\D){COUNT})"
)
DATE = any_of(r"""january february march april may june july august september october november
    december (?:mon|tues|wednes|thurs|fri|satur|sun)day spring summer autumn winter \d{4}""")
WEEKDAY = any_of("(?:mon|tues|wednes|thurs|fri|satur|sun)day")
SPAN = "(?:day|week|weekend|month|year)s?"
WHEN = rf"(?:(?:in|on|this|next|last) (?:{DATE}|{SPAN}|the {DATE})|(?:in )?(?:{COUNT}|a) {SPAN})"
# Words that point at the conversation, and so name nothing that could be kept.
VAGUE = any_of(r"""it its this that these those them you your him her what how when where why which
    who the_(?:\w+_)?(?:idea|way|sound|look|first|second|last|same|other|one|answer|suggestion)s? we
    both all some any none no not something anything everything nothing here there one such so too
    very as if and or me i their his""")
# Words that say how something is just now. With a capital, "Ahmed" and "Clive" are let through.
STATE = any_of(r"""fine good great ok okay well bad back here home done ready sorry sure glad happy
    sad ill sick busy late early lost stuck new free hungry sleepy cold hot warm full empty slow dead
    broken? down up out off over away on in at to for with about like just still almost quite pretty
    really kind sort wrong right gone due crazy sore flat low high big small long hard easy afraid
    alone awake alive angry upset unsure aware able nice better worse best worst cute awesome cool
    weird super way much more also always never now today tomorrow thirsty dizzy drunk asleep mad
    frozen noisy dirty messy wet loud open short fast old important a_(?:bit|little|lot|total|real|mess)
    an?_(?:nightmare|disaster|pain|joke|wreck|idiot|disgrace) is are was were has had can last
    (?!(?-i:[A-Z][a-z]))\w{2,}(?:ing|[^e]ed|ful|less|ous|ble|ive)""")
PASSING = any_of("""question point problem issue guess concern worry idea thought plan answer opinion
    understanding feeling advice suggestion fear hope take bad mistake error code output result
    request reasoning head back throat stomach brain heart mind day week morning life mood""")
LASTING = any_of(r"fav\w* hobb(?:y|ies) goal dream passion surname username password major subject")

NAME = rf"(?!{VAGUE}|{STATE}|(?:the|an?|my|from|called|named)\b(?!-))(?:(?:dr|mrs?|ms)\.? )?[^\W\d][^\s,]*"
# A value runs to the end of the clause, or to a word that starts an aside.
THING = rf"(?!{VAGUE})(?P<x>\S+(?: \S+){{0,7}}?)(?: (?:when|which|that|since|while|for|every)\b.*)?"
ASIDE = rf"(?: (?:with|for|since|from|where|which|after|recently|all my life|yesterday|today|{WHEN})\b.*)?"
PLACE = (
    rf"(?!{VAGUE}|(?:fear|hope|denial|bed|the (?:moment|past))\b)(?P<x>\S+(?: \S+){{0,7}}?){ASIDE}"
)
# "A flat in Leeds" and "the UK" are somewhere to live; "a flat" and "the sofa" name no place.
SOMEWHERE = r"(?=(?!an? |the |my |another )|.+ (?:in|near|of|outside) |the (?:(?-i:[A-Z][a-z])|u[ksa]|neth|coast|country))"
ROLE = rf"(?P<x>(?:an?|the) (?!(?:good|great|bad|terrible|awful|slow|keen|avid|amateur|nervous|hard|home) )(?:\S+ ){{0,3}}?(?!{PASTIME}){JOB}(?: (?:in|of) .+?)?)"
WORKS = r"(?:works|is working|has worked|(?:has |got |started )+(?:a (?:new )?job|work|working))(?: (?:part|full)[- ]time| remotely)?"
MORE = r"(?: (?P<more>(?:at|for|with|from|living|based|working) .+)| by (?:trade|profession)| since .+)?"
OWNS = r"(?:has|owns|(?:has )?(?:adopted|got|rescued))"
SOME = rf"(?:an?|any|another|{COUNT}) (?:(?!(?:about|for|with|of|my) )\S+ ){{0,3}}?"


class Rule(NamedTuple):
    """`key` and `text` are filled from the match. `then` is a further claim inside this one."""

    key: str
    says: re.Pattern[str]
    text: str
    then: str


def rule(key: str, says: str, text: str = "{stem}{x}", then: str = "") -> Rule:
    """By default the text is the user's own words, up to the end of the value `x`."""
    return Rule(key, pattern(says), text, then)


# A key with {x} in it accumulates; any other holds one value. One rule a line reads best.
# ruff: noqa: E501
# fmt: off
RULES = [
    # Who and where
    rule("name", rf"(?:is called|is named|goes by) (?P<x>(?!{VAGUE}|{WEEKDAY}|(?:bus|car|train|an?|the|crazy|later|when|tomorrow|at|on)\b)\S+(?: {NAME}){{0,3}})(?: (?P<more>from .+))?", "Name is {x}", "is {more}"),
    rule("age", rf"(?:is|(?:has )?turned|is aged) (?P<x>(?:nearly |almost )?{AGE})(?: years? old| yo| years of age)?(?: today| yesterday| last \w+)?", "Is {x} years old"),
    rule("age", rf"is an? (?P<x>{AGE})[- ]years?[- ]old (?P<more>.+)", "Is {x} years old", "is a {more}"),
    rule("age", r"is in (?:my|his|her) (?P<x>(?:\w+[- ])?(?:\w+ties|\d0s))", "Age is in the {x}"),
    rule("birthday", r"was born (?P<x>on .+)", "Birthday is {x}"),
    rule("born", rf"was born in {PLACE}"),
    rule("home", rf"(?:lives|has lived|resides|is (?:living|based|located|settled)) (?:just )?(?P<at>in|near|outside|at(?= \d)|on(?= the | .+ (?:road|street|lane)\b)) {SOMEWHERE}{PLACE}", "Lives {at} {x}"),
    rule("moved", rf"(?:has )?(?:moved|relocated|emigrated)(?: back| house| over| out)?(?: from .+?)? to (?!using ){SOMEWHERE}{PLACE}", "Lives in {x}"),
    rule("dwelling", rf"lives [io]n (?=an? ){PLACE}"),
    rule("household", r"lives (?P<x>alone|with .+?)(?: (?P<more>in .+))?", then="lives {more}"),
    rule("origin", rf"(?:is|comes) from {PLACE}", "Is from {x}"),
    rule("grew up", rf"grew up in {PLACE}"),
    rule("status", r"is (?P<x>married|single|engaged|divorced|widowed)(?: (?:to|with|for) .+)?", "{all}"),
    # Food and health
    rule("diet", rf"(?:is|(?:has )?(?:became|become|went|gone|turned)|eats|follows|is on) (?:an? )?(?:strict |lifelong )?(?P<x>{DIET})(?: diet| (?:for|since) .+| {WHEN}.*)?", "Is {x}"),
    rule("diet", rf"is an? (?P<x>{DIET}) (?P<more>.+)", "Is {x}", "is a {more}"),
    rule("is:{x}", rf"(?:is|keeps|eats) (?:an? )?(?:type \w+ )?(?P<x>{TRAIT})(?: (?:for|since) .+)?"),
    rule("allergy:{x}", rf"(?:is allergic|has (?:an? )?(?:\w+ )?allerg(?:y|ies)) to {THING}", "Allergic to {x}"),
    rule("allergy:{x}", r"has (?:an? )?(?:severe |mild |bad |serious )?(?!an? |any )(?P<x>\S+(?: \S+)?) allerg(?:y|ies)", "Allergic to {x}"),
    rule("eats:{x}", rf"(?:cannot (?:eat|drink|have)|eats|drinks|avoids|is intolerant to) {THING}"),
    rule("has:{x}", r"has (?P<x>(?:type \w+ )?diabetes|asthma|adhd|epilepsy|dyslexia|arthritis|\S+ (?:disease|intolerance))"),
    # Work
    rule("job", rf"(?:{WORKS}(?: for myself)? as|(?:got|was|is|has) promoted to) (?P<x>.+?){MORE}", "Works as {x}", "works {more}"),
    rule("job", r"is (?P<x>an? (?:retired .+?|(?:\S+ ){0,3}student\b.*)|retired|unemployed|self-employed)"),
    rule("job", rf"is {ROLE}{MORE}", "Works as {x}", "works {more}"),
    rule("employer", rf"{WORKS} (?P<at>at|for) (?P<x>.+?) (?P<more>as .+)", "Works {at} {x}", "works {more}"),
    rule("employer", rf"{WORKS} (?P<at>at|for) (?!(?:{COUNT}|(?:\w+ ){{0,2}}(?:years|months)|night|home|weekends|hours)\b){PLACE}", "Works {at} {x}"),
    rule("workplace", r"works (?P<x>(?:from|at) home|remotely|nights|(?:part|full)[- ]time)"),
    rule("workplace", rf"works in (?=(?-i:[A-Z][a-z])){PLACE}"),
    rule("setting", rf"works in (?=an? |the ){THING}"),
    rule("field", rf"works in {THING}"),
    rule("teaches:{x}", rf"teaches {THING}"),
    rule("studies", rf"(?:studies|is studying|is majoring in|is doing(?= (?:an?|my) (?:phd|master|degree))) {THING}"),
    # Family and pets
    rule("{being}:{x}", rf"{OWNS} (?P<kind>{SOME}{BEING}) (?:called|named) (?P<x>(?!{VAGUE}|an? )\S+(?: {NAME})?)(?: .+)?", "Has {kind} called {x}"),
    rule("{being}", rf"{OWNS} (?P<x>(?:{SOME})?{BEING})(?: at home| aged .+| {WHEN}.*)?", "Has {x}"),
    rule("breed", rf"is (?P<x>an? (?:\S+ ){{0,3}}{PET})"),
    # Tastes, habits and plans
    rule("likes:{x}", rf"(?:likes|loves|has loved|adores|enjoys|hates|dislikes|detests|loathes|cannot stand|is (?:into|fond of|keen on|passionate about|an? (?:big |huge )?fan of)) (?!to (?:know|ask|think|say|bother|admit|break|be an? )|\w+ing (?:it|that|this|you)\b){THING}"),
    rule("likes:{x}", r"is an? (?:big |huge )?(?!big |huge )(?P<x>.+) fan", "Is a fan of {x}"),
    rule("likes:{x}", rf"prefers (?!{VAGUE})(?P<x>.+?)(?: (?:to|over|rather than) .+)?", "{all}"),
    rule("speaks:{x}", rf"(?:speaks|is fluent in) (?:fluent |some |a little )?(?!to |with ){THING}"),
    rule("uses:{x}", rf"(?:uses|(?:codes|programs) in) (?!{VAGUE})(?P<x>\S+(?: \S+){{0,3}}?)(?: (?:for|at|to|as|on|in|with|when|every|daily)\b.*)?", "{all}"),
    rule("car", rf"drives (?=an? ){THING}"),
    rule("does:{x}", rf"(?:plays|supports|collects|practi[sc]es|is learning|is training for|is working on|volunteers at|(?:owns|runs)(?= an? )) {THING}"),
    rule("plan:{x}", rf"is (?:(?:going|flying|travell?ing|off|heading) to|visiting) (?!{VAGUE})(?P<x>.+?)(?: for .+?)? {WHEN}.*", "{all}"),
    rule("plan:{x}", rf"(?:plans to|is (?:planning(?: to| on)?|moving to|saving (?:up )?for|getting(?= married))) (?!{VAGUE})(?P<x>.+?)(?: {WHEN}.*)?", "{all}"),
    rule("is:{x}", rf"is (?!{STATE})(?P<x>an? (?:\S+ ){{0,2}}(?:\w+er|\w+ist|person|owl|\w+vert|{KIN})(?: of \w+)?)"),
]
# fmt: on


def key_of(value: str) -> str:
    """A value without its case, articles, apostrophes and punctuation."""
    found = re.findall(r"[^\s.,:;!?\"()-]+", value.casefold().replace("'", ""))
    kept = [word for word in found if word not in ("a", "an", "the", "any")] or found
    return " ".join(SAME.get(word, word) for word in kept)


def singular(value: str) -> str:
    """A value with its regular plurals undone, so that "tomatoes" and "tomato" share a key."""
    for ending, plain in SINGULARS:
        value = re.sub(rf"(?i){ending}\b", plain, value)
    return value


def third_person(before: list[str], says: str) -> str:
    """ "live in Bern" becomes "lives in Bern". `before` holds the auxiliaries and adverbs."""
    if not {"am", "is", "are", "been"}.isdisjoint(before):
        return f"is {says}"
    if not {"have", "has"}.isdisjoint(before):
        return f"has {says}"
    if "got" in before:
        return f"got {says}"
    verb, space, rest = says.partition(" ")
    verb = {"am": "is", "have": "has", "study": "studies"}.get(verb.lower(), verb.lower())
    if verb.endswith(("ch", "sh", "ss", "o")):
        verb += "es"
    elif not re.search(r"(?:s|[^e]ed|ly|n?ever|can|cannot|will|must|grew|went|became)$", verb):
        verb += "s"
    return verb + space + rest


def as_note(text: str) -> str:
    """A sentence without its "I" or "my". If the verb's form is unsure, the user's own words."""
    first, _, rest = text.partition(" ")
    verb = rest.partition(" ")[0].lower()
    if first.lower() == "i" and re.fullmatch(PRESENT, verb):
        return third_person([], rest)
    unchanged = first.lower() == "i" and re.fullmatch(UNCHANGING, verb)
    return rest if unchanged or first.lower() == "my" else text


def with_verb(text: str, plural: bool) -> str:
    """A note reworded to follow a subject."""
    text = text[0].lower() + text[1:]
    text = f"is {text}" if re.match(r"(?:not |no longer )?allergic", text) else text
    verb, space, rest = text.partition(" ")
    irregular = {"is": "are", "was": "were", "has": "have", "does": "do"}
    return (irregular.get(verb) or singular(verb)) + space + rest if plural else text


def deny(text: str, denial: str) -> str:
    verb, _, rest = text.partition(" ")
    verb = verb.lower()
    if verb in ("is", "was"):
        return f"{verb} {denial} {rest}"
    if verb in ("allergic", "name") or denial == "no longer":
        return f"{denial} {verb} {rest}"
    if verb == "likes":
        return f"dislikes {rest}"
    return f"does not {'have' if verb == 'has' else re.sub(r'(?<=ch)es$|s$', '', verb)} {rest}"
