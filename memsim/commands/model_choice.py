"""The model that a command was asked for. `lab` and `app` make it ready for their kernels."""

import os
import sys
from argparse import Namespace
from importlib.util import find_spec

from memsim.client.chosen import BASE_URL_VARIABLE, LOCAL_VARIABLE, MODEL_VARIABLE, make_model
from memsim.client.endpoint import NEEDS_OPENAI
from memsim.client.local import DEFAULT_LOCAL_MODEL, require_packages
from memsim.client.local_files import ModelFiles
from memsim.client.model import Model
from memsim.commands.output import note
from memsim.support.errors import MemsimError


def choose_model(options: Namespace) -> None:
    """A wrong option is an error. If the model merely cannot be had, we go on without it."""
    local = options.local is not None
    name = (options.local or DEFAULT_LOCAL_MODEL) if local else options.model
    model = make_model(name, options.base_url, local=local)
    if model is None:
        return
    for variable in (MODEL_VARIABLE, BASE_URL_VARIABLE, LOCAL_VARIABLE):
        os.environ.pop(variable, None)
    try:
        os.environ.update(_local(name) if local else _server(name, options.base_url))
    except MemsimError as error:
        note(f"{str(error).removesuffix('.')}. Starting without a model.")
    else:
        note(f"{model.name} will write the replies.")


def writer_of(options: Namespace) -> Model | None:
    """The model that is to summarise and extract, if one was named."""
    settings = ("base_url", "max_calls", "timeout", "max_tokens")
    given = {name: value for name in settings if (value := getattr(options, name)) is not None}
    if options.model is None and given:
        raise MemsimError("--base-url, --max-calls, --timeout and --max-tokens need --model.")
    return None if options.model is None else Model(options.model, **given)


def say_download_size(name: str) -> bool:
    """For start.py, before it installs PyTorch. Returns False if the model cannot be had."""
    try:
        files = ModelFiles(name or DEFAULT_LOCAL_MODEL)
        # Without this package, the size is told only once start.py has installed it.
        if not files.are_here() and find_spec("huggingface_hub"):
            note(f"{files.name} is a download of {_gigabytes(files.download_size())}.")
    except MemsimError:
        return False
    return True


def _server(name: str, base_url: str | None) -> dict[str, str]:
    if not find_spec("openai"):
        raise MemsimError(NEEDS_OPENAI)
    return {MODEL_VARIABLE: name, BASE_URL_VARIABLE: base_url or ""}


def _local(name: str) -> dict[str, str]:
    files = ModelFiles(name)
    # A model that cannot be had is reported first, as installing PyTorch would not help.
    size = files.download_size() if not files.are_here() and find_spec("huggingface_hub") else 0
    require_packages()
    if not files.are_here():
        note(f"downloading {name} ({_gigabytes(size)}) to {files.folder}")
        files.download(show_progress=sys.stderr.isatty())
    # Kernels run in another folder, so a model's own folder is given in full.
    return {LOCAL_VARIABLE: str(files.folder) if files.is_own_folder else name}


def _gigabytes(size: int) -> str:
    return f"{max(size / 1e9, 0.1):.1f} GB"
