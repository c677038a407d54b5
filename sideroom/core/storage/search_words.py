"""How folded text is cut into the words that the search index knows.

Letters and digits make words, and so do runs of punctuation. Words only narrow a search down:
what they find is always checked against the row's text.
"""

import string
from collections.abc import Iterator
from typing import NamedTuple

_OTHER_MARK = "\x7f"  # stands for every control character
MARKS = string.punctuation + _OTHER_MARK

# A longer word, such as unspaced Chinese, is kept as windows. Any piece fits in their overlap.
_WINDOW = 120
_LONGEST_PIECE = 16

FEW_WORDS = 200  # so many are looked up one by one
MOST_TERMS = 3000


def _tables() -> tuple[bytes, bytes]:
    letters, marks = bytearray(b" " * 256), bytearray(b" " * 256)
    for code, character in enumerate(map(chr, range(256))):
        if code > 0x7F or character.isalnum():
            letters[code] = code
        elif character not in " \n":
            marks[code] = ord(character if character in MARKS else _OTHER_MARK)
    return bytes(letters), bytes(marks)


_LETTERS_ONLY, _MARKS_ONLY = _tables()
_SHAPES = bytes(code if code == ord(" ") else ord("x") for code in range(256))
_TOO_LONG = b"x" * (_WINDOW + 1)


class Piece(NamedTuple):
    """A part of a query, and whether a word that holds it must start or end with it."""

    text: bytes
    starts: bool
    ends: bool

    @property
    def is_marks(self) -> bool:
        return chr(self.text[0]) in MARKS

    @property
    def pattern(self) -> bytes:
        """What to look for in a list of words that has a space on both sides of each."""
        return b" " * self.starts + self.text + b" " * self.ends


def spaced(folded: bytes) -> bytes:
    """The text's words, with nothing but spaces between them."""
    marks = set(folded.translate(_MARKS_ONLY).split())
    words = b" ".join((folded.translate(_LETTERS_ONLY), *marks))
    if _TOO_LONG in words.translate(_SHAPES):
        return b" ".join(part for word in words.split() for part in _windows(word))
    return words


def _windows(word: bytes) -> Iterator[bytes]:
    if len(word) > _WINDOW:
        text = word.decode()
        for start in range(0, len(text) - _LONGEST_PIECE, _WINDOW - _LONGEST_PIECE):
            yield text[start : start + _WINDOW].encode()
    else:
        yield word


def pieces(needle: str) -> set[Piece]:
    """A row can contain the folded text only if it has a word for each of these."""
    found = set()
    for table in (_LETTERS_ONLY, _MARKS_ONLY):
        runs = needle.encode().translate(table).split(b" ")
        for number, run in enumerate(runs):
            start = run.decode()[:_LONGEST_PIECE].encode()
            if run:
                found.add(Piece(start, number > 0, number < len(runs) - 1 and start == run))
    return found


class Words:
    """Gathers the words that hold a piece, from one list after another, until they are many."""

    def __init__(self, piece: Piece) -> None:
        self.piece = piece
        self.terms: set[bytes] = set()

    @property
    def is_complete(self) -> bool:
        return len(self.terms) <= FEW_WORDS

    def read(self, words: bytes) -> None:
        if self.piece.starts and self.piece.ends:
            self.terms = {self.piece.text}
            return
        pattern, at = self.piece.pattern, 0
        while self.is_complete and (at := words.find(pattern, at)) >= 0:
            start = words.rfind(b" ", 0, at + 1) + 1
            at = words.index(b" ", start)
            self.terms.add(words[start:at])

    def query(self, more: str = "") -> str:
        """Any of the terms, in the query language of FTS5."""
        quoted = (term.decode().replace('"', '""') for term in self.terms)
        return "({})".format(" OR ".join(f'"{term}"{more}' for term in quoted))


class Starts(Words):
    """Gathers each word only up to the piece's end, so that one term stands for many."""

    @property
    def is_complete(self) -> bool:
        return len(self.terms) <= MOST_TERMS

    def read(self, words: bytes) -> None:
        if self.piece.starts:
            self.terms = {self.piece.text}
        elif self.is_complete:
            leads = {part.rpartition(b" ")[2] for part in words.split(self.piece.pattern)[:-1]}
            self.terms.update(lead + self.piece.text for lead in leads)

    def query(self, more: str = "*") -> str:
        return super().query("" if self.piece.ends else more)
