"""The commands that look after the set-up: fetch downloads, and doctor only checks."""

import os
import platform
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from memsim._support.downloads import write_whole
from memsim._support.errors import MemsimError
from memsim._support.paths import bundled, cache_folder
from memsim.chat.tokens import PREFERRED, get_tokenizer
from memsim.chat.vocabularies import load_encoding
from memsim.commands.lessons import in_checkout, jupyter_settings, lesson_files
from memsim.commands.output import one_line
from memsim.text import embeddings

KERNEL_TIMEOUT = 60  # seconds; a first start on a slow laptop compiles a great deal
NO_RUNTIME = "search by meaning needs fastembed and onnxruntime, which are not installed"


class Lacking(MemsimError):
    """Something is missing that the lessons can do without."""


def fetch(options: Namespace) -> None:
    if options.source is not None:
        _copy_downloads(Path(options.source).expanduser())
    if options.tokenizer is not None:
        print(f"Ready to count in {get_tokenizer(options.tokenizer).unit}.")
        return
    failures = []
    for step in (_fetch_vocabulary, _fetch_model):
        try:
            print(step(), flush=True)
        except MemsimError as error:
            failures.append(str(error))
    if failures:
        raise MemsimError(" ".join(failures))


def _copy_downloads(source: Path) -> None:
    """Copy vocabularies and models. The rest of a cache may hold text from someone's chats."""
    if not source.is_dir():
        raise MemsimError(f"There is no folder {str(source)!r} to copy from.")
    # What works is never replaced, since the copy may be the damaged one.
    works = {"tiktoken": _is_cached(PREFERRED[0]), "models": embeddings.has_embedding_model()}
    for folder, keep in works.items():
        for file in filter(Path.is_file, (source / folder).rglob("*")):
            target = cache_folder() / file.relative_to(source)
            if not (keep and target.exists()):
                write_whole(target, file.read_bytes())


def _is_cached(vocabulary: str) -> bool:
    try:
        load_encoding(vocabulary, fetch=False)
    except MemsimError:
        return False
    return True


def _fetch_vocabulary() -> str:
    causes: list[str] = []
    for name in PREFERRED:
        try:
            load_encoding(name)
        except MemsimError as error:
            causes.append(f"{name}: {error}")
        else:
            instead = f", as it is the best to be had ({causes[0]})" if causes else ""
            return f"Ready to count in {name} tokens{instead}."
    raise MemsimError(f"No vocabulary could be had, so counts are in words ({'; '.join(causes)}).")


def _fetch_model() -> str:
    if not embeddings.has_runtime():
        return f"The embedding model is left out: {NO_RUNTIME}."
    embeddings.fetch_model()
    return "Ready to search by meaning."


def doctor(options: Namespace) -> None:
    started = in_checkout() and Path(sys.prefix).resolve() == bundled("data").parent / ".venv"
    online = f"When online, run `{'python start.py' if started else 'memsim'} fetch`."
    if os.environ.get("MEMSIM_OFFLINE", "") not in ("", "0"):
        online += " Unset MEMSIM_OFFLINE first."

    def install(packages: str) -> str:
        if started:
            return "Delete the folder .venv, and run `python start.py` again."
        return f'Run `"{sys.executable}" -m pip install --force-reinstall {packages}`.'

    unfetched = embeddings.has_runtime() and not embeddings.has_embedding_model()
    runtime = f"{install('fastembed')} docs/setup.md lists the computers that can run it."
    checks: list[tuple[str, Callable[[], str], str]] = [
        ("Python", _python, install("jupyterlab matplotlib pandas voila")),
        ("lessons", _lessons, "Install or download memsim again."),
        ("kernel", _kernel, install("ipykernel") + " A firewall must allow 127.0.0.1."),
        ("widgets", _widgets, install("ipywidgets jupyterlab_widgets")),
        ("vocabulary", _vocabulary, online),
        ("model", _model, online if unfetched else runtime),
    ]
    broken = []
    for name, check, mend in checks:
        try:
            verdict, found = "ok", check()
        except Lacking as error:
            verdict, found = "missing", f"{error}. {mend}"
        except Exception as error:  # a broken installation can fail in any way at all
            verdict, found = "BROKEN", f"{str(error).rstrip('.') or type(error).__name__}. {mend}"
            broken.append(name)
        print(f"{verdict:8} {name:11} {one_line(found)}", flush=True)
    print(f"{'':8} {'cache':11} {one_line(str(cache_folder()))}")
    if broken:
        raise MemsimError(f"Mend these before the lessons: {', '.join(broken)}.")


def _python() -> str:
    for package in ("jupyterlab", "matplotlib", "pandas", "voila"):
        import_module(package)
    return f"{platform.python_version()} at {sys.executable}"


def _lessons() -> str:
    return f"{len(lesson_files())} notebooks in {bundled('notebooks')}"


def _kernel() -> str:
    from jupyter_client.manager import start_new_kernel

    with jupyter_settings():
        manager, client = start_new_kernel(KERNEL_TIMEOUT, "python3", stderr=subprocess.DEVNULL)
        try:
            reply = client.execute("import memsim", reply=True, timeout=KERNEL_TIMEOUT)["content"]
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)
    if reply["status"] != "ok":
        raise MemsimError(f"it starts, but cannot import memsim: {reply.get('evalue')}")
    return "starts, and imports memsim"


def _widgets() -> str:
    import ipywidgets
    from jupyter_core.paths import jupyter_path

    places = jupyter_path("labextensions", "@jupyter-widgets", "jupyterlab-manager")
    if not any(Path(place).is_dir() for place in places):
        raise MemsimError("JupyterLab lacks the extension that shows widgets")
    return f"ipywidgets {ipywidgets.__version__}, with its JupyterLab extension"


def _vocabulary() -> str:
    best, second = PREFERRED
    if not _is_cached(best):
        unit = f"{second} tokens" if _is_cached(second) else "words"
        raise Lacking(f"{best} is not here, so the lessons count in {unit}")
    return best


def _model() -> str:
    if not embeddings.has_runtime():
        raise Lacking(NO_RUNTIME)
    if not embeddings.has_embedding_model():
        raise Lacking("the embedding model is not here, so the lessons leave out search by meaning")
    embeddings.default_embedder()("Does it run?")
    return embeddings.MODEL
