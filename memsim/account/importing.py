"""Bring memories from another assistant: copy a prompt, paste its answer, review, and store."""

import json
import re
import warnings
from dataclasses import dataclass

from memsim.account.rules import broken_rule, checked_text
from memsim.support.errors import MemsimError
from memsim.support.notices import Notice
from memsim.text.statements import pattern

LONGEST_PASTE = 16_384  # characters
MOST_ITEMS = 50
CATEGORIES = ("Profile", "Working style", "Active work", "Team & contacts", "Rules")

IMPORT_PROMPT = (
    "List what you have saved or learnt about me, so that I can take it to another assistant. "
    "Write one short fact a line, each starting with a dash, under these headings: "
    f"{', '.join(CATEGORIES)}. Leave out passwords, keys and one-off details. Add nothing else."
)

# For a line under none of our headings. The first match wins, and the rest is Profile.
SIGNS = {
    "Rules": pattern(r"^(?:always|never|do not|don't|avoid)\b|\b(?:must|rules?|instructions?)\b"),
    "Team & contacts": pattern(
        r"\b(?:team\w*|colleagues?|co-?workers?|(?<!a )manager is|boss|contacts?|reports to"
        r"|works with|mentor|supervisor)\b|\w@\w"
    ),
    "Active work": pattern(
        r"\b(?:working on|projects?|deadline|building|preparing|launch\w*|migrating|goals?)\b"
    ),
    "Working style": pattern(
        r"\b(?:prefer\w*|style|tone|concise|answers|replies|responses|bullet|uses|tools|workflow)\b"
    ),
}
BULLET = re.compile(r"(?:[-*+–—]\s+|[•·]\s*|\d{1,3}[.)]\s+)(?:\[[ xX]\]\s*)?")
DATED = pattern(r"^\[(?:[\d/. -]+|unknown|no date)\]\s*[-–—:.]?\s*")
JSON = re.compile(r'\s*(?:```\w*\s*)?(\{\s*"|\[\s*[{"])')


@dataclass
class ImportItem:
    """One line under review. Change `text`, `category` or `ticked` before importing.

    Only a line of our own export has a `scope`, which is `local` if it is an assistant's own list.
    """

    text: str
    category: str | None = "Profile"
    ticked: bool = True
    scope: str | None = None
    tags: tuple[str, ...] = ()
    verified: bool = False
    local: bool = False

    @property
    def problem(self) -> str:
        """The rule that keeps this line from being stored, or an empty string."""
        return broken_rule(" ".join(self.text.split()))


def review(pasted: str) -> list[ImportItem]:
    """The lines of an assistant's answer, or of an export. Any that break a rule start unticked."""
    pasted = checked_text("The pasted answer", pasted).lstrip("\ufeff")
    if found := JSON.match(pasted):
        return _exported(pasted[found.start(1) :].rstrip().rstrip("`"))
    if len(pasted) > LONGEST_PASTE:
        raise MemsimError(
            f"An import takes at most {LONGEST_PASTE:,} characters, and this has {len(pasted):,}."
        )
    lines = [" ".join(line.split()) for line in pasted.splitlines()]
    lines = [line for line in lines if re.search(r"\w", line) and not line.startswith("```")]
    listed = any(BULLET.match(line) and not _category(_bare(line)) for line in lines)
    items: dict[str, ImportItem] = {}
    heading, ticked = None, 0
    for line in lines:
        text = _bare(line)
        label, _, rest = text.partition(":")
        bold = line.startswith("**") and line.endswith("**") and len(text.split()) <= 4
        if _category(text) or line.startswith("#") or text.endswith(":") or bold:
            heading = _category(text)
            continue
        if own := _category(label):
            text = rest.strip()
        guess = next((name for name, sign in SIGNS.items() if sign.search(text)), "Profile")
        item = ImportItem(text, own or heading or guess)
        if text and items.setdefault(text.casefold(), item) is item:
            chatter = listed and not BULLET.match(line) and not own  # "Hope that helps!"
            wanted = not (item.problem or chatter)
            item.ticked = wanted and ticked < MOST_ITEMS
            ticked = ticked + wanted
    if not items:
        raise MemsimError("The pasted answer has no lines to import, only headings or marks.")
    if ticked > MOST_ITEMS:
        left = f"{ticked - MOST_ITEMS:,} more start unticked. Import those in another run"
        warnings.warn(f"An import stores at most {MOST_ITEMS} lines, so {left}.", Notice, 2)
    return list(items.values())


def _exported(text: str) -> list[ImportItem]:
    items = []
    try:
        export = json.loads(text)
        for row in {1: export["memories"]}[export["version"]]:
            words = row["text"]
            scope = row["scope"]
            tags = tuple(row["tags"])
            ticked = not broken_rule(words)
            local = scope in export.get("local", ())
            item = ImportItem(words, row["category"], ticked, scope, tags, row["verified"], local)
            items.append(item)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise MemsimError(
            "That is JSON, but not a whole version 1 memories.json. Give one fact a line."
        ) from None
    return items


def _bare(line: str) -> str:
    line = line.lstrip("# ").replace("**", "")
    bullet = BULLET.match(line)
    return DATED.sub("", line[bullet.end() :] if bullet else line).strip()


def _category(text: str) -> str | None:
    name = re.sub(r"^\W+|\W+$", "", text).casefold().replace(" and ", " & ")
    return next((category for category in CATEGORIES if category.casefold() == name), None)
