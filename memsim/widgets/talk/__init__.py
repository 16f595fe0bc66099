"""The chat that you can type in. `Talk` is the whole view, and other chats use its `ChatPane`."""

from memsim.widgets.talk.view import Talk

__all__ = ["Talk"]
