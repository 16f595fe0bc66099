"""What was skipped or guessed while reading, gathered so that a big export gives a few lines."""

from collections import Counter

from memsim.support.errors import MemsimError
from memsim.support.notices import Notice

EXAMPLES = 5  # places named in one line


class LoadNotice(Notice):
    """Something in a file was skipped or guessed."""


class UnusableChat(MemsimError):
    """One chat cannot be read without a guess. Others in the same file still can."""


class Notices:
    """Counts of each kind of event, with the first few places where it happened."""

    def __init__(self) -> None:
        self.file = ""  # set while reading one file of several
        self.place = ""  # the record being read
        self.refusal = ""  # why the first chat that was refused could not be read
        self._counts: Counter[str] = Counter()
        self._places: dict[str, list[str]] = {}
        self._tallies: dict[str, Counter[str]] = {}

    def add(self, event: str, detail: str = "") -> None:
        """Count an event. In its text, `#` stands for the count and `(s)` for a plural ending."""
        self._counts[event] += 1
        places = self._places.setdefault(event, [])
        place = " ".join(", ".join(filter(None, (self.file, self.place, detail))).split())
        if place and place not in places and len(places) <= EXAMPLES:
            places.append(place)

    def refuse(self, error: UnusableChat, title: str = "") -> None:
        """Count a chat that was left out whole. If no other loads, this is the file's refusal."""
        self.refusal = self.refusal or str(error)
        cause, _, remedy = str(error).rpartition(". ")
        detail = f"{quoted(title)}: {cause}" if title else cause
        self.add(f"Skipped # chat(s) that cannot be read as they are. {remedy}", detail)

    def tally(self, heading: str, kind: str) -> None:
        """Count something routine, whose place does not matter, by its kind."""
        self._tallies.setdefault(heading, Counter())[kind] += 1

    def lines(self) -> list[str]:
        """One line for each kind of event."""
        lines = []
        for event, count in self._counts.items():
            line = event.replace("#", f"{count:,}").replace("(s)", "" if count == 1 else "s")
            places = self._places[event]
            shown = [*places[:EXAMPLES], "and more"] if len(places) > EXAMPLES else places
            lines.append(f"{line} ({'; '.join(shown)})." if shown else f"{line}.")
        for heading, kinds in self._tallies.items():
            counts = [f"{kind} ({count:,})" for kind, count in kinds.most_common(EXAMPLES)]
            more = ", and more" if len(kinds) > EXAMPLES else ""
            lines.append(f"{heading}: {', '.join(counts)}{more}.")
        return lines


def quoted(value: object, most: int = 40) -> str:
    """A short piece of the user's file, safe to print on one line."""
    text = str(value)
    return repr(text if len(text) <= most else text[:most] + "...")
