"""Run the notebooks and save their outputs: python scripts/build_notebooks.py [NOTEBOOK ...]"""

import base64
import os
import re
import sys
import time
from pathlib import Path

import nbformat

import memsim
from memsim.commands.saved_outputs import run_and_keep_outputs

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"


def build(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    run_and_keep_outputs(notebook, path.parent)
    for_anyone = False
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            for heading in re.findall(r"^## (.+)", cell.source, re.MULTILINE):
                for_anyone = heading == "See it"
            for name in re.findall(r"\(attachment:(.+?)\)", cell.source):
                picture = base64.b64encode((NOTEBOOKS.parent / "docs" / name).read_bytes())
                cell.attachments = {name: {"image/png": picture.decode()}}
        elif for_anyone:
            cell.metadata["jupyter"] = {"source_hidden": True}
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def main() -> None:
    if memsim.get_tokenizer().name != "o200k_base" or not memsim.has_embedding_model():
        sys.exit("Saved outputs need o200k_base and the embedding model. Run `memsim fetch`.")
    os.environ["TQDM_DISABLE"] = "1"
    for path in map(Path, sys.argv[1:]) if sys.argv[1:] else sorted(NOTEBOOKS.glob("*.ipynb")):
        started = time.perf_counter()
        build(path.resolve())
        print(f"{path.name}: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    main()
