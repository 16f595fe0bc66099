"""Tell a lasting statement about oneself from a remark about the task in hand.

It goes by wording alone, so it errs both ways. docs/figures.md says how often.
"""

from memsim.text.fact_rules import ADVERB, KIN, PET, any_of, one_or_more
from memsim.text.statements import pattern

# "On Sundays I swim", "When I was ten I broke a leg"
FRONTED = any_of("on in at every since during after when as last most")
PERSONAL = pattern(rf"(?:i|we|my|our)\b|{FRONTED}.* (?:i|my|we) |.* (?:is|are) my (?:fav|\w+$)")
TITLE = pattern(r"(?-i:I [A-Z][a-z])|i \w+ is ")  # "I Am Legend"
HABIT = any_of(r"""always usually often never every regularly daily a_(?:day|week|year) years? ago
    (?:week|sun|satur)(?:end|day)s (?:spare|free)_time used_to when_i_(?:was|grow) (?:19|20)\d\d
    school college some_?day one_day""")
I = rf"^(?:i|we) (?:(?:{ADVERB}|do|did|not|already|only|even) )*+"  # noqa: E741
AM = rf"{I}(?:am|are|was|feel|have been) (?:(?:{ADVERB}|not|so|quite|pretty|a bit|a little) )*+"
WORK = any_of("""error bug code(?!_is_\\w*\\d) line file version draft output result function test script query
    answer question option suggestion paragraph sentence section page title column table chart list
    example step message email essay slide link button command problem issue point idea mistake typo
    warning build server app screen document tone wording formula deadline request plan attempt
    font layout intro ending row loop meeting change guess limit api csv pdf folder log format""")
THINKING = any_of(r"""need want think thought mean meant see get guess suppose wonder agree disagree
    understand know follow keep hope expect believe assume doubt reckon appreciate apologi[sz]e
    notice seem feel_(?:like|that) forget bet take_(?:it|back) say ask would will should could must have_to confirm
    can(?:not)?(?!_(?:swim|drive|cook|play|speak|read|dance|sing|ride|eat|drink|stand))""")
STATES = any_of("""tired sorry sure unsure confused lost stuck done ready fine good(?!_at) ok okay
    glad happy busy late hungry bored ill sick curious back(?!_in) about off out almost nearly
    halfway on_(?:the|it|my) in_a_(?:hurry|rush) able unable afraid(?!_of) exhausted annoyed
    upset sad concerned worried frustrated open_to interested_in_\\w+ing""")
LONG_RUNNING = any_of("""learning studying training expecting living working_(?:as|at|for|in|on_a)
    planning saving moving getting_married raising recovering (?:going|flying)_to_(?-i:[A-Z])\\w+""")
LIFE_EVENT = any_of("""born raised grew graduated studied married divorced moved bought sold won met
    served retired adopted lived worked played joined quit visited travell?ed learn(?:ed|t) died
    relocated passed_away gave_up given_up job""")
OF_LIFE = any_of("am play love hate enjoy teach own coach support watch visit manage drive ride")
PAST = any_of(r"""\w+[^e]ed was were had got made ran did sent wrote put took gave found saw went left
    forgot lost set broke told came read(?=_the) \w*done seen written""")
CALLING = r"(?!i (?:am an?|work|play|teach|study) |.* for a living)"  # "I play table tennis"
LASTS = rf"(?!.*\b(?:{HABIT}|{LIFE_EVENT}))"
OF_THE_TASK, PASSES = "it seems to be about the task in hand", "it seems to be a passing matter"
SIGNS = [
    # Words that point at the conversation, or at the things that are worked on in one.
    (OF_THE_TASK, r"\b(?:you|your|please|above|below|instead)\b|\"\.\.\.\"|[=_{}<>]|\w\(|\b(?-i:it|that)$"),
    (OF_THE_TASK, rf"{CALLING}.*\b(?:this(?! year| month| country)|these(?! days)|those|here|{one_or_more(WORK)})\b"),
    (OF_THE_TASK, rf"{I}\w+ (?:it|that|them|both|how|what|the (?:first|second|third|last|other))\b"),
    (OF_THE_TASK, rf"{LASTS}{I}(?!{OF_LIFE})\w+(?: got)? the\b"),
    (OF_THE_TASK, rf"{LASTS}{I}(?!\w+(?: like)? to (?:be|become|live) |need \w+ to){THINKING}"),
    (PASSES, r"\b(?:today|tonight|tomorrow|yesterday|right now|yet|again|later|earlier|so far|minutes (?:late|away)|in an? (?:hour|minute)|(?:have|got) \w+ minutes)\b"),
    (PASSES, rf"{LASTS}{AM}(?:{STATES}|(?!{LONG_RUNNING})\w{{2,}}ing\b)"),
    (PASSES, rf"{LASTS}{I}(?:have (?:{ADVERB} |not |already )*)?(?!have got|was an? ){PAST}"),
    # "My laptop keeps freezing", "my mum rang"
    (PASSES, rf"{LASTS}(?:my|our) (?:\S+ ){{1,3}}(?:is (?:not |still )?\w{{2,}}ing|is too|keeps|won'?t"
             r"|is (?:broken|due|late|delayed|wrong|slow|down)|crash\w+|hurts|rang|looks|seems|needs|wants)\b"),
    (PASSES, rf"{LASTS}(?:my|our) (?!(?:\w+ )?(?:{one_or_more(KIN)}|{PET}|ex|fav))(?:\S+ ){{1,2}}(?<!is ){PAST}"),
]  # fmt: skip
# ruff: noqa: E501
PATTERNS = [
    (reason, pattern(sign if sign[0] == "\\" else f"^(?:{sign})")) for reason, sign in SIGNS
]


def why_not_lasting(clause: str) -> str:
    """Why a clause is not worth keeping, or "" if it is. "I'm" must be spelt out as "I am"."""
    if not PERSONAL.match(clause) or TITLE.match(clause):
        return "it is not a statement about the user"
    return next((reason for reason, sign in PATTERNS if sign.search(clause)), "")
