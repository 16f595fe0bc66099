"""A chat product's memory features, built from the same mechanisms as the simulator."""

from memsim.account.account import Account
from memsim.account.chat import Chat
from memsim.account.importing import IMPORT_PROMPT, ImportItem
from memsim.account.records import Exchange, SavedMemory, Step

__all__ = ["IMPORT_PROMPT", "Account", "Chat", "Exchange", "ImportItem", "SavedMemory", "Step"]
