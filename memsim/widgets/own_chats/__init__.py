"""The app for your own chats. app.py has its controls, and each page has a file of its own."""

from memsim.widgets.own_chats.app import OwnChats

__all__ = ["OwnChats"]
