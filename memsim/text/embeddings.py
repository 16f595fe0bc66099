"""The embedding model: all-MiniLM-L6-v2, 23 MB, run on this computer with no PyTorch.

It knows English, and reads only the start of a long text.
"""

import sys
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memsim.support.downloads import download, hub_url, is_intact
from memsim.support.errors import MemsimError
from memsim.support.notices import notify
from memsim.support.packages import package_problem
from memsim.support.paths import cache_folder

Vector = NDArray[np.float32]
Embedder = Callable[[str], Vector]

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = "onnx/model_quantized.onnx"
SHA256 = {
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "config.json": "7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7",
    "tokenizer_config.json": "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
    "special_tokens_map.json": "b6d346be366a7d1d48332dbc9fdf3bf8960b5d879522b7799ddba59e76237ee3",
}
RUNTIME = ("onnxruntime", "fastembed")
LONGEST = 10_000  # characters handed to the model, well past what it reads

_notify_once = cache(notify)


def has_runtime() -> bool:
    """Whether the packages that run the model are installed. Some computers have no wheels."""
    return all(name in sys.modules or find_spec(name) for name in RUNTIME)


def runtime_problem() -> str | None:
    """Why the model cannot run here and how to mend that, or None if it can."""
    if not has_runtime():
        return "fastembed and onnxruntime are not both installed: see docs/setup.md."
    return next(filter(None, map(package_problem, RUNTIME)), None)


def has_embedding_model() -> bool:
    """Whether search by meaning works here without a download."""
    if not has_runtime() or _missing(_folder()):
        return False
    if problem := runtime_problem():
        _notify_once(f"search by meaning is left out, as {problem}")
    return not problem


def fetch_model() -> Path:
    """Download whatever is missing or damaged, and return the model's folder."""
    folder = _folder()
    try:
        for file in _missing(folder):
            download(hub_url(MODEL, REVISION, file), folder / file, SHA256[file])
    except MemsimError as error:
        raise MemsimError(
            f"Search by meaning needs the embedding model, but {error}. Run `memsim fetch` when "
            "online (23 MB), or use the memory 'search', which matches keywords."
        ) from None
    return folder


def default_embedder() -> Embedder:
    """A function from a text to its embedding. It is loaded once, and embeds each text once."""
    _load(_folder())  # so that a model that is missing is refused now
    return _embed


def _embed(text: str) -> Vector:
    """A plain function, which copying a memory leaves shared, and which can be pickled."""
    return _load(_folder())(text)


@cache
def _load(folder: Path) -> Embedder:
    if problem := runtime_problem():
        raise MemsimError(
            f"Search by meaning cannot run, as {problem} The memory 'search' works without it."
        )
    fetch_model()
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(model["model"] != MODEL for model in TextEmbedding.list_supported_models()):
        source = ModelSource(hf=MODEL)
        TextEmbedding.add_custom_model(MODEL, PoolingType.MEAN, True, source, 384, WEIGHTS)
    model = TextEmbedding(MODEL, str(folder), threads=1, specific_model_path=str(folder))

    @lru_cache(maxsize=100_000)
    def embed(text: str) -> Vector:
        # One text at a time: in a batch, this model's output depends on the other texts.
        (vector,) = model.embed([text[:LONGEST]])
        return np.asarray(vector, np.float32)

    return embed


def _folder() -> Path:
    return cache_folder() / "models" / MODEL.rpartition("/")[2]


def _missing(folder: Path) -> list[str]:
    missing = []
    for file, sha256 in SHA256.items():
        try:
            status = (folder / file).stat()
        except OSError:
            status = None
        if not status or not _intact(folder / file, sha256, status.st_mtime_ns, status.st_size):
            missing.append(file)
    return missing


@cache
def _intact(path: Path, sha256: str, *_version: int) -> bool:
    """Checking reads the whole file, so it is done again only when the file has changed."""
    return is_intact(path, sha256)
