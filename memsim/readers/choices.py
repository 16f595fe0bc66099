"""What the caller says about a file: which columns to read, and whose label is the user's.

A row is rewritten with the names and labels that memsim knows, and is then read like any other.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from memsim.readers.fields import id_of, keys_by_field, plain_label, report_unread
from memsim.readers.notices import Notices, quoted
from memsim.readers.speakers import known_role
from memsim.support.errors import MemsimError, as_list

# For each argument: a heading that memsim knows, and the fields whose other columns it beats.
HEADINGS = {"chat": "conversation_id", "role": "role", "content": "content"}
BEATS = {"chat": ["chat"], "role": ["role", "by_user"], "content": ["text"]}
HOW_TO_CHOOSE = (
    "Name a table's columns with chat=, role= and content=, and the user's label with user= (in "
    "a command: --chat, --role, --content and --user)"
)
MOST_LISTED = 30


class Choices:
    """The arguments of one load, and the labels that `user` has been compared with."""

    def __init__(
        self, chat: Any = None, role: Any = None, content: Any = None, user: Any = None
    ) -> None:
        given = {"chat": chat, "role": role, "content": content}
        self.columns = {what: heading_of(name) for what, name in given.items() if name is not None}
        self.users = {} if user is None else {_key(label): label for label in as_list(user)}
        self.labels: dict[str, Any] = {}  # in all the files
        self.file_labels: dict[str, Any] = {}  # in the one that is being read
        if user is not None and (not self.users or "" in self.users):
            raise MemsimError("Give the user's label, such as 'Customer', or a list of labels.")
        if len(set(map(plain_label, self.columns.values()))) < len(self.columns):
            raise MemsimError("The chat, the role and the content each need a column of their own.")

    def __bool__(self) -> bool:
        return bool(self.columns or self.users)

    def refusal(self, kind: str) -> MemsimError:
        """For a kind of file to which the arguments do not apply."""
        given = [*self.columns] or ["user"]
        lacks = "has no columns" if self.columns else "already says who the user is"
        options = " and ".join(f"{what}= (--{what})" for what in given)
        return MemsimError(f"it is {kind}, which {lacks}. Leave out {options}")

    def found_in(self, headings: Iterable[str]) -> dict[str, str]:
        """For each argument whose column is among these, its heading as the table spells it."""
        headings = list(headings)
        spelled = {plain_label(heading): heading for heading in reversed(headings)}
        return {
            what: name if name in headings else spelled[plain_label(name)]
            for what, name in self.columns.items()
            if plain_label(name) in spelled
        }

    def renamed(self, headings: Sequence[str]) -> list[str]:
        """The headings under which to read the columns. One that a named column beats has none."""
        found = self.found_in(headings)
        if self.users and "role" not in found:
            known = keys_by_field(tuple(x for x in headings if x not in found.values()))
            if usual := known.get("role") or known.get("by_user"):
                found["role"] = usual[0]
        names: dict[str, str] = {}
        for what in found:
            names |= {x: "" for x in headings if keys_by_field((x,)).keys() & set(BEATS[what])}
        for what, heading in found.items():
            own = BEATS[what][:1] if self.users else BEATS[what]  # a flag then holds labels
            is_known = keys_by_field((heading,)).keys() & set(own)
            names[heading] = heading if is_known else HEADINGS[what]
        return [names.get(heading, heading) for heading in headings]

    def checked(self, headings: Sequence[str]) -> dict[str, str]:
        """Each heading with its new name. A table that lacks a column that is needed is refused."""
        columns = f"its columns are {_listed(headings)}"
        found = self.found_in(headings)
        if missing := [name for what, name in self.columns.items() if what not in found]:
            raise MemsimError(f"it has no column {_listed(missing)}: {columns}")
        names = self.renamed(headings)
        if not self.can_read(names):
            needs = "role and content" + ("" if self else ", or prompt and response")
            raise MemsimError(f"{columns}, but a table needs {needs}. {HOW_TO_CHOOSE}")
        return dict(zip(headings, names, strict=True))

    def can_read(self, names: Sequence[str]) -> bool:
        """Whether columns with these names make a row for each message, or for each exchange."""
        fields = keys_by_field(tuple(names)).keys()
        if "text" in fields and fields & {"role", "by_user"}:
            return True
        needs_speakers = self.users or self.columns.keys() - {"chat"}
        return fields >= {"prompt", "response"} and not needs_speakers

    def row(
        self, cells: Mapping[str, Any], names: Mapping[str, str], notices: Notices
    ) -> dict[str, Any]:
        """A row under its new names, with its speaker's role if the user's label is known."""
        row = {names[heading]: cell for heading, cell in cells.items() if names[heading]}
        if beaten := {heading: cell for heading, cell in cells.items() if not names[heading]}:
            report_unread({"raw": beaten}, "", notices, *row.values())
        for name in keys_by_field(tuple(row)).get("role", []) if self.users else []:
            row[name] = self.role_of(row[name])
        return row

    def role_of(self, label: Any) -> str:
        """Whoever is not the user, the system or a tool is the assistant."""
        if isinstance(label, dict):  # an author, as in {"role": "agent", "name": "Ines"}
            label = label.get("role")
        if not (key := _key(label)):
            return ""
        self.file_labels.setdefault(key, label)
        if key in self.users:
            return "user"
        is_kept = known_role(key) in ("system", "tool") or key == "function_call"
        return key if is_kept else "assistant"

    def roles_of(self, labels: Sequence[str]) -> dict[str, str]:
        """The role of each label in a transcript. Empty if the user's label was not given."""
        roles = {label: str(known_role(self.role_of(label))) for label in labels if self.users}
        self.end_file()
        return roles

    def end_file(self) -> None:
        """Refuse a file that has none of the user's labels."""
        labels, self.file_labels = self.file_labels, {}
        self.labels |= labels
        if labels and labels.keys().isdisjoint(self.users):
            raise _no_label(self.users.values(), labels.values())

    def end_load(self) -> None:
        """Refuse a label that no file has. A slip would give the user's words to the assistant."""
        if unused := [label for key, label in self.users.items() if key not in self.labels]:
            raise _no_label(unused, self.labels.values())


def heading_of(name: Any) -> str:
    """A column's name as text. In a DataFrame, it may be a number or have several levels."""
    return " ".join(map(str, name if isinstance(name, tuple) else [name])).strip()


def _key(label: Any) -> str:
    """True, "TRUE", 1 and 1.0 are one label, as saving a table can turn one into another."""
    text = "" if label is None or label != label else id_of(plain_label(str(label)))
    return {"true": "1", "false": "0"}.get(text, text)


def _no_label(missing: Iterable[Any], labels: Iterable[Any]) -> MemsimError:
    return MemsimError(f"no message has the label {_listed(missing)}: it has {_listed(labels)}")


def _listed(names: Iterable[Any]) -> str:
    shown = list(map(quoted, names))
    return ", ".join(shown[:MOST_LISTED]) + (" and more" if shown[MOST_LISTED:] else "")
