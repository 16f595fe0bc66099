"""`memsim lesson`: write a notebook that teaches on the user's own chat."""

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from memsim.analysis.recall import IN_REQUEST
from memsim.chat.conversation import Conversation
from memsim.chat.probe import EXAMPLE
from memsim.chat.tokens import get_tokenizer
from memsim.commands.inputs import pick
from memsim.commands.lessons import jupyter_settings, trust
from memsim.commands.model_choice import writer_of
from memsim.commands.output import note, one_line
from memsim.commands.saved_outputs import run_and_keep_outputs
from memsim.own_lesson.budget import check_budget, teaching_budget
from memsim.own_lesson.notebook import notebook_of
from memsim.own_lesson.study import MEMORIES, Study
from memsim.own_lesson.written import SUFFIX, Written
from memsim.support.errors import MemsimError

MOST_TURNS = 500
MOST_QUESTIONS = 200
MOST_CHARACTERS = 1_000_000
LONGEST_WORD = 12  # characters on average. Beyond that, a text is not split by spaces.


def lesson(options: Namespace) -> None:
    out = Path(options.out or f"{Path(options.file).resolve().stem}.ipynb").expanduser()
    stored = out.with_name(out.stem + SUFFIX)
    if out.suffix != ".ipynb":
        raise MemsimError(f"The lesson is a notebook, so its name must end in .ipynb: {out}")
    model = writer_of(options)
    for file in [out, stored] if model else [out]:
        if file.exists() or file.is_symlink():
            raise MemsimError(f"{file} is there already, and is left as it is. Give another name.")
    chat, count = pick(options)
    if count > 1:
        note(f"there are {count:,} chats, and this lesson is on {chat.title!r}. See --chat.")
    chat = _teachable(chat)
    tokenizer = get_tokenizer(options.tokenizer or _usual_unit(chat)).name
    if (budget := options.budget) is None:
        budget = teaching_budget(chat, tokenizer)
    else:
        check_budget(chat, tokenizer, budget)
    out.parent.mkdir(parents=True, exist_ok=True)  # if this must fail, let it be before any call

    written = Written.by(model) if model else None
    study = Study(chat, budget, tokenizer, written.memories() if written else MEMORIES)
    if all(result.verdict == IN_REQUEST for each in study.results.values() for result in each):
        raise MemsimError(
            "No memory loses any of these answers, so there is nothing to show. Add a question "
            "about a detail that is said only once, early in the chat."
        )
    files = {stored: written.as_file()} if written else {}
    notebook = notebook_of(study, written, stored.name)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, jupyter_settings():
        for file, content in files.items():
            Path(folder, file.name).write_bytes(content)
        run_and_keep_outputs(notebook, Path(folder))
    files[out] = (nbformat.writes(notebook) + "\n").encode("utf-8")
    for file, content in files.items():
        with file.open("xb") as new:
            new.write(content)
    trust([files[out]])
    _report(study, out, stored if written else None)


def _teachable(chat: Conversation) -> Conversation:
    """The chat as its notebook will hold it, or advice on what it lacks."""
    if not chat.probes:
        raise MemsimError(
            "This chat has no test questions, and a lesson needs some to show what is lost. End "
            "its transcript with a line 'Questions:', and then five to ten lines such as "
            f"{EXAMPLE!r}. Ask about details from early and late in the chat, in the chat's own "
            "words for the answer. In JSON, put them in 'probes'."
        )
    size = sum(len(message.shown) for message in chat.messages)
    limits = {
        "turns": (len(chat.turns), MOST_TURNS),
        "test questions": (len(chat.probes), MOST_QUESTIONS),
        "characters": (size, MOST_CHARACTERS),
    }
    for what, (count, most) in limits.items():
        if count > most:
            raise MemsimError(f"A lesson can have {most:,} {what}, and this chat has {count:,}.")
    messages = [message.to_dict() for message in chat.messages]
    return Conversation.from_messages(messages, chat.title, chat.probes)


def _usual_unit(chat: Conversation) -> str | None:
    """Words need no download, so every laptop in a class gets the numbers that are in the text."""
    text = " ".join(message.content for message in chat.messages)
    return "words" if len(text) <= LONGEST_WORD * len(text.split()) else None


def _report(study: Study, out: Path, stored: Path | None) -> None:
    sent = ", ".join(
        f"{run.label()} {study.answers_sent(name)}" for name, run in study.runs.items()
    )
    lines = [
        f"Wrote {out}, at a budget of {study.budget:,} {study.full.unit}.",
        f"Answers sent, of {len(study.probes)}: {sent}.",
        f"Keep {stored.name} beside it: it has what the model wrote." if stored else "",
        "To open it, start `memsim lab`, and drag it into the list of files.",
        "It holds the whole chat, so take out anything private before you make one to share.",
    ]
    print("\n".join(one_line(line) for line in lines if line))
