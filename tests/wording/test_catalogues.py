"""Every message is marked, and every catalogue has all of them."""

import ast
import re
from string import Formatter

import pytest

from sideroom.wording import languages
from tests import messages

TRANSLATED = languages.available()[1:]
# A particle whose form depends on the last sound of a name or a number.
VARYING_PARTICLE = re.compile(r"\}[”\"'`]?(은|는|이|가|을|를|과|와|으?로|이?나|이?라)(?![가-힣])")
WORDS = re.compile(r"[A-Za-z][,.:]? [A-Za-z]|^\W*[A-Z][a-z]+\W*$|^ +[a-z]{2,}|[a-z]{2,} +$")
STYLE = re.compile(r"(\$[\w-]+|bold|code|faint|italic|muted|on|padding|primary|reverse| )*")
STYLE_SHEET = re.compile(r"\{[^}]*: [^}]*;\s*\}")
# Names, commands and stored texts, which are the same in every language.
NOT_MESSAGES = {
    *("Sideroom", "sideroom ", "sideroom: ", "sideroom import --copy FILE", "usage: ", "Pasted "),
    *("fold recalled", "quotation ", "attachment ", "VARIATION SELECTOR"),
}
# They hold the names of styles, keys and symbols, and no words for people.
WITHOUT_WORDS = re.compile(
    r"textual_patches|transcript/(highlight|inline|markdown|notation|styles|typesetting)"
)
# These never reach a person. The last is for the model.
INNER_ERRORS = ("IndexDamageError", "ShardError", "ValueError", "_BadCallError")


def placeholders(text):
    named = {(name, form) for _, name, form, _ in Formatter().parse(text) if name is not None}
    return named | set(re.findall(r"%(?:\(\w+\))?[rs]", text))


def forms(text):
    return [text] if isinstance(text, str) else list(text)


@pytest.fixture(scope="module")
def wanted():
    return [each for each in messages.template() if each.id]


@pytest.mark.parametrize("language", TRANSLATED)
def test_every_message_is_translated_with_its_own_placeholders(language, wanted):
    catalogue, faults = messages.read(language), []
    for message in wanted:
        found = catalogue.get(message.id, message.context)
        if not found or found.fuzzy or found.id != message.id or not all(forms(found.string)):
            faults.append(f"no translation: {message.id}")
            continue
        english = forms(message.id)[-1]
        for text in forms(found.string):
            if placeholders(text) != placeholders(english) or text.count("%") != english.count("%"):
                faults.append(f"other placeholders: {text}")
    assert not faults, "Run `make messages`, and translate:\n" + "\n".join(faults)
    assert len(catalogue) == len(wanted), "Run `make messages` to drop what is no longer used."


def test_no_korean_particle_depends_on_a_value():
    texts = [text for each in messages.read("ko") for text in forms(each.string)]
    assert not list(filter(VARYING_PARTICLE.search, texts))


def test_each_message_is_given_the_values_that_it_names():
    for call in messages.calls():
        named = {name for _, name, _, _ in Formatter().parse(call.forms[-1]) if name is not None}
        assert named == call.names, call


def literals(node):
    """The texts in it, but for docstrings, types, patterns and marked messages."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Call(ast.Attribute(ast.Name("re"))):
            return
        case ast.Assign([ast.Name("AUTO_FOCUS" | "__all__")]):
            return
        case ast.Call(ast.Name("tr" | "phrase")):
            inner = [each.value for each in node.keywords]
        case ast.Call(ast.Name("Spec"), [_, _, *inner]):  # after an action's topic and keys
            pass
        case ast.Constant(str(text)):
            yield text
            return
        case _:
            types = (getattr(node, "annotation", None), getattr(node, "returns", None))
            inner = [each for each in ast.iter_child_nodes(node) if each not in types]
    for each in inner:
        yield from literals(each)


def errors_made(tree):
    for node in ast.walk(tree):
        name = getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""
        if name.endswith("Error") and name not in INNER_ERRORS:
            yield node


def test_no_words_for_people_are_left_unmarked():
    unmarked = []
    for path in messages.SOURCE.rglob("*.py"):
        name, tree = path.relative_to(messages.SOURCE).as_posix(), ast.parse(path.read_bytes())
        is_front_end = name.startswith(("cli", "tui", "wording")) and not WITHOUT_WORDS.search(name)
        for node in [tree] if is_front_end else errors_made(tree):
            unmarked += [
                (name, text)
                for text in literals(node)
                if WORDS.search(text)
                and not (STYLE.fullmatch(text) or STYLE_SHEET.search(text) or text in NOT_MESSAGES)
            ]
    assert not unmarked
