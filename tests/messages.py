"""Finds the messages in the source. As a program, it brings every catalogue up to date.

`python -m tests.messages fr` also starts a catalogue for French.
"""

import ast
import re
import sys
from collections import namedtuple
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from sideroom.wording.languages import LOCALES

SOURCE = Path(__file__).parent.parent / "sideroom"

Call = namedtuple("Call", "file forms context names")


def calls():
    """Each `tr` and `phrase` with a literal. Babel's own reader misses those inside f-strings."""
    for path in sorted(SOURCE.rglob("*.py")):
        nodes = filter(_is_marked, ast.walk(ast.parse(path.read_text("utf-8"))))
        for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
            given = {each.arg: each.value for each in node.keywords}
            context = given.pop("context").value if "context" in given else None
            forms = tuple(each.value for each in node.args)
            yield Call(path.relative_to(SOURCE).as_posix(), forms, context, set(given))


def _is_marked(node):
    is_call = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("tr", "phrase")
    return is_call and isinstance(node.args[0], ast.Constant)


def template():
    found = Catalog(project="Sideroom")
    for call in calls():
        if re.search(r"[A-Za-z]|\} \{", re.sub(r"(?<=\{)[^}]*", "", call.forms[0])):
            forms = call.forms if len(call.forms) > 1 else call.forms[0]
            found.add(forms, locations=[(call.file, None)], context=call.context)
    return found


def read(language):
    with (LOCALES / f"{language}.po").open("rb") as file:
        return read_po(file)


def write(language, catalogue):
    with (LOCALES / f"{language}.po").open("wb") as file:
        write_po(file, catalogue, width=100, ignore_obsolete=True, include_lineno=False)


if __name__ == "__main__":
    catalogues = {path.stem: read(path.stem) for path in LOCALES.glob("*.po")}
    for language in sys.argv[1:]:
        catalogues.setdefault(language, Catalog(language, project="Sideroom", fuzzy=False))
    for language, catalogue in catalogues.items():
        catalogue.update(template(), no_fuzzy_matching=True, update_creation_date=False)
        write(language, catalogue)
        print(f"{language}: {sum(not each.string for each in catalogue if each.id)} to translate")
