"""Who may read and write what. Projects, assistants, surfaces and switches all end up here.

Every memory and every chat belongs to one scope: global, a project, or local to one assistant.
"""

from dataclasses import dataclass

from memsim.account.records import Assistant
from memsim.account.rules import checked_name, checked_switch, one_of
from memsim.account.schema import GLOBAL
from memsim.account.store import Store
from memsim.support.errors import MemsimError

ACCESS = ("off", "read-only", "full")
SAVING_IS_OFF = "saving facts is switched off"
IS_TEMPORARY = "this is a temporary chat"


@dataclass(frozen=True)
class Reach:
    """What one chat may do just now. Each `no_...` is the reason why not, or empty."""

    no_saving: str
    no_forgetting: str
    own: tuple[str, ...] = ()  # the scopes whose memories it may change
    facts: tuple[str, ...] = ()  # the scopes whose memories it is told
    history: tuple[str, ...] = ()  # the scopes whose past chats it can recall
    indexed: bool = False
    no_reading: str = ""


TEMPORARY = Reach(IS_TEMPORARY, IS_TEMPORARY, no_reading=IS_TEMPORARY)


def reach(store: Store, scope: str, name: str) -> Reach:
    """The reach of a chat that is in `scope`, with the assistant called `name`."""
    assistant = find_assistant(store, name)
    desktop = find_assistant(store, assistant.paired_with or name)
    access = min(assistant.access, desktop.access, key=ACCESS.index)
    limited = "" if access == "full" else f"this assistant's access to memory is {access}"
    if access == "off":
        return Reach(limited, limited, no_reading=limited)
    own = tuple(dict.fromkeys([desktop.home, scope]))
    linked = (desktop.link,) if desktop.link else ()
    facts = store.setting("use_facts", True)
    history = store.setting("index_history", True)
    return Reach(
        no_saving=limited or why_no_saving(store, scope),
        no_forgetting=limited,
        own=own,
        facts=own + linked if facts else (),
        history=own if history else (),
        indexed=history and not limited,
        no_reading="" if facts else "using facts is switched off",
    )


def why_no_saving(store: Store, scope: str) -> str:
    if not store.setting("save_facts", True):
        return SAVING_IS_OFF
    saving = store.value("SELECT saving FROM scopes WHERE name = ?", scope)
    return "" if saving else f"{SAVING_IS_OFF} in this project"


def known_scope(store: Store, name: object, kind: str | None = None) -> str:
    """The name of a scope that exists, and is of this `kind` if one is given."""
    names = store.rows("SELECT name FROM scopes WHERE kind = coalesce(?, kind)", kind)
    if not names:
        raise MemsimError(f"There is no {kind} called {name!r:.60}: start a chat in it first.")
    what = kind or "scope"
    return one_of(f"The {what}", checked_name(what, name), [row[0] for row in names])


def ensure_project(store: Store, name: object) -> str:
    """A project comes into being when it is first named."""
    name = checked_name("project", name)
    store.run("INSERT OR IGNORE INTO scopes (name, kind) VALUES (?, 'project')", name)
    if store.value("SELECT kind FROM scopes WHERE name = ?", name) != "project":
        raise MemsimError(f"The name {name!r} is taken by a scope that is not a project.")
    return name


def assistants(store: Store) -> list[Assistant]:
    columns = "name, access, home, link, paired_with"
    return [Assistant(*row) for row in store.rows(f"SELECT {columns} FROM assistants")]


def find_assistant(store: Store, name: object) -> Assistant:
    known = {assistant.name: assistant for assistant in assistants(store)}
    return known[one_of("The assistant", checked_name("assistant", name), list(known))]


def add_assistant(
    store: Store, name: str, local: bool = False, paired_with: str | None = None
) -> None:
    name = checked_name("assistant", name)
    home = GLOBAL
    if any(assistant.name == name for assistant in assistants(store)):
        raise MemsimError(f"There is already an assistant called {name!r}.")
    if checked_switch("local", local) and paired_with is not None:
        raise MemsimError("A remote client has its desktop's memory, so it cannot also be local.")
    if local:
        if store.rows("SELECT 1 FROM scopes WHERE name = ?", name):
            raise MemsimError(f"A local assistant cannot share the name of the scope {name!r}.")
        store.run("INSERT INTO scopes (name, kind) VALUES (?, 'local')", home := name)
    if paired_with is not None:
        desktop = find_assistant(store, paired_with)
        if desktop.paired_with:
            raise MemsimError(f"{desktop.name} is itself a remote client: pair with a desktop.")
        home, paired_with = desktop.home, desktop.name
    store.run("INSERT INTO assistants VALUES (?, 'full', ?, NULL, ?)", name, home, paired_with)


def link_project(store: Store, name: str, project: str | None) -> None:
    assistant = find_assistant(store, name)
    if assistant.home != assistant.name or assistant.home == GLOBAL:
        raise MemsimError(f"Only a local assistant takes a project link, and {name} is not one.")
    link = None if project is None else known_scope(store, project, "project")
    store.run("UPDATE assistants SET link = ? WHERE name = ?", link, assistant.name)


def scope_for_chat(store: Store, name: str, project: str | None) -> str:
    """The scope of a new chat. An assistant that is new follows the account, with full access."""
    if all(assistant.name != name for assistant in assistants(store)):
        add_assistant(store, name)
    home = find_assistant(store, name).home
    if project is not None and home != GLOBAL:
        raise MemsimError(f"{name} works locally, and sees a project only through link_project.")
    return home if project is None else ensure_project(store, project)
