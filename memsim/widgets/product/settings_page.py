"""The settings: custom instructions, the switches, the index, projects and assistants."""

from functools import partial

from memsim.account.access import ACCESS
from memsim.widgets.markup import paragraph
from memsim.widgets.product.page import Host, Page, menu, note, offer
from memsim.widgets.view import row, switch

SWITCHES = {
    "save_facts": "Save memories",
    "use_facts": "Use saved memories",
    "index_history": "Search past chats",
}
MODES = [("in every request", "always"), ("a tool", "tool")]
_WAYS = {"minilm": "meaning", "minilm-topics-1": "meaning and topic"}


class SettingsPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        account = self.account
        hint = "Custom instructions: only you write these"
        self.instructions = self.box(hint, "Save", lambda _: self.save(), keep=True, lines=2)
        self.controls = {name: switch(label) for name, label in SWITCHES.items()}
        self.controls["mode"] = menu("Memory is", MODES)
        for name, control in self.controls.items():
            self.watch(control, partial(setattr, account, name))
        self.index = note()
        self.model = self.watch(menu("Search by"), partial(account.use_embedding_model, wait=False))
        self.project = self.watch(menu("Project"))
        self.assistant = self.watch(menu("Assistant"))
        self.saving = self.watch(
            switch("saves memories"), lambda on: account.set_saving(self.project.value, on)
        )
        self.access = self.watch(
            menu("has access", ACCESS),
            lambda level: account.set_access(self.assistant.value, level),
        )
        self.new_project = self.box("A new project", "Add", self._add_project, width=200)
        self.new_assistant = self.box("A new assistant", "Add", account.add_assistant, width=200)
        self.children = [
            self.instructions,
            row(self.controls[name] for name in SWITCHES),
            self.controls["mode"],
            row([self.new_project, self.new_assistant]),
            row([self.project, self.saving]),
            row([self.assistant, self.access]),
            row([self.model, self.button("Re-index", host.reindex)]),
            row([self.index, self.button("Wipe", self.wipe)]),
        ]

    def save(self) -> str:
        self.account.instructions = self.instructions.value
        return "The custom instructions are saved."

    def _add_project(self, name: str) -> str:
        return f"Pick {self.account.add_project(name)} under Project on the Chat tab to chat in it."

    def wipe(self) -> None:
        question = "Empty the index of past chats, and stop searching them? The chats stay."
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
        self.saving.disabled = self.project.disabled = not projects
        levels = {assistant.name: assistant.access for assistant in account.assistants}
        offer(self.assistant, levels, self.assistant.value)
        self.access.value = levels[self.assistant.value]
        words = f"Pieces of past chats in the index: {account.indexed_chunks:,}."
        if waiting := account.awaiting_index:
            words += f" Search is incomplete: {waiting:,} to re-index."
        self.index.value = paragraph(words)._repr_html_()
