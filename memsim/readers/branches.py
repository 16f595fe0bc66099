"""The order of a chat's messages: one path if edits and retries have made a tree."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from memsim.chat.blocks import LEFT_OUT
from memsim.readers.fields import as_text, id_of, parsed
from memsim.readers.notices import Notices, UnusableChat
from memsim.readers.speakers import known_role
from memsim.readers.times import time_of


class Link(NamedTuple):
    """What places a message in the tree."""

    key: str = ""
    parent: str = ""
    speaker: str = ""
    time: Any = None
    number: int | None = None
    children: tuple[str, ...] = ()


def link_of(fields: Mapping[str, Any]) -> Link:
    key, parent, speaker = (id_of(fields.get(name)) for name in ("id", "parent", "role"))
    digits = id_of(fields.get("number"))[:20]
    number = int(digits) if digits.isdecimal() else None
    listed = parsed(fields.get("children"))
    children = tuple(filter(None, map(as_text, listed))) if isinstance(listed, list) else ()
    return Link(key, parent, speaker, fields.get("time"), number, children)


def branch(links: Sequence[Link], named: str, notices: Notices) -> Sequence[int]:
    """The positions of the messages on the branch that ends at `named`, or else on the newest."""
    keys = {link.key for link in links} - {""}
    if above := {child: link.key for link in links for child in link.children}:
        links = [link._replace(parent=link.parent or above.get(link.key, "")) for link in links]
    if not any(link.parent in keys for link in links):
        return _in_order(links, notices)
    places = {link.key or f"#{place}": place for place, link in enumerate(links)}
    top = next((link for link in links if link.parent not in places), None)
    # Some tables link only each reply to its question. Those questions are not all retries.
    asked = [link.parent for link in links if top and link.speaker == top.speaker]
    retrying = top.speaker if top and (len(asked) < 3 or any(asked)) else None
    parents = {}
    for (key, place), before in zip(places.items(), ["", *places], strict=False):
        link = links[place]
        # A message with no link follows the one before it, unless it is a retry of the first.
        is_root = top and link.parent == top.parent and (top.parent or link.speaker == retrying)
        parents[key] = "" if is_root else link.parent or before
    newest = newest_leaf(parents, lambda key: time_of(links[places[key]].time))
    leaf = named if named in places else newest
    path = path_to(leaf, parents, places, notices)
    if leaf != named and len(path) < len(places):
        notices.add("Guessed that the newest branch is the one last shown, in # chat(s)")
    for _ in range(len(links) - len(path)):
        notices.tally(LEFT_OUT, "messages on abandoned branches")
    return [places[key] for key in path]


def _in_order(links: Sequence[Link], notices: Notices) -> Sequence[int]:
    """Undo a sort by some other column, if the speakers then take turns at least as well."""
    as_given = range(len(links))
    numbers = [link.number for link in links]
    by_number = None not in numbers
    keys: list[Any] = numbers if by_number else [time_of(link.time) for link in links]
    if None in keys or keys == sorted(keys):
        return as_given
    roles = [known_role(link.speaker) for link in links]

    def repeats(places: Sequence[int]) -> int:
        return sum(roles[a] == roles[b] for a, b in pairwise(places))

    places = sorted(as_given, key=lambda n: (keys[n], roles[n] != "system", roles[n] != "user"))
    asked = [key for key, role in zip(keys, roles, strict=True) if role == "user"]
    better = repeats(places) < repeats(as_given)
    as_good = repeats(places) == repeats(as_given)
    if by_number and len(set(asked)) < len(asked):
        raise UnusableChat(
            "its turn numbers start again, so it may be several chats. Give each chat's messages "
            "a conversation_id, or remove the numbers"
        )
    if better or (by_number and as_good):  # times alone are weaker evidence
        notices.add(f"Sorted the messages of # chat(s) by {'number' if by_number else 'time'}")
        return places
    if asked not in (sorted(asked), sorted(asked, reverse=True)):
        notices.add("Kept the file's order in # chat(s) whose times or numbers disagree with it")
    return as_given


def newest_leaf(parents: Mapping[str, str], time: Callable[[str], float | None]) -> str:
    """The newest node that is nobody's parent. Of equals, the last in the file."""
    inner = set(parents.values())
    leaves = [node for node in parents if node not in inner] or list(parents)
    return max(reversed(leaves), key=lambda node: time(node) or 0.0, default="")


def path_to(
    leaf: str, parents: Mapping[str, str], spoken: Collection[str], notices: Notices
) -> list[str]:
    """The nodes from the root down to `leaf`. A root's parent is "". `spoken` hold messages.

    Links alone give the order: a reply can be stamped earlier than its question.
    """
    path: dict[str, None] = {}
    node = leaf
    while node in parents and node not in path:
        path[node] = None
        node = parents[node]
    if node and not _below({node, *path}, parents).issuperset(spoken):
        raise UnusableChat(
            "a broken link cuts off some of its messages. Export it again, without changing it"
        )
    if node:
        notices.add("Found a broken link in # chat(s), so the file may lack earlier messages")
    return list(reversed(path))


def _below(tops: set[str], parents: Mapping[str, str]) -> set[str]:
    """Those nodes, and all that hang from them."""
    children = defaultdict(list)
    for node, parent in parents.items():
        children[parent].append(node)
    found = list(tops)
    for node in found:
        found += children.pop(node, [])
    return set(found)
