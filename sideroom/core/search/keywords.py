"""The words of a message or a search that are worth looking up, each as terms of the index."""

import re
from typing import NamedTuple

from sideroom.core.storage.index.terms import CJK, STEMS, is_pair

_WORDS = re.compile(f"[{CJK}]+|[^\\W_{CJK}]+")

_PARTICLES = (
    "은|는|이|가|을|를|의|에|도|만|와|과|로|으로|랑|이랑|하고|에서|에게|한테|께서|부터|까지|보다|처럼"
    "|이나|이란|이라고|라고|에는|에도|에서는|으로는|로는|에서의|와의|과의|들|들은|들이|들을|들의"
)
_ENDINGS = (
    "[하했되됐였었았](?:었|였)?(?:다|지|어|어요|나|나요|는가|는|던|더라|고|니|냐|죠|는데|습니다)?"
    "|이었(?:지|나|어|더라)|인가|인가요|이야|이지|이다|입니다|한|할|해|해요|합니다|된"
)
_SUFFIX = re.compile(f"(?<=..)(?:{_PARTICLES}|{_ENDINGS})$|(?<=^.)(?:은|는|를|에|에서|으로)$")

# Words that ask about something, or point at it, and do not name it.
ASKING = re.compile(
    "wh(?:at|en|ere|o|om|ose|y|ich)|how|more|remember|recall|remind"
    "|(?:뭐|뭘|뭔|무엇|어디|어딨|언제|누구|누가|어떻|어땠|얼마|몇|기억나|기억해|생각나).*"
    "|왜[요지]?|무슨|어떤|어느|자세히|더"
)
POINTING = re.compile(
    "that|it|its|this|those|these|they|them|their|he|him|his|she|her|there"
    "|그|저|(?:그거|그게|그건|그걸|그것|이거|이게|이건|이걸|저거|거기|그때|걔|그분).{0,3}"
)
_FUNCTION_WORDS = re.compile(
    f"(?!하나$|이란$)(?:{_PARTICLES}|{_ENDINGS})"  # alone, as after a word in Latin letters
    "|[나너저](?:는|도|를|한테|에게|랑)?|[내네니제]가?|난|날|넌|우리[가는도를]?|것[은이을도]?|거[는야지]?"
    "|좀|혹시|근데|그럼|그런데|그리고|그래서|하지만|또|다시|안|못|수|때|걸|건|게|그랬.*"
    "|있었?(?:지|어|나|는|던|다|더라)|(?:말|얘기|이야기)(?:했.*|해.*|한|하던)|얘기|알려.*"
    "|tell|told|say|said|talk(?:ed|ing)?|mention(?:ed)?|discuss(?:ed)?|please|many|much|ever"
)


class Keyword(NamedTuple):
    written: str
    stem: tuple[str, ...]  # the terms that any form of the word has
    start: str | None = None  # a CJK word's first character, as the start of a word
    suffix: tuple[str, ...] = ()  # the pairs that its particle or ending is in


def words(folded: str) -> list[str]:
    return _WORDS.findall(folded)


def of(written: list[str]) -> list[Keyword]:
    """Each word once, without those that are too common for the index to hold."""
    return [each for each in map(_keyword, dict.fromkeys(written)) if each.stem]


def names_something(word: str) -> bool:
    return not any(kind.fullmatch(word) for kind in (ASKING, POINTING, _FUNCTION_WORDS))


def _keyword(word: str) -> Keyword:
    if not is_pair(word):
        return Keyword(word, tuple(STEMS.analyze(word)))
    pairs = tuple(word[at : at + 2] for at in range(len(word) - 1))
    suffix = _SUFFIX.search(word)
    in_stem = (suffix.start() if suffix else len(word)) - 1
    start = f" {word[0]}"
    return Keyword(word, pairs[:in_stem] or (start,), start, pairs[in_stem:])
