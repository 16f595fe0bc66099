"""The settings: custom instructions, the switches, the index, projects and assistants."""

from functools import partial

from memsim.account.access import ACCESS
from memsim.widgets.markup import paragraph
from memsim.widgets.product.page import Host, Page, area, menu, note, offer
from memsim.widgets.view import row, switch

SWITCHES = {
    "save_facts": "Save facts",
    "use_facts": "Use facts",
    "index_history": "Index and recall past chats",
}
MODES = [("in every request", "always"), ("a tool", "tool")]


class SettingsPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        account = self.account
        self.stored = ""
        self.instructions = area("Custom instructions: only you write these", 2)
        self.controls = {name: switch(label) for name, label in SWITCHES.items()}
        self.controls["mode"] = menu("Memory is", MODES)
        for name, control in self.controls.items():
            self.watch(control, partial(setattr, account, name))
        self.index = note()
        self.model = self.watch(menu("Search by"), partial(account.use_embedding_model, wait=False))
        self.project, self.assistant = self.watch(menu("Project")), self.watch(menu("Assistant"))
        self.saving = self.watch(
            switch("saves facts"), lambda on: account.set_saving(self.project.value, on)
        )
        self.access = self.watch(
            menu("has access", ACCESS),
            lambda level: account.set_access(self.assistant.value, level),
        )
        self.children = [
            self.instructions,
            row([self.button("Save instructions", self.save)]),
            row(self.controls[name] for name in SWITCHES),
            self.controls["mode"],
            row([self.project, self.saving]),
            row([self.assistant, self.access]),
            row([self.model, self.button("Re-index", account.reindex)]),
            row([self.index, self.button("Wipe", self.wipe)]),
        ]

    def save(self) -> str:
        self.account.instructions = self.instructions.value
        return "The custom instructions are saved."

    def wipe(self) -> None:
        question = "Delete the chunks of past chats, and stop indexing? The chats stay."
        self.host.confirm(question, self.account.wipe_history)

    def refresh(self) -> None:
        account = self.account
        if account.instructions != self.stored:  # leave a draft alone
            self.instructions.value = self.stored = account.instructions
        for name, control in self.controls.items():
            control.value = getattr(account, name)
        offer(self.model, account.embedding_models, account.embedding_model)
        projects = account.projects
        offer(self.project, projects, self.project.value)
        self.saving.value = projects.get(self.project.value, False)
        self.saving.disabled = self.project.disabled = not projects
        levels = {assistant.name: assistant.access for assistant in account.assistants}
        offer(self.assistant, levels, self.assistant.value)
        self.access.value = levels[self.assistant.value]
        words = f"Chunks of past chats: {account.indexed_chunks:,}."
        if waiting := account.awaiting_index:
            words += f" Search is incomplete: {waiting:,} to re-index."
        self.index.value = paragraph(words)._repr_html_()
