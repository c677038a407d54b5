"""A file that is dropped on a terminal is found, however the terminal writes its name."""

import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sideroom.core.domain.errors import SideroomError
from sideroom.tui.paths import typed_path
from tests.support.window import window

FORMS = {
    "plain": str,
    "backslashes": lambda path: re.sub(r"([^\w/.])", r"\\\1", str(path)) + " ",
    "single quotes": lambda path: shlex.quote(str(path)) + " ",
    "double quotes": lambda path: '"' + re.sub(r'(["\\])', r"\\\1", str(path)) + '"',
    "address": lambda path: path.as_uri() + "\r\n",
    "address with a host": lambda path: path.as_uri().replace("file://", "FILE://localhost"),
    "quoted address": lambda path: f"'{path.as_uri()}'",
}
names = st.text("a가 ()[]&'\"\\$%#?~\u202f", max_size=8).map("x{}.zip".format)


@pytest.mark.parametrize("form", FORMS)
@given(names)
def test_every_form_of_any_name(tmp_path, form, name):
    (path := tmp_path / name).touch()
    assert typed_path(FORMS[form](path)) == path
    path.unlink()


@pytest.mark.parametrize(
    ("typed", "name"),
    [("Tom's notes.md", "Tom's notes.md"), ("'it's.md'", "it's.md"), (r"a\ b c.md", "a b c.md")],
)
def test_a_file_that_is_not_there_yet(typed, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert typed_path(typed) == tmp_path / name


@pytest.mark.parametrize("typed", [" ", "''", "file:///a%00b"])
def test_what_names_no_file_is_refused(typed):
    with pytest.raises(SideroomError, match="name"):
        typed_path(typed)


@pytest.mark.parametrize("form", FORMS)
async def test_a_dropped_file_is_imported(core, tmp_path, form):
    (path := tmp_path / "export  (1)\u202f대화.jsonl").write_text(
        '{"role": "user", "content": "Hi"}'
    )
    async with window(core, await core.conversations.create("R")) as app:
        await app.press("f7")
        await app.paste(FORMS[form](path))
        await app.press("enter")
        await app.sees("Imported 1 message")
