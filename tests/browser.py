"""Drive JupyterLab or the app in a real browser, on loopback only."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
PATIENCE = 120_000  # milliseconds
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def find_browser():
    names = ("chromium", "chromium-browser", "google-chrome", "microsoft-edge")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def browser_page(width=1280, height=720):
    """A page that can reach this computer and nothing else."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=QUIET)
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        page.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
        try:
            yield page
        finally:
            browser.close()


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def serving(command, port, **options):
    """Run a server until the block ends."""
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, **options)
        try:
            for _ in range(PATIENCE // 200):
                with socket.socket() as probe:
                    if server.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            if server.poll() is not None:
                log.seek(0)
                raise RuntimeError(log.read().decode(errors="replace"))
            yield
        finally:
            server.terminate()
            server.wait(60)


@contextmanager
def jupyter_lab(notebooks=NOTEBOOKS, dark=False):
    """JupyterLab on a copy of the notebooks. Yields a function from a file name to its address.

    Unless that is given `lazy=True`, cells off the screen are laid out too, so tests can read them.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = Path(folder)
        shutil.copytree(notebooks, home / "lessons")
        settings = home / "config/lab/user-settings/@jupyterlab"
        theme = "JupyterLab Dark" if dark else "JupyterLab Light"

        def configure(name, content):
            file = settings / f"{name}.jupyterlab-settings"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content, encoding="utf-8")

        def address(name, lazy=False):
            configure("notebook-extension/tracker", "{}" if lazy else '{"windowingMode": "none"}')
            workspace = f"http://127.0.0.1:{port}/lab/workspaces/{secrets.token_hex(4)}"
            return f"{workspace}/tree/{name}?token={token}"

        configure(
            "apputils-extension/notification", '{"fetchNews": "false", "checkForUpdates": false}'
        )
        configure("apputils-extension/themes", f'{{"theme": "{theme}"}}')
        port, token = free_port(), secrets.token_hex(16)
        command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
        command += ["--ip=127.0.0.1", f"--port={port}", f"--IdentityProvider.token={token}"]
        command += ["--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
        private = {
            "JUPYTER_CONFIG_DIR": str(home / "config"),
            "JUPYTER_DATA_DIR": str(home / "data"),
        }
        with serving(command, port, cwd=home / "lessons", env={**os.environ, **private}):
            yield address


def folder_with(notebook_file, sources):
    """Write a notebook of these code cells into a new folder, and return that folder."""
    notebook_file.parent.mkdir()
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, notebook_file)
    return notebook_file.parent


def open_notebook(page, address):
    page.goto(address)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )


def run_all(page, skip=True):
    """Run every cell, wait for the widgets to appear, and unless told not to skip each guess."""
    page.evaluate("async () => { await jupyterapp.commands.execute('notebook:run-all-cells') }")
    if page.locator(".m-still").count():
        page.locator(".jp-OutputArea .memsim-live").first.wait_for(state="attached")
    expect(page.get_by_text("Loading widget...")).to_have_count(0)
    expect(page.locator(".m-guess:not([data-ready])")).to_have_count(0)  # its script runs later
    waiting = page.locator(".memsim-live .m-waiting")
    expect(waiting).to_have_count(page.locator(".m-still .m-waiting").count())
    for left in reversed(range(waiting.count() if skip else 0)):
        waiting.first.get_by_role("button", name="Skip").click()
        expect(waiting).to_have_count(left)


def stop_kernel(page):
    page.evaluate("async () => { await jupyterapp.shell.currentWidget.sessionContext.shutdown() }")


def errors(page):
    """The text of every traceback or broken widget on the page."""
    broken = ".jp-OutputArea-output[data-mime-type*='error'], .jupyter-widgets-error-widget"
    failed = page.locator(".jp-OutputArea-output", has_text="Traceback (most recent call last)")
    failed = failed.or_(page.get_by_text("Error displaying widget"))
    return page.locator(broken).all_inner_texts() + failed.all_text_contents()
