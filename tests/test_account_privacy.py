"""Nothing that an account sends to a model is written to the reply cache."""

import pytest
from model_server import says, serve_fixture  # noqa: F401

from memsim import Account, Model


def written(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def asking(model, result):
    """A user's own function, which consults the model on its way to `result`."""
    return lambda text: (model.extract(text), result)[1]


PLUGS = {
    "replier": lambda model: {"replier": model.reply},
    "wrapped replier": lambda model: {"replier": lambda request: model.reply(request)},
    "extractor": lambda model: {"extractor": model.extract},
    "should_search": lambda model: {"should_search": asking(model, True)},
    "embedder": lambda model: {"embedders": {"mine": asking(model, [1.0, 2.0])}},
}


@pytest.mark.parametrize("plug", PLUGS)
@pytest.mark.parametrize("temporary", [False, True])
def test_a_chat_leaves_nothing_in_the_reply_cache(serve, tmp_path, plug, temporary):
    server = serve(says("home: Zanzibar"))
    model = Model("m", server.url)
    account = Account(tokenizer="words", **PLUGS[plug](model))
    account.mode = "tool"
    account.use_embedding_model("mine" if plug == "embedder" else "keywords")
    chat = account.new_chat(temporary=temporary)
    chat.attach("notes.txt", "Zanzibar is warm.")
    chat.send("I live in Zanzibar.")
    # A temporary chat saves no facts, so it never calls the extractor.
    assert ("Zanzibar" in str(server.bodies)) != (temporary and plug == "extractor")
    assert b"Zanzibar" not in written(tmp_path)

    model.extract("Outside an account, Zanzibar is cached as before.")
    assert b"Zanzibar" in written(tmp_path)
