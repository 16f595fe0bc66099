"""lab and app."""

import os
import re
import socket
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import nbformat
import pytest
from browser import PATIENCE, free_port, serving
from jupyterlab.labapp import LabApp
from nbformat.sign import NotebookNotary
from playwright.sync_api import expect

from memsim.cli import main
from memsim.commands import lessons


@pytest.fixture(autouse=True)
def own_jupyter(tmp_path, monkeypatch):
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def launches(monkeypatch):
    launched = []
    monkeypatch.setattr(LabApp, "launch_instance", launched.append)
    return launched


def outside_requests(page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    return lambda: [url for url in asked if re.match(r"(http|ws)s?://(?!127\.0\.0\.1:)", url)]


def test_in_a_checkout_lab_copies_nothing(launches, tmp_path):
    before = dict(os.environ)
    assert main(["lab"]) == 0
    assert f"--ServerApp.root_dir={lessons.lesson_files()[0].parents[1]}" in launches[0]
    assert "--LabApp.default_url=/lab/tree/notebooks/01_request.ipynb" in launches[0]
    assert "--ServerApp.ip=127.0.0.1" in launches[0]
    assert not (tmp_path / "memsim-lessons").exists() and os.environ == before


def test_lab_keeps_edits_and_restores_what_is_missing(launches, tmp_path, capsys):
    first, second, *_ = lessons.lesson_files()
    assert main(["lab", "mine", "--copy-only"]) == 0 and not launches
    (tmp_path / "mine" / first.name).write_bytes(b"my notes")
    (tmp_path / "mine" / second.name).unlink()
    assert main(["lab", "mine"]) == 0
    assert (tmp_path / "mine" / first.name).read_bytes() == b"my notes"
    assert (tmp_path / "mine" / second.name).read_bytes() == lessons.as_copied(second)
    assert f"differ from memsim's: {first.name}. To get" in capsys.readouterr().err


def test_only_an_unchanged_lesson_is_trusted(monkeypatch):
    first, second, *_ = lessons.lesson_files()
    monkeypatch.setattr(lessons, "_listed_by_git", lambda *_: [second.name])
    lessons.trust_lessons()
    notary, notebook = NotebookNotary(), nbformat.read(first, 4)
    assert notary.check_signature(notebook)
    assert not notary.check_signature(nbformat.read(second, 4))
    notebook.cells[0].source += "<script></script>"
    assert not notary.check_signature(notebook)
    notary.store.close()


def test_a_busy_port_or_a_file_for_a_folder_is_refused(launches, tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert main(["lab", "--port", str(busy.getsockname()[1])]) == 1
    (tmp_path / "taken").touch()
    assert main(["lab", "taken"]) == 1
    port, folder = capsys.readouterr().err.splitlines()
    assert "cannot be used" in port and "taken" in folder and not launches


@pytest.mark.slow
def test_lab_opens_the_first_lesson_with_its_styles(page, monkeypatch):
    port, outside = free_port(), outside_requests(page)
    monkeypatch.setenv("JUPYTER_TOKEN", "for-this-test")
    # As if the lessons were all committed, which they may not be while they are worked on.
    code = (
        "import sys, memsim.cli, memsim.commands.lessons as lessons;"
        "lessons._listed_by_git = lambda *_: []; memsim.cli.main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", code, "lab", "my copies", "--no-browser", "--port", str(port)]
    with serving(command, port):
        page.goto(f"http://127.0.0.1:{port}/?token=for-this-test")
        expect(page.locator(".jp-Notebook h1").first).to_contain_text("The request")
        page.get_by_text("| Idle").wait_for()
        expect(page.locator(".jp-OutputArea-output.jp-mod-trusted").first).to_be_attached()
        assert page.get_by_text("Jupyter news").count() == 0
    assert outside() == []


@pytest.mark.slow
def test_the_app_shows_controls_and_no_code_without_the_internet(page, monkeypatch):
    port, outside = free_port(), outside_requests(page)
    monkeypatch.setenv("JUPYTER_TOKEN", "for-this-test")
    with serving([sys.executable, "-m", "memsim", "app", "--no-browser", f"--port={port}"], port):
        page.goto(f"http://127.0.0.1:{port}/?token=for-this-test")
        page.get_by_label("Your message").wait_for()
        assert page.locator(".jp-InputArea-editor").count() == 0
    assert outside() == []


def eventually(condition):
    for _ in range(PATIENCE // 200):
        if result := condition():
            return result
        time.sleep(0.2)
    pytest.fail("it never happened")


@pytest.mark.slow
def test_the_app_opens_with_its_token_and_starts_no_kernel_without_it(page, tmp_path, monkeypatch):
    port = free_port()
    monkeypatch.delenv("JUPYTER_TOKEN", raising=False)
    # In place of opening a browser, it notes what it would open.
    code = (
        "import pathlib, sys, webbrowser, memsim.cli;"
        "sys.stderr = open('printed', 'w', 1, 'utf-8');"
        "webbrowser.open = pathlib.Path('opened').write_text; memsim.cli.main(sys.argv[1:])"
    )
    with serving([sys.executable, "-c", code, "app", f"--port={port}"], port):
        opened = eventually(lambda: Path("opened").is_file() and Path("opened").read_text("utf-8"))
        folder = Path(url2pathname(urlsplit(opened).path)).parent
        printed = Path("printed").read_text("utf-8")
        (address,) = re.findall(rf"http://127.0.0.1:{port}/\?token=\w{{32,}}", printed)

        def kernels():
            return {file.name for file in folder.glob("kernel-*.json")}

        for path in ("/", "/?token=", "/?token=mistyped", "/anything"):
            page.goto(f"http://127.0.0.1:{port}{path}")
            expect(page.get_by_label("Password or token")).to_be_visible()
        assert not kernels()

        # A page whose requests are watched cannot send one as it closes, so use a plain tab.
        tab = page.context.browser.new_context().new_page()
        tab.set_default_timeout(PATIENCE)
        tab.goto(opened, wait_until="commit")
        tab.get_by_label("Your message").wait_for()
        assert address in (folder / "open.html").read_text("utf-8")
        (first,) = kernels()
        tab.reload()
        tab.get_by_label("Your message").wait_for()
        eventually(lambda: len(kernels()) == 1 and first not in kernels())
        with tab.expect_event("close"):
            tab.close(run_before_unload=True)
        eventually(lambda: not kernels())
