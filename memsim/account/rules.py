"""The product's house rules: its limits, what it declines to save, and when its tool searches.

These are patterns over English wording. Real products leave such choices to a language model, and
only advise against telling it secrets.
"""

import re
from collections.abc import Iterable, Sequence

from memsim.chat.blocks import valid_text
from memsim.support.errors import MemsimError
from memsim.text.extractors import OWN_WORDS
from memsim.text.fact import Fact
from memsim.text.own_words import is_move
from memsim.text.statements import pattern

MOST_TAGS = 5
LONGEST_NAME = 80  # characters in a tag, a title, or the name of a project, assistant or file
LONGEST_MEMORY = 500

NO_SECRETS = "passwords, keys and card numbers don't belong in memory"
NO_ONE_OFFS = "one-off details don't belong in memory"
TOO_LONG = f"a memory has at most {LONGEST_MEMORY} characters"

SECRET_WORD = (
    r"\b(?:pass ?(?:words?|codes?|phrases?|keys?)|passwd|pwd?|pin|otp|cv[vc]|credentials|ssn"
    r"|(?:api|access|secret|private|ssh|licen[cs]e|encryption|recovery|aws|wi-?fi)[ _-]?keys?"
    r"|(?:api|access|auth|bearer|github|gitlab|slack|bot|session)[ _-]?token|client[ _-]secret"
    r"|(?:security|verification|recovery|backup|login|door|gate|alarm|safe|lock|unlock|wi-?fi|2fa"
    r"|access|one-time|locker) (?:codes?|combination)|(?:seed|recovery) phrase"
    r"|(?:social security|(?:credit|debit|bank) card|bank account) number)\b"
)
NOT_A_VALUE = (
    r"(?!(?:in|on|at|too|not|very|so|always|never|stored|kept|saved|written|weak|strong|long|short"
    r"|expired|wrong|managed|hard|easy|different|required)\s|(?:weak|strong|expired|wrong)\b\W*$)"
)
SECRETS = [
    # "My password for the bank is swordfish", but not "My password manager is Bitwarden".
    pattern(
        rf"{SECRET_WORD}(?: number| code)?(?: (?:for|to|of|on|at)(?: \S+){{1,5}}?)?"
        rf"(?: (?:is|are|was|to)\b(?: now)?:?|'s| ?[:=]| -) *+{NOT_A_VALUE}(\S+)"
    ),
    pattern(rf"{SECRET_WORD}(?: number| code)? ((?=\S{{0,40}}\d)\S{{2,}}\w|[\"'“]\S+)"),
    pattern(
        rf"(?<!\S)(\S+) (?:is|as|for) (?:my|the|our) (?:\S+ ){{0,2}}{SECRET_WORD}"
        r"(?=[.,!]|$| (?:for|to|and|on|at|everywhere)\b)"
    ),
    pattern(r"\b(?:code|combination) (?:for|to) (?:\S+ ){0,3}(?:door|safe|alarm|lock\w*) is (\S+)"),
    pattern(r"(?:[a-z]_(?:key|token|secret|password)|\btoken|\bsecret) ?[=:] ?(\S{6,})"),
    # "Key" and "token" are everyday words, so what follows must mix letters with digits.
    pattern(
        r"\b(?:key|token|secret|log-?in)(?: for \S+)?(?: is|:) (?:\S+ / )?"
        r"(?=\S{0,99}\d)(?=\S{0,99}[a-z])(\S{7,})"
    ),
    pattern(r"://[^\s:/@]+:([^\s@/]+)@"),
    re.compile(r"\b((?:[sr]k[-_]|gh[pousr]_|xox[a-z]-|hf_|glpat-|AKIA)[\w-]{12,})"),
    re.compile(r"(?<![\w/])(?=\w*\d)(?=\w*[a-z])(?=\w*[A-Z])(\w{32,})"),
    re.compile(r"(-----BEGIN [A-Z ]*PRIVATE KEY|\b\d{3}-\d\d-\d{4}\b)"),
]
CARD = re.compile(r"(?<![\d+])[2-6]\d{3}(?:[ -]?\d){11,12}(?!\d)")

DAYS_AWAY = pattern(
    r"(?<!from )(?<!of )\b(?:today|tonight|tomorrow|this (?:morning|afternoon|evening))\b"
)
RECURRING = pattern(
    r"\b(?:(?:every|each) (?:other )?(?:\w*day|night|morning|afternoon|evening|week|weekend|month"
    r"|year)|daily|nightly|weekly|monthly|always|from (?:now|then) on|onwards?)\b"
)
EVENT = r"(?:trip|holiday|vacation|flight|train|hotel|appointment|meeting|booking|visit|getaway)s?"
PASSING = pattern(
    r"\b(?:this|next|coming) (?:week|weekend|month|\w+day)\b"
    rf"|^(?!fav)(?:\S+ ){{0,2}}{EVENT}\b.* (?:is|are|starts|leaves) "
    rf"|\b(?:has|have|got|booked|planning|on) (?:an?|the) (?:\S+ ){{0,2}}{EVENT}\b"
    r"|(?:\bis|\bam|\bare|'m|'re) (?:(?:going|flying|travell?ing|heading|off) to|visiting)\b"
)
PERSONAL = pattern(
    r"\b(?:my|mine|our|about me|remember|remind me|last time|earlier|(?:did|do|am|have) i)\b"
)
IMPERSONAL = pattern(r"\bhow (?:do|did) i\b")


def refers_to_user(message: str) -> bool:
    """The default rule of tool mode: search if the message points at the user or the past.

    That is, if it says my, mine, our, about me, remember, remind me, last time or earlier, or asks
    "do I", "did I", "am I" or "have I", other than in "how do I".
    """
    return bool(PERSONAL.search(IMPERSONAL.sub("", message)))


def secrets_in(text: str) -> list[str]:
    """The parts of a text that look like a password, a key or a card number."""
    text = " ".join(text.replace("’", "'").split())
    found = [match[1].strip(".,;!?\"'“”") for rule in SECRETS for match in rule.finditer(text)]
    return found + [number for number in CARD.findall(text) if _passes_luhn(number)]


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def broken_rule(text: str) -> str:
    """The rule that no memory may break and this text does, or an empty string."""
    return TOO_LONG if len(text) > LONGEST_MEMORY else NO_SECRETS if secrets_in(text) else ""


def why_declined(fact: Fact, secrets: Sequence[str], asked: bool) -> str:
    """The rule that keeps a fact out of memory, given the `secrets` in the message it came from.

    A plan or a trip is saved if the user asks. What is over by tomorrow never is, unless it
    recurs or is a move.
    """
    # An extractor can reword a secret so that only its value gives it away.
    said = f"{fact.key} {fact.text}"
    if any(re.search(rf"(?i)(?<!\w){re.escape(s)}(?!\w)", said) for s in secrets if len(s) > 3):
        return NO_SECRETS
    # The user's own words could hold a secret in any phrasing, so unasked, a mention is enough.
    if fact.key.startswith(OWN_WORDS) and not asked and re.search(f"(?i){SECRET_WORD}", fact.text):
        return NO_SECRETS
    passing = fact.key.startswith("plan:") or PASSING.search(fact.text[:LONGEST_MEMORY])
    one_off = DAYS_AWAY.search(fact.text) or (passing and not asked)
    lasts = RECURRING.search(fact.text) or is_move(fact.text)
    return broken_rule(fact.text) or (NO_ONE_OFFS if one_off and not lasts else "")


def checked_text(what: str, text: object, may_be_empty: bool = False) -> str:
    if not isinstance(text, str):
        raise MemsimError(f"{what} must be text, not {text!r:.40}.")
    if not text.strip() and not may_be_empty:
        raise MemsimError(f"{what} cannot be empty.")
    return valid_text(text)


def checked_name(what: str, name: object) -> str:
    name = " ".join(checked_text(f"The {what} name", name).split())
    if len(name) > LONGEST_NAME:
        raise MemsimError(f"The {what} name can have at most {LONGEST_NAME} characters.")
    return name


def checked_memory(text: object) -> str:
    """A memory's text on one line, unless it breaks a rule."""
    line = " ".join(checked_text("A memory", text).split())
    if rule := broken_rule(line):
        raise MemsimError(f"Not saved: {rule}.")
    return line


def checked_tags(tags: object) -> list[str]:
    """Tags in lower case, each once. A string holds tags between commas."""
    if isinstance(tags, str):
        tags = [tag for tag in tags.split(",") if tag.strip()]
    if not isinstance(tags, Iterable):
        raise MemsimError(f"Tags are a list of words, not {tags!r:.40}.")
    names = [checked_memory(checked_name("tag", tag)) for tag in tags]
    unique = list(dict.fromkeys(name.lower() for name in names))
    if len(unique) > MOST_TAGS:
        raise MemsimError(f"A memory has at most {MOST_TAGS} tags, and this has {len(unique)}.")
    return unique


def checked_switch(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise MemsimError(f"{name} is True or False, not {value!r:.40}.")
    return value


def one_of(what: str, value: object, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise MemsimError(f"{what} must be one of {', '.join(choices)}, not {value!r:.60}.")
    return value
