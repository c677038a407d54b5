"""Several models on one stub server, each with a reply of its own."""

from tests.support.turns import asks_for_summary, honest

MODELS = ["ash", "birch", "cedar"]


def use_models(home, stub, replies=None, windows=None):
    """A model that is not in `replies` answers "From" and its name. The first is the default."""
    replies, windows = {} if replies is None else replies, windows or {}

    def respond(body):
        if asks_for_summary(body):
            return honest()
        return replies.get(body["model"], f"From {body['model']}")

    stub.responder = respond
    tables = "".join(model_table(stub, name, windows.get(name, 100_000)) for name in MODELS)
    (home / "config.toml").write_text(f'model = "{MODELS[0]}"\n{tables}')


def model_table(stub, name, window=100_000):
    return (
        f'[models.{name}]\nprovider = "openai"\nname = "{name}"\n'
        f'base_url = "{stub.base_url()}"\ncontext_window = {window}\n'
    )
