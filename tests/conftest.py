import os
from pathlib import Path

import pytest
from hypothesis import settings

import memsim
from memsim.cli import main
from memsim.text.embeddings import default_embedder

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def skip_or_fail_in_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "locomo").is_dir():
        pytest.skip("the public data in ../shared is absent")
    return SHARED


@pytest.fixture(scope="session")
def embedder():
    if not memsim.has_embedding_model():
        skip_or_fail_in_ci("the embedding model is absent: run `memsim fetch`")
    return default_embedder()


@pytest.fixture
def page():
    from browser import browser_page, find_browser

    if not find_browser():
        skip_or_fail_in_ci("no Chromium, Chrome or Edge is on the PATH")
    with browser_page() as opened:
        yield opened


@pytest.fixture
def cli(capsys):
    """Run a command, and return what it printed."""

    def run(*arguments, status=0):
        assert main([str(argument) for argument in arguments]) == status
        return capsys.readouterr()

    return run
