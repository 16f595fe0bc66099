"""Words that open a line with a colon and are nobody's name, as in "Note:" and "Step 1:"."""

import re

HEADINGS = set(
    """note nb ps tip hint warning caution important remember reminder update edit example step
    summary tldr result error exception traceback fix cause reason problem issue task goal context
    background detail overview verdict pro con why how what when where who however also first
    second third next then finally before after idea advice plan rule code text quote draft
    original corrected formal casual meaning english french german spanish
    name id title subject topic to from cc re date time day week today tomorrow deadline status
    source link url file exported created updated ticket order number reference email phone
    address age total price cost budget ingredient method serves breakfast lunch dinner snack
    morning afternoon evening monday tuesday wednesday thursday friday saturday sunday hour
    nota hinweis achtung beispiel remarque exemple ejemplo paso schritt étape 注 注意 例""".split()
)
ABSTRACT_NOUN = re.compile(r".{2,}(tion|sion)")  # such as "option" and "conclusion"


def is_heading(label: str) -> bool:
    """Whether the label's first or last word is such a word, or the plural of one."""
    words = re.findall(r"[^\W\d_]+", label[:100].casefold().replace(".", ""))
    ends = {form for word in words[:1] + words[-1:] for form in (word, word.removesuffix("s"))}
    return any(word in HEADINGS or ABSTRACT_NOUN.fullmatch(word) for word in ends)
