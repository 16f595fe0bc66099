"""The commands that look after the set-up: fetch downloads, and doctor only checks."""

import platform
import subprocess
import sys
from argparse import Namespace
from importlib import import_module
from pathlib import Path

from memsim.chat.tokens import PREFERRED, cached_tokenizer, get_tokenizer
from memsim.chat.vocabularies import load_encoding
from memsim.commands.lessons import jupyter_settings, lesson_files
from memsim.commands.output import one_line
from memsim.support.downloads import is_offline
from memsim.support.errors import MemsimError
from memsim.support.packages import made_by_start, mend, package_problem
from memsim.support.paths import bundled, cache_folder, write_whole
from memsim.text import embeddings

KERNEL_TIMEOUT = 60  # seconds; a first start on a slow laptop compiles a great deal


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
    return cached_tokenizer(vocabulary) is not None


def _fetch_vocabulary() -> str:
    if problem := package_problem("tiktoken"):
        raise MemsimError(f"Counts are in words, as {problem}")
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
    if embeddings.has_runtime():  # even one that will not load, so that mending it is enough
        embeddings.fetch_model()
    if problem := embeddings.runtime_problem():
        return f"The embedding model is left out, as {problem}"
    return "Ready to search by meaning."


def doctor(options: Namespace) -> None:
    checks = [  # each with the packages to install again if it breaks
        ("Python", _python, "jupyterlab matplotlib pandas voila"),
        ("lessons", _lessons, ""),
        ("kernel", _kernel, "ipykernel"),
        ("widgets", _widgets, "anywidget ipywidgets jupyterlab_widgets"),
        ("vocabulary", _vocabulary, "tiktoken"),
        ("model", _model, "fastembed onnxruntime"),
    ]
    broken = []
    for name, check, packages in checks:
        try:
            verdict = "ok"
            found = check()
        except Lacking as error:
            verdict = "missing"
            found = str(error)
        except Exception as error:  # a broken installation can fail in any way at all
            advice = mend(packages, error) if packages else "Install or download memsim again."
            verdict = "BROKEN"
            found = f"{str(error).rstrip('.') or type(error).__name__}. {advice}"
            broken.append(name)
        print(f"{verdict:8} {name:11} {one_line(found)}", flush=True)
    print(f"{'':8} {'cache':11} {one_line(str(cache_folder()))}")
    if broken:
        raise MemsimError(f"Fix these before the lessons: {', '.join(broken)}.")


def _python() -> str:
    for package in ("jupyterlab", "matplotlib.figure", "pandas", "voila"):
        import_module(package)
    return f"{platform.python_version()} at {sys.executable}"


def _lessons() -> str:
    return f"{len(lesson_files())} notebooks in {bundled('notebooks')}"


def _kernel() -> str:
    from jupyter_client.manager import start_new_kernel

    with jupyter_settings():
        try:
            manager, client = start_new_kernel(KERNEL_TIMEOUT, "python3", stderr=subprocess.DEVNULL)
        except RuntimeError as error:
            raise MemsimError(f"{error}. A firewall must allow 127.0.0.1") from None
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

    for extension in ("@jupyter-widgets/jupyterlab-manager", "anywidget"):
        if not any(Path(place).is_dir() for place in jupyter_path("labextensions", extension)):
            raise MemsimError(f"JupyterLab lacks {extension}, an extension that shows widgets")
    return f"ipywidgets {ipywidgets.__version__}, with its JupyterLab extension"


def _vocabulary() -> str:
    best, second = PREFERRED
    if not _is_cached(best):
        unit = f"{second} tokens" if _is_cached(second) else "words"
        why = package_problem("tiktoken") or f"{best} is not here. {_when_online()}"
        raise Lacking(f"the lessons count in {unit}, as {why}")
    return best


def _model() -> str:
    problem = embeddings.runtime_problem()
    if problem or not embeddings.has_embedding_model():
        why = problem or f"the embedding model is not here. {_when_online()}"
        raise Lacking(f"the lessons leave out search by meaning, as {why}")
    embeddings.default_embedder()("Does it run?")
    return embeddings.MODEL


def _when_online() -> str:
    advice = f"When online, run `{'python start.py' if made_by_start() else 'memsim'} fetch`."
    return advice + (" Unset MEMSIM_OFFLINE first." if is_offline() else "")
