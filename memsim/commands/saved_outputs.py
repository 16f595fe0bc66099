"""Run a lesson, and keep in it the outputs that can be read without running it again."""

from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from memsim.widgets.screen import WIDGET_VIEW

METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def run_and_keep_outputs(notebook: Any, folder: Path) -> None:
    """The notebook is changed in place. Its kernel runs in `folder`."""
    notebook.metadata = nbformat.from_dict(METADATA)
    NotebookClient(
        notebook,
        timeout=300,
        extra_arguments=["--log-level=ERROR"],
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(folder)}},
    ).execute()
    notebook.metadata = nbformat.from_dict(METADATA)
    notebook.nbformat_minor = 5
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code":  # a widget is no use without its kernel, and its still follows
            cell.outputs = [out for out in cell.outputs if WIDGET_VIEW not in out.get("data", {})]
