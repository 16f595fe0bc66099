"""Tell a lasting statement about oneself from a remark about the task in hand.

It goes by wording alone, so it errs both ways. docs/figures.md says how often.
"""

from memsim.text.fact_rules import ADVERB, KIN, PET, any_of, one_or_more
from memsim.text.statements import pattern

FRONTED = any_of("on in at every since during after when as last most")  # "On Sundays I swim"
PERSONAL = pattern(rf"(?:i|we|my|our)\b|{FRONTED}.* (?:i|my|we) |.* (?:is|are) my (?:fav|\w+$)")
TITLE = pattern(r"(?-i:I [A-Z][a-z])|i \w+ is ")  # "I Am Legend"

# Words of a life: habits, events, and what people have for years.
LIFE = any_of(r"""always usually often sometimes occasionally never every regularly daily
    a_(?:day|week|year|living) years? ago (?:week|sun|satur)(?:end|day)s (?:spare|free)_time used_to
    when_i_(?:was|grow) (?:19|20)\d\d school college some_?day one_day born raised grew graduated
    studied married divorced moved relocated bought sold won met served retired adopted lived worked
    played joined quit visited travell?ed learn(?:ed|t) died passed_away g[ai]ven?_up job""")
OWN = any_of(r"""knee back heart phd called named language address password code e?mail commute
    fav\w* family ex sibling boy girl baby hair eye skin leg arm tattoo beard health allerg(?:y|ie)
    \w+(?:betes|phobia|lexia|ism|itis|ance) asthma disease condition fear hobb(?:y|ie) passion dream
    goal collection degree career business house home flat apartment \w*room garden farm car truck
    \w*bike band team life name birthday""")
OF_LIFE = any_of("""am have play love hate enjoy like teach own coach support watch visit manage
    drive ride run(?!_out) wear eat drink live work study speak take go do sing volunteer""")
# Words of a task: what is worked on, what is done in talking, and how one is just now.
WORK = any_of(r"""error bug code(?!_is_\w*\d) line file version draft output result function test
    script query answer question option suggestion paragraph sentence section page title column
    table chart list example step message email(?!_is) essay slide link button command problem issue
    point idea mistake typo warning build server app screen document tone wording formula deadline
    plan font layout intro ending row loop meeting change limit folder format menu reply data
    total""")
THINKING = any_of(r"""need want think thought mean meant see get guess suppose wonder agree disagree
    understand know follow keep_\w+ing hope expect believe assume doubt suspect appreciate
    apologi[sz]e notice seem feel_(?:like|that) forget take_(?:it|back) say ask confirm click press
    type paste mind would will should could must have_to
    can(?:not)?(?!_(?:swim|drive|cook|play|speak|read|dance|sing|ride|eat|drink|stand))""")
STATES = any_of(r"""tired sorry (?:un)?(?:sure|clear|able) confused lost stuck done ready fine ok
    okay good(?!_at) glad happy busy late hungry bored ill sick curious back(?!_in) about off out
    almost at_the on_it in_a_hurry afraid(?!_of) annoyed upset sad worried new_to""")
LONG_RUNNING = any_of(r"""learning studying training expecting living working_(?:as|at|for|in|on_a)
    planning saving moving getting_married raising recovering (?:going|flying)_to_(?-i:[A-Z])\w+""")
PAST = any_of(r"""\w+[^e]ed was were had got made ran did sent wrote put took gave found saw went
    left forgot lost set broke told came \w*done seen written rang""")

I = rf"(?:i|we) (?:(?:{ADVERB}|do|did|not|already|only|even) )*+"  # noqa: E741
AM = rf"{I}(?:am|are|was|feel|have been) (?:(?:{ADVERB}|not|so|quite|pretty|a bit|a little) )*+"
CALLING = r"(?!i (?:am an?|work|play|teach|study) |.* for a living)"  # "I play table tennis"
OURS = "|".join(map(one_or_more, (KIN, PET, OWN)))
NO_LIFE = rf"(?!.*\b{LIFE})"
NOT_OWN = rf"(?!.*\b(?:{LIFE}|{OURS}))"
TASK = "it seems to be about the task in hand"
PASSING = "it seems to be a passing matter"
# The first sign that matches the start of a clause is the reason to leave it out.
# ruff: noqa: E501
# fmt: off
SIGNS = [(reason, pattern(sign)) for reason, sign in [
    (TASK, r".*(?:\b(?:you|your|please|above|below|instead)\b|\"\.\.\.\"|[=_{}<>]|\w\(|\b(?-i:it|that)$)"),
    (TASK, rf"{CALLING}.*\b(?:this(?! year| month| country)|these(?! days)|those|here|{one_or_more(WORK)})\b"),
    (TASK, rf"{I}\w+ (?:it|that|them|both|how|what|the (?:first|second|third|last|other))\b"),
    (TASK, rf"{NO_LIFE}{I}(?!\w+(?: like)? to (?:be|become|live) |need \w+ to){THINKING}"),
    (TASK, rf"{NOT_OWN}{I}(?:prefer|have|like(?! the \w+s$)|(?!{OF_LIFE}).+?(?<! in| at| to| on)(?<!during)) the\b"),
    (PASSING, r".*\b(?:today|tonight|tomorrow|yesterday|right now|yet|again|later|earlier|so far|in an hour|minutes (?:late|away|left)|have \w+ minutes)\b"),
    (PASSING, rf"{NO_LIFE}{AM}(?:{STATES}|(?!{LONG_RUNNING})\w{{2,}}ing\b)"),
    (PASSING, rf"{NO_LIFE}{I}(?:have (?:{ADVERB} |not |already )*)?(?!have got|was an? ){PAST}"),
    # "I restore classic cars" is a habit, and "I hit a snag" is not.
    (PASSING, rf"{NO_LIFE}{I}(?!{OF_LIFE})\w+ (?:an?|up|down|out|number|\d+)\b"),
    # Anything can be had for a moment: "I have a hunch", "my sauce has split".
    (PASSING, rf"{NOT_OWN}(?:{I}have (?:got )?an? |(?:my|our) (?!.* (?:is|are) (?:called |number |on |at )?(?-i:[A-Z\d$£€₹])))"),
    (PASSING, rf"{NO_LIFE}(?:my|our) (?:\S+ ){{1,3}}(?:is (?:\w{{2,}}ing|too|broken)|keeps|won'?t|hurts|rang|needs|wants)\b"),
]]
# fmt: on


def why_not_lasting(clause: str) -> str:
    """Why a clause is not worth keeping, or "" if it is. "I'm" must be spelt out as "I am"."""
    if not PERSONAL.match(clause) or TITLE.match(clause):
        return "it does not start like a statement about the user"
    return next((reason for reason, sign in SIGNS if sign.match(clause)), "")
