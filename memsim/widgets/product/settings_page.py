"""The settings: custom instructions, the switches, the index, projects and assistants."""

from functools import partial

from memsim.account.access import ACCESS
from memsim.widgets.markup import counted, quiet
from memsim.widgets.product.page import Host, Page, group, offer
from memsim.widgets.screen import Screen
from memsim.widgets.view import Fold, choice, offer_if, row, switch

SWITCHES = {
    "save_facts": "Save new memories",
    "use_facts": "Use saved memories",
    "index_history": "Search past chats",
}
MODES = [("for every message", "always"), ("only when the model asks", "tool")]
_WAYS = {"minilm": "meaning", "minilm-topics-1": "meaning, with a guess at the subject"}
NEVER_FOUND = "What you say while this is off is never found, even after you switch it on again."
A_PROJECT = "A project is a folder of chats, with memories of its own."


class SettingsPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        account = self.account
        typed = {"hint": "Such as: Keep answers short.", "keep": True, "eager": True, "lines": 2}
        self.instructions = self.box("", "Save", lambda _: self.save(), **typed)
        self.controls = {name: switch(label) for name, label in SWITCHES.items()}
        self.controls["mode"] = choice("Look up memories", MODES)
        for name, control in self.controls.items():
            self.watch(control, partial(setattr, account, name))
        self.index = Screen()
        self.model = self.watch(
            choice("Search by", []), partial(account.use_embedding_model, wait=False)
        )
        self.project = self.watch(choice("Project", []))
        self.assistant = self.watch(choice("Assistant", []))
        self.saving = self.watch(
            switch("Save memories in this project"),
            lambda on: account.set_saving(self.project.value, on),
        )
        self.access = self.watch(
            choice("Its access to memories", ACCESS),
            lambda level: account.set_access(self.assistant.value, level),
        )
        self.new_project = self.box("", "Add", self._add_project, hint="A new project")
        self.new_assistant = self.box("", "Add", account.add_assistant, hint="A new assistant")
        save, use, search, mode = self.controls.values()
        upkeep = [self.button("Update the search", host.reindex), self.button("Wipe", self.wipe)]
        details = [self.index, row([self.model, *upkeep]).add_class("m-close")]
        self._a_project = row([self.project, self.saving])
        self.children = [
            group("Custom instructions", "These go into every request.", self.instructions),
            group("Saved memories", row([save, use, mode])),
            group("Past chats", search, NEVER_FOUND, Fold("More about the search", details)),
            group("Projects", A_PROJECT, self.new_project, self._a_project),
            group("Assistants", self.new_assistant, row([self.assistant, self.access])),
        ]

    def save(self) -> str:
        self.account.instructions = self.instructions.value
        return "The custom instructions are saved."

    def _add_project(self, name: str) -> str:
        return (
            f"Pick {self.account.add_project(name)} under Project on the Chat page to chat in it."
        )

    def wipe(self) -> None:
        question = "Never search the chats so far, and switch the search off? The chats stay."
        self.host.confirm(question, self.account.wipe_history)

    def refresh(self) -> None:
        account = self.account
        self.instructions.value = account.instructions
        for name, control in self.controls.items():
            control.value = getattr(account, name)
        ways = [(_WAYS.get(name, name), name) for name in account.embedding_models]
        offer(self.model, ways, account.embedding_model)
        projects = account.projects
        offer(self.project, projects, self.project.value)
        self.saving.value = projects.get(self.project.value, False)
        offer_if(self._a_project, projects)
        levels = {assistant.name: assistant.access for assistant in account.assistants}
        offer(self.assistant, levels, self.assistant.value)
        self.access.value = levels[self.assistant.value]
        words = f"The search can look through {counted(account.indexed_chunks, 'piece')} of chats."
        if waiting := account.awaiting_index:
            words += f" It is incomplete, with {waiting:,} still to read. Press Update the search."
        self.index.show(quiet(words))
