"""The `memsim` command: its options, and how it ends. The work is done in memsim/commands/."""

import argparse
import errno
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from memsim.analysis.comparison import DEFAULT_BUDGETS, DEFAULT_MEMORIES
from memsim.chat.examples import ALL_EXAMPLES
from memsim.commands.output import FORMATS, note
from memsim.memory.names import MEMORIES
from memsim.support.errors import MemsimError
from memsim.support.notices import gathered_notices

MEMORY_HELP = (
    f"{', '.join(MEMORIES)}, or several joined by +. "
    "Two take settings: window:drop=0.5, window:split_turns and clear:in_steps"
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        note(f"{message}. See `{self.prog} --help`.")
        raise SystemExit(2)


class NumberOrColumn(argparse.Action):
    """`--chat 3` sets `chat`, and `--chat ticket` sets `chat_column`."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        if not re.fullmatch(r"[-+.\d\s]*", value):
            options.chat_column = value
            return
        try:
            options.chat = _whole(value)
        except argparse.ArgumentTypeError as error:
            raise argparse.ArgumentError(self, str(error)) from None


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a console may lack a character of a title
            stream.reconfigure(errors="backslashreplace")
    try:
        with gathered_notices() as said:
            status = _run(arguments)
        for notice in said:
            note(notice)
        sys.stdout.flush()
    except MemsimError as error:
        note(str(error))
        return 1
    except KeyboardInterrupt:
        note("stopped.")
        return 130
    except OSError as error:
        return _system_error(error)
    return status


def _run(arguments: Sequence[str] | None) -> int:
    parser = build_parser()
    try:
        options = parser.parse_args(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    if "work" not in options:
        parser.print_help()
        return 0
    module, _, function = options.work.partition(".")  # imported late, so that each starts quickly
    return getattr(import_module(f"memsim.commands.{module}"), function)(options) or 0


def _system_error(error: OSError) -> int:
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again as it exits, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    closed_on_windows = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    if isinstance(error, BrokenPipeError) or closed_on_windows:
        return 141  # a reader such as `head` has seen enough
    note(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
    return 1


def build_parser() -> Parser:
    about = "Learn why a chat assistant remembers, forgets and costs what it does."
    parser = Parser(prog="memsim", description=about)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, work: str, about: str) -> Parser:
        added = commands.add_parser(name, help=about, description=about)
        added.set_defaults(work=work)
        return added

    lab = command("lab", "servers.lab", "open the lessons in JupyterLab")
    lab.add_argument("folder", nargs="?", metavar="FOLDER", help="where to keep your own copies")
    lab.add_argument("--copy-only", action="store_true", help="copy the lessons, and start nothing")
    app = command("app", "servers.app", "open the playground, with no code showing")
    for server in (lab, app):
        server.add_argument("--no-browser", action="store_true", help="only print the address")
        server.add_argument("--port", type=_port, metavar="N", help="default: a free one")
        _add_model_options(server)

    command("doctor", "health.doctor", "check the set-up, and say how to fix it")
    fetch = command("fetch", "health.fetch", "download the vocabulary and the embedding model")
    fetch.add_argument("--tokenizer", metavar="NAME", help="download only this vocabulary")
    fetch.add_argument("--from", dest="source", metavar="FOLDER", help="first copy from this cache")

    export = command("export", "export.export", "write the lessons as a static site")
    export.add_argument(
        "folder", nargs="?", default="memsim-html", metavar="FOLDER", help="default: memsim-html"
    )
    about = "add a lesson of your own; give this once for each"
    export.add_argument("--with", dest="own", action="append", metavar="NOTEBOOK", help=about)

    _add_lesson_options(command("lesson", "own_lesson.lesson", "write a lesson on your own chat"))

    table = command("table", "cost_table.table", "the cost of re-sending a chat, in words")
    table.add_argument("--turns", type=_whole, default=20, metavar="N", help="default: 20")
    for part in ("system", "question", "answer"):
        table.add_argument(f"--{part}", type=_whole, default=10, metavar="N", help="default: 10")

    listing = command("list", "tables.list_chats", "number the chats in a file")
    replay = command("replay", "tables.replay", "what each turn of a chat sends, under one memory")
    compare = command("compare", "compare.compare", "recall and cost, by memory and budget")
    for reader in (listing, replay, compare):
        about = f"a file, zip or folder, or an example: {', '.join(ALL_EXAMPLES)}"
        reader.add_argument("file", metavar="FILE", help=about)
        about = "count one call a turn, however many tools it used"
        reader.add_argument("--no-rounds", dest="rounds", action="store_false", help=about)
    _add_reading_options(listing, "all")
    _add_replay_options(replay)
    _add_compare_options(compare)
    for tabular in (table, listing, replay, compare):
        tabular.add_argument("--format", choices=FORMATS, default="table", type=str.lower)
    return parser


def _add_model_options(parser: Parser) -> None:
    either = parser.add_mutually_exclusive_group().add_argument
    either("--model", metavar="NAME", help="a model on a server, to reply in the chats")
    about = "run an open model on this computer instead (default: a small one, of 0.7 GB)"
    either("--local", nargs="?", const="", metavar="NAME", help=about)
    about = "the address of --model's server, such as http://localhost:11434/v1 for Ollama"
    parser.add_argument("--base-url", metavar="URL", help=about)


def _add_reading_options(parser: Parser, default: str) -> None:
    add = parser.add_argument
    about = (
        f"a chat, as `memsim list` numbers them (default: {default}), or a table's column of chat "
        "ids; give it twice for both"
    )
    add("--chat", action=NumberOrColumn, metavar="N|COLUMN", help=about)
    parser.set_defaults(chat_column=None)
    add("--role", metavar="COLUMN", help="a table's column that says who is speaking")
    add("--content", metavar="COLUMN", help="a table's column that holds the messages")
    about = "the user's label, which makes anyone else the assistant; give this once for each"
    add("--user", action="append", metavar="LABEL", help=about)


def _add_lesson_options(parser: Parser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a chat that ends with its test questions, or an example")
    add("out", nargs="?", metavar="OUT.ipynb", help="default: the file's name, in this folder")
    _add_reading_options(parser, "1")
    add("--budget", type=_whole, metavar="N", help="default: one at which things are lost")
    add("--tokenizer", metavar="NAME", help="a tiktoken encoding (default: count in words)")
    _add_writer_options(parser)


def _add_replay_options(parser: Parser) -> None:
    add = parser.add_argument
    _add_reading_options(parser, "1")
    add("--memory", default="full", metavar="NAME", help=f"{MEMORY_HELP} (default: full)")
    add("--budget", type=_whole, metavar="N", help="the limit of one request (default: none)")
    add("--ask", metavar="TEXT", help="print the whole request for this question")
    add("--by", choices=("turn", "call"), default="turn", help="a row for each (default: turn)")
    _add_run_options(parser)


def _add_compare_options(parser: Parser) -> None:
    add = parser.add_argument
    _add_reading_options(parser, "all")
    about = f"{MEMORY_HELP} (default: {' '.join(DEFAULT_MEMORIES)}; others for an agent)"
    add("--memory", action="extend", nargs="+", metavar="NAME", help=about)
    about = f"default: {' '.join(map(str, DEFAULT_BUDGETS))}; larger for an agent"
    add("--budget", action="extend", nargs="+", type=_whole, metavar="N", help=about)
    _add_run_options(parser)


def _add_run_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--reserve", type=_whole, default=0, metavar="N", help="kept for the reply (default: 0)")
    add("--tokenizer", metavar="NAME", help="words, or a tiktoken encoding (default: o200k_base)")
    add("--extra", type=_whole, metavar="N", help="sent with every call, such as tool definitions")
    about = "add the bill, at a model's price or one in a JSON file (default for a log: its own)"
    add("--price", metavar="NAME", help=about)
    about = "list the ids, paths and numbers that were lost, and why"
    add("--lost", action="store_true", help=about)
    _add_writer_options(parser)


def _add_writer_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--model", metavar="NAME", help="a real model to summarise and extract; it does not answer")
    add("--base-url", metavar="URL", help="that model's OpenAI-compatible endpoint")
    add("--max-calls", type=_whole, metavar="N", help="a cap on calls to that model")
    add("--timeout", type=_whole, metavar="SECONDS", help="how long to wait for each call")
    add("--max-tokens", type=_whole, metavar="N", help="a higher limit on each call's output")


def _whole(text: str) -> int:
    if not text.strip().isdecimal() or len(text) > 15:
        raise argparse.ArgumentTypeError(
            f"give a whole number of up to 15 digits, not {text!r:.40}"
        )
    return int(text)


def _port(text: str) -> int:
    if not 1 <= _whole(text) <= 65535:
        raise argparse.ArgumentTypeError(f"a port is from 1 to 65535, not {text}")
    return int(text)
