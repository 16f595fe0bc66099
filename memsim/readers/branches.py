"""Choosing one path through a chat in which edits and retries have made a tree."""

from collections.abc import Callable, Mapping

from memsim.readers.notices import Notices

LEFT_OUT = "Left out of the chats"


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
