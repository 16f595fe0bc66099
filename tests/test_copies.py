"""`memsim lab FOLDER` brings a learner's copies up to date, and never loses an edit."""

import os

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from memsim.commands import copies
from memsim.support.paths import write_whole

LESSON, DOC = "01_first.ipynb", "docs/guide.md"


@pytest.fixture
def release(tmp_path, monkeypatch):
    """A function that makes memsim's own lesson and doc those of a given version."""
    own = tmp_path / "memsim"
    monkeypatch.setattr(copies, "bundled", lambda name: own / name)
    monkeypatch.setattr(copies, "lesson_files", lambda: [own / "notebooks" / LESSON])
    write_whole(own / "data" / "copies_0.1.txt", b"")

    def make(version, printed="1"):
        code = new_code_cell("print(1)", outputs=[new_output("stream", text=printed)])
        cells = [new_markdown_cell(f"Version {version}: [more](../docs/guide.md)"), code]
        write_whole(own / "notebooks" / LESSON, nbformat.writes(new_notebook(cells=cells)).encode())
        write_whole(own / DOC, f"Version {version}\n[lesson](../notebooks/{LESSON})\n".encode())
        return own

    return make


@pytest.fixture
def mine(release, tmp_path):
    """A folder with copies of version 1."""
    release(1)
    copies.copy_lessons(tmp_path / "mine")
    return tmp_path / "mine"


def change(path, how):
    notebook = nbformat.read(path, 4)
    how(notebook)
    nbformat.write(notebook, path)
    return path.read_bytes()


def run_and_save(notebook):
    notebook.metadata.language_info = {"name": "python", "version": "3.13.1"}
    notebook.cells[1].update(execution_count=7, outputs=[new_output("stream", text="mine")])
    notebook.cells[1].metadata.update(scrolled=True, tags=[], slideshow={"slide_type": ""})
    notebook.cells[1].metadata.jupyter = {"source_hidden": False}
    notebook.cells.append(new_code_cell(""))


def test_copies_that_were_only_read_and_run_follow_each_new_version(mine, release, capsys):
    for version in 2, 3:
        change(mine / LESSON, run_and_save)
        (mine / DOC).write_bytes((mine / DOC).read_bytes().replace(b"\n", b"\r\n"))
        release(version)
        copies.copy_lessons(mine)
        assert f"Version {version}: [more](docs/guide.md)".encode() in (mine / LESSON).read_bytes()
        assert (mine / DOC).read_bytes() == f"Version {version}\n[lesson](../{LESSON})\n".encode()
        assert f"not edited them: {LESSON}, {DOC}." in capsys.readouterr().err


def test_a_copy_keeps_its_outputs_until_memsims_lesson_changes(mine, release, capsys):
    saved = change(mine / LESSON, run_and_save)
    copies.copy_lessons(mine)
    assert (mine / LESSON).read_bytes() == saved and LESSON not in capsys.readouterr().err
    release(1, printed="a new picture")
    copies.copy_lessons(mine)
    assert b"a new picture" in (mine / LESSON).read_bytes()


@pytest.mark.parametrize(
    "edit",
    [
        lambda notebook: notebook.cells[1].update(source="print(2)"),
        lambda notebook: notebook.cells.append(new_markdown_cell("My notes")),
        lambda notebook: notebook.cells.pop(),
        lambda notebook: notebook.cells.reverse(),
        lambda notebook: notebook.cells[0].metadata.update(tags=["question"]),
        lambda notebook: notebook.cells[0].metadata.update(slideshow={"slide_type": "slide"}),
        lambda notebook: notebook.cells[0].update(attachments={"a.png": {"image/png": "AAAA"}}),
    ],
)
def test_an_edited_copy_is_kept_and_named_until_it_is_moved_away(mine, release, capsys, edit):
    edited = change(mine / LESSON, edit)
    (mine / DOC).write_bytes(b"My translation")
    for version in 1, 2, 2:
        release(version)
        copies.copy_lessons(mine)
        assert (mine / LESSON).read_bytes() == edited
        assert (mine / DOC).read_bytes() == b"My translation"
        assert f"{LESSON}, {DOC}. To get the current version" in capsys.readouterr().err
    (mine / LESSON).rename(mine / "my own.ipynb")
    copies.copy_lessons(mine)
    assert b"Version 2" in (mine / LESSON).read_bytes()
    assert (mine / "my own.ipynb").read_bytes() == edited


@pytest.mark.parametrize("content", [b"", b"\xff\xfe", b"[]", b'{"nbformat": 4}', b'{"cells": ['])
@pytest.mark.parametrize("damaged", [LESSON, copies.RECORD])
def test_nothing_is_replaced_when_a_copy_or_the_record_is_damaged(
    mine, release, capsys, damaged, content
):
    (mine / damaged).write_bytes(content)
    before = (mine / LESSON).read_bytes()
    release(2)
    copies.copy_lessons(mine)
    assert (mine / LESSON).read_bytes() == before
    assert f"differ from memsim's: {LESSON}" in capsys.readouterr().err


def test_a_known_copy_with_no_record_is_brought_up_to_date(mine, release):
    known = copies.fingerprint(LESSON, (mine / LESSON).read_bytes())
    (mine / copies.RECORD).unlink()
    change(mine / LESSON, run_and_save)
    write_whole(release(2) / "data" / "copies_0.1.txt", known.encode())
    copies.copy_lessons(mine)
    assert b"Version 2" in (mine / LESSON).read_bytes()
    assert b"Version 1" in (mine / DOC).read_bytes()


def test_fingerprints_stay_as_they_are_stored(mine):
    """Records in learners' folders and data/copies_0.1.txt hold them."""
    found = [copies.fingerprint(name, (mine / name).read_bytes()) for name in (LESSON, DOC)]
    assert found == ["4cc770b19912cef2e274", "a6196fe2caf4db96a471"]


@pytest.mark.skipif(os.name == "nt", reason="making a link needs special rights on Windows")
def test_a_link_is_never_replaced_by_a_file(mine, release, tmp_path):
    (mine / LESSON).rename(tmp_path / "shared.ipynb")
    (mine / LESSON).symlink_to(tmp_path / "shared.ipynb")
    release(2)
    copies.copy_lessons(mine)
    assert (mine / LESSON).is_symlink() and b"Version 1" in (mine / LESSON).read_bytes()
