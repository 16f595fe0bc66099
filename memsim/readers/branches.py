"""Choosing one path through a chat in which edits and retries have made a tree."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from memsim.chat.blocks import LEFT_OUT
from memsim.readers.fields import as_text, time_of
from memsim.readers.notices import Notices


class Link(NamedTuple):
    """What places a message in the tree."""

    key: str = ""
    parent: str = ""
    speaker: str = ""
    time: Any = None


def link_of(fields: Mapping[str, Any]) -> Link:
    key, parent, speaker = (as_text(fields.get(name)).strip() for name in ("id", "parent", "role"))
    return Link(key, parent, speaker, fields.get("time"))


def branch(links: Sequence[Link], named: str, notices: Notices) -> Sequence[int]:
    """The positions of the messages on the branch that ends at `named`, or else on the newest."""
    keys = {link.key for link in links} - {""}
    if not any(link.parent in keys for link in links):
        return range(len(links))
    places = {link.key or f"#{place}": place for place, link in enumerate(links)}
    top = next((link for link in links if link.parent not in places), None)
    parents = {}
    for (key, place), before in zip(places.items(), ["", *places], strict=False):
        link = links[place]
        # A message with no link follows the one before it, unless it is a retry of the first.
        is_root = top and link.parent == top.parent and (top.parent or link.speaker == top.speaker)
        parents[key] = "" if is_root else link.parent or before
    newest = newest_leaf(parents, lambda key: time_of(links[places[key]].time))
    leaf = named if named in places else newest
    path = path_to(leaf, parents, notices)
    if leaf != named and len(path) < len(places):
        notices.add("Guessed that the newest branch is the one last shown, in # chat(s)")
    for _ in range(len(links) - len(path)):
        notices.tally(LEFT_OUT, "messages on abandoned branches")
    return [places[key] for key in path]


def newest_leaf(parents: Mapping[str, str], time: Callable[[str], float | None]) -> str:
    """The newest node that is nobody's parent. Of equals, the last in the file."""
    inner = set(parents.values())
    leaves = [node for node in parents if node not in inner] or list(parents)
    return max(reversed(leaves), key=lambda node: time(node) or 0.0, default="")


def path_to(leaf: str, parents: Mapping[str, str], notices: Notices) -> list[str]:
    """The nodes from the root down to `leaf`. A root's parent is "".

    Links alone give the order: a reply can be stamped earlier than its question.
    """
    path: dict[str, None] = {}
    node = leaf
    while node in parents and node not in path:
        path[node] = None
        node = parents[node]
    if node:
        notices.add("Read # chat(s) only back to a broken link, so earlier messages may be missing")
    return list(reversed(path))
