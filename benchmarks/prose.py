"""Seeded Korean and English Markdown, with a vocabulary that follows Zipf's law."""

import random
from functools import cache
from itertools import accumulate

WORDS_IN_A_LANGUAGE = 30_000
SENTENCES_IN_A_LANGUAGE = 50_000

_COMMON = {
    "english": "the of and to a in is it that we for was on with as at by from or but north road",
    "korean": "그 나 우리 하다 있다 이제 여기 길 마을 밤 사람 말 때 집 물 다음 같이 아직 북쪽",
}
_ENGLISH_PARTS = [
    onset + vowel + coda
    for onset in ["", "b", "ch", "d", "f", "g", "k", "l", "m", "n", "p", "r", "s", "st", "t", "w"]
    for vowel in "aeiou"
    for coda in ("", "", "", "n", "r")
]
# Unicode orders Hangul syllables by first consonant (19), vowel (21) and last consonant (28).
_KOREAN_PARTS = [
    chr(0xAC00 + (first * 21 + vowel) * 28 + last)
    for first in (0, 2, 3, 5, 6, 7, 9, 11, 12, 14, 17, 18)
    for vowel in (0, 1, 4, 6, 8, 13, 18, 20)
    for last in (0, 0, 1, 4, 8, 16, 21)
]
_PARTICLES = ("", "", "", "", "이", "가", "은", "는", "을", "를", "에게", "에서", "부터", "하고")


@cache
def _sentences(language):
    """Rows are put together from these, since drawing each word anew is too slow for a million."""
    rng, korean = random.Random(language), language == "korean"
    parts = _KOREAN_PARTS if korean else _ENGLISH_PARTS
    vocabulary = dict.fromkeys(_COMMON[language].split())
    while len(vocabulary) < WORDS_IN_A_LANGUAGE:
        vocabulary.setdefault("".join(rng.choices(parts, k=rng.choice((2, 2, 3)))))
    words = list(vocabulary)
    weights = list(accumulate(1 / (rank + 2.7) for rank in range(len(words))))

    def sentence():
        drawn = rng.choices(words, cum_weights=weights, k=rng.randrange(5, 17))
        if korean:
            return " ".join(word + rng.choice(_PARTICLES) for word in drawn) + "다."
        return " ".join(drawn).capitalize() + "."

    return [sentence() for _ in range(SENTENCES_IN_A_LANGUAGE)]


class Prose:
    def __init__(self, seed=0, languages=("korean", "english")):
        self._rng = random.Random(seed)
        self._pools = [_sentences(language) for language in languages]
        self._pool = self._pools[0]

    def _some(self, least, most):
        return self._rng.choices(self._pool, k=self._rng.randint(least, most))

    def _words(self, count):
        return self._rng.choice(self._pool).rstrip(".").split()[:count]

    def code(self, lines):
        calls = (
            '    {} = {}("{}", {})'.format(*self._words(3), number) for number in range(1, lines)
        )
        return "\n".join(["```python", "def main():", *calls, "```"])

    def table(self, rows):
        lines = [self._words(4), ["---"] * 4, *(self._words(4) for _ in range(rows))]
        return "\n".join("| " + " | ".join(cells) + " |" for cells in lines)

    def _block(self):
        match self._rng.randrange(20):
            case 0:
                return self.code(self._rng.randint(4, 12))
            case 1:
                return self.table(self._rng.randint(2, 5))
            case 2:
                return "### " + " ".join(self._words(3))
            case 3 | 4 | 5:
                return "\n".join(f"- {item}" for item in self._some(2, 5))
            case 6:
                return "\n".join(f"{n + 1}. {item}" for n, item in enumerate(self._some(3, 5)))
            case 7 | 8 | 9:
                return "**{}** and `{}`: ".format(*self._words(2)) + " ".join(self._some(2, 4))
            case 10:
                return "> " + " ".join(self._some(1, 3)) + " 🌙"
        return " ".join(self._some(2, 5))

    def message(self):
        """What a user writes. It picks the language of the reply that follows."""
        self._pool = self._rng.choice(self._pools)
        return " ".join(self._some(1, 4))

    def reply(self):
        return "\n\n".join(self._block() for _ in range(self._rng.randint(2, 8)))

    def document(self, size):
        """Just over `size` bytes."""
        blocks, written = [], 0
        while written < size:
            self._pool = self._rng.choice(self._pools)
            blocks.append(self._block())
            written += len(blocks[-1].encode()) + 2
        return "\n\n".join(blocks)
