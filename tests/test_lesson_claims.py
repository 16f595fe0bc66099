"""Every lesson's claims hold in the other units too, and without the embedding model."""

import shutil

import pytest
from conftest import skip_or_fail_in_ci
from lesson_runner import LESSONS, NOTEBOOKS, each, run_offline

import memsim
from memsim.support.paths import cache_folder


@pytest.mark.slow
@each(NOTEBOOKS)
def test_claims_hold_in_words_with_no_model(path, tmp_path):
    env = {"MEMSIM_CACHE": str(tmp_path), "MEMSIM_OFFLINE": "1", "TIKTOKEN_CACHE_DIR": ""}
    notices = run_offline(path, tmp_path, **env)
    assert "Counted in words" in notices and "Warning" not in notices


@pytest.fixture(scope="module")
def gpt2_cache(tmp_path_factory):
    """A cache with the model and gpt2, as on a network that blocks OpenAI's host."""
    try:
        memsim.get_tokenizer("gpt2")
    except memsim.MemsimError as error:
        skip_or_fail_in_ci(str(error))
    folder = tmp_path_factory.mktemp("gpt2")
    o200k_base = shutil.ignore_patterns("fb374d41*", "replies*")
    shutil.copytree(cache_folder(), folder, ignore=o200k_base, dirs_exist_ok=True)
    return str(folder)


@pytest.mark.slow
@each(LESSONS)
def test_claims_hold_in_gpt2_tokens(path, tmp_path, gpt2_cache):
    notices = run_offline(path, tmp_path, MEMSIM_CACHE=gpt2_cache, TIKTOKEN_CACHE_DIR="")
    assert "Counted in gpt2" in notices and "Warning" not in notices
