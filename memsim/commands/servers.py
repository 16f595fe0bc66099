"""The commands that serve notebooks, on this computer only: lab and app."""

import html
import os
import re
import socket
import webbrowser
from argparse import Namespace
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import urlencode

from memsim.commands.copies import copy_lessons
from memsim.commands.lessons import (
    PLAYGROUND,
    in_checkout,
    jupyter_settings,
    lesson_files,
    trust_lessons,
)
from memsim.commands.model_choice import choose_model
from memsim.commands.output import note
from memsim.support.errors import MemsimError
from memsim.support.paths import bundled, write_whole

LOOPBACK = "127.0.0.1"
WORKING_FOLDER = "memsim-lessons"


def lab(options: Namespace) -> None:
    arguments = _address(options, "ServerApp")
    folder = bundled("docs").parent
    first = f"notebooks/{lesson_files()[0].name}"
    if options.folder is not None or options.copy_only or not in_checkout():
        # Someone who is already in their folder does not want another inside it.
        default = "." if Path.cwd().name == WORKING_FOLDER else WORKING_FOLDER
        folder = Path(options.folder or default).expanduser().resolve()
        first = lesson_files()[0].name
        copy_lessons(folder)
    trust_lessons()
    if options.copy_only:
        return
    choose_model(options)
    from jupyterlab.labapp import LabApp

    arguments += [
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url=/lab/tree/{first}",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",  # the other one asks the internet for a catalogue
        "--ServerApp.answer_yes=True",  # one Ctrl-C stops it
        # A paste travels as one message, and by default one over 10 MB is silently dropped.
        f"--ServerApp.tornado_settings={{'websocket_max_message_size': {2**30}}}",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container
        arguments.append("--allow-root")
    note("starting JupyterLab. Leave this window open, and press Ctrl-C here to stop.")
    with jupyter_settings():
        LabApp.launch_instance(arguments)


def app(options: Namespace) -> None:
    from traitlets.config import Config

    notebook = bundled("notebooks") / PLAYGROUND
    if not notebook.is_file():
        raise MemsimError(f"The playground is missing: there is no {notebook}.")
    arguments = [str(notebook), *_address(options, "Voila"), "--strip_sources=True"]
    arguments.append("--Voila.auto_token=True")  # a request without the token starts no kernel
    tidy = {
        "VoilaConfiguration": {"prelaunch_hook": _set_cookie},
        "MappingKernelManager": {"cull_idle_timeout": 600},  # if its page left without a word
    }
    choose_model(options)
    note("starting the playground. Leave this window open, and press Ctrl-C here to stop.")
    with jupyter_settings() as settings:
        _write_offline_page(settings)
        _playground_server().launch_instance(arguments, config=Config(tidy))


def _playground_server() -> Any:
    """Voila's server, changed to put the token in the address that it prints and opens."""
    from voila.app import Voila

    class Playground(Voila):
        @property
        def display_url(self) -> str:
            return f"{self.connection_url}?{urlencode({'token': self.identity_provider.token})}"

        def launch_browser(self) -> None:
            _open_in_browser(self.display_url, Path(self.connection_dir))

    return Playground


def _open_in_browser(address: str, private_folder: Path) -> None:
    """Go by way of a file, since other users of this computer can read a browser's arguments."""
    page = private_folder / "open.html"
    link = html.escape(address)
    redirect = f'<meta http-equiv="refresh" content="0;url={link}"><a href="{link}">Open memsim</a>'
    write_whole(page, redirect.encode())
    Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()


def _set_cookie(request: Any, **_: object) -> None:
    """A page that closes asks for its kernel to be stopped, and is refused without this cookie."""
    request.xsrf_token  # noqa: B018


def _address(options: Namespace, server: str) -> list[str]:
    """Where to listen. A port that the user named is never swapped for another."""
    arguments = [f"--{server}.ip={LOOPBACK}", *(["--no-browser"] if options.no_browser else [])]
    if options.port is None:
        return arguments
    try:
        socket.create_server((LOOPBACK, options.port)).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise MemsimError(f"Port {options.port} cannot be used ({cause}). Try another.") from None
    return [*arguments, f"--port={options.port}", f"--{server}.port_retries=0"]


def _write_offline_page(settings: Path) -> None:
    """Voila's page waits for two style sheets on the internet. Give it a copy that does not."""
    from jupyter_core.paths import jupyter_path

    page = Path("voila", "templates", "lab", "index.html.j2")
    for original in map(Path, jupyter_path(str(page))):
        if original.is_file():
            offline = re.sub(rb'<link [^>]*href="https?://[^>]*>', b"", original.read_bytes())
            write_whole(settings / page, offline)
            return
