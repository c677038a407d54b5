"""Recall: the earlier rows that bear on a message, and the parts of them that fit a request."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sideroom.core import conversation_ranges as ranges
from sideroom.core.domain import times, tokens
from sideroom.core.domain.matching import Span, searchable_text
from sideroom.core.domain.rows import Hit, Quotation, Row
from sideroom.core.memory import reach
from sideroom.core.search import highlights, holders, question, ranking
from sideroom.core.search.word_query import WordQuery
from sideroom.core.storage.store import Store

MOST_TOKENS = 2000
WINDOW_SHARE = 16
HEADING_TOKENS = 10  # set aside for each quotation's date, speaker and marks
MOST_QUOTATIONS = 40
WEAKEST = 0.35  # of the best score
LONGEST_SHARE = 5  # a quotation takes at most this part of the allowance
SHORTEST_PART = 60  # tokens

_READ_AT_ONCE = 8
_NEARLY_FULL = 40  # tokens, which few rows fit
_SENTENCE_BREAK = re.compile(r"[.?!。]\s+|\n+")


class Found(NamedTuple):
    ranked: list[ranking.Ranked]
    weights: dict[str, float]  # of the terms


def allowance(window: int) -> int:
    """The tokens that a turn may spend on recalled rows."""
    return min(MOST_TOKENS, window // WINDOW_SHARE)


def recall(store: Store, conversation: str, text: str, limit: int, zone: times.Zone) -> list[Hit]:
    """The best rows for a text, as if the user sent it now."""
    with store.reading(conversation) as view:
        earlier = ranges.turns_before(view, None, question.EARLIER_TURNS)
    found = search(store, conversation, text, limit, zone, earlier=earlier)
    hits = holders.hits(store, found.ranked[:limit])
    marked = highlights.pattern(found.weights, (searchable_text(hit.row) for hit in hits))
    return [hit._replace(pattern=marked) for hit in hits]


def for_turn(
    store: Store, conversation: str, message: str, allowed: int, zone: times.Zone
) -> list[Quotation]:
    """What to send with the user's row `message`, oldest first. Run it with `Store.call`.

    Their estimated sizes, with `HEADING_TOKENS` for each, add up to at most `allowed`.
    """
    with store.reading(conversation) as view:
        asked = ranges.row(view, message)
        earlier = ranges.turns_before(view, asked, question.EARLIER_TURNS)
    found = search(
        store, conversation, asked.content, MOST_QUOTATIONS, zone, earlier, asked.created_at
    )
    longest = max(allowed // LONGEST_SHARE, SHORTEST_PART)
    best = found.ranked[:MOST_QUOTATIONS]
    strong = [each for each in best if each.score >= WEAKEST * best[0].score]
    chosen: dict[str, Quotation] = {}
    some = (strong[at : at + _READ_AT_ONCE] for at in range(0, len(strong), _READ_AT_ONCE))
    for hit in (hit for each in some for hit in holders.hits(store, each)):
        if allowed < _NEARLY_FULL:
            break
        quotation = quote(hit, found.weights, min(longest, allowed - HEADING_TOKENS))
        if quotation and quotation.text not in chosen:
            chosen[quotation.text] = quotation
            allowed -= tokens.estimate(quotation.text) + HEADING_TOKENS
    return sorted(chosen.values(), key=lambda each: (each.row.created_at, each.row.ordinal))


def search(
    store: Store,
    conversation: str,
    text: str,
    limit: int,
    zone: times.Zone,
    earlier: Sequence[Row] = (),
    sent_at: str | None = None,
) -> Found:
    """`earlier` is the turns before the text, the newest first. `sent_at` is for a stored one."""
    now = times.local(sent_at or times.now(), zone)
    asked = question.read(text, [row.content for row in earlier], now.date())
    scopes = reach.scopes_of(store, conversation) if asked and limit > 0 else []
    if not (asked and scopes):
        return Found([], {})
    keys = [each.conversation for each in scopes if each.conversation and not each.with_borrowed]
    with store.words(keys if len(keys) == len(scopes) else None) as words:
        query = WordQuery(words, ranking.terms_of(asked), store.jobs.stop_if_asked)
        weights = ranking.weigh(query, asked, is_stored=sent_at is not None)
        return Found(ranking.rank(query, scopes, asked, weights, now, zone, limit), weights)


def best_span(row: Row, weights: dict[str, float], characters: int) -> Span:
    """Where the row has the most of the terms, within so many characters."""
    text = searchable_text(row)
    return highlights.densest(text, highlights.pattern(weights, [text]), weights, characters)


def quote(hit: Hit, weights: dict[str, float], most: int) -> Quotation | None:
    """The whole row, or else the part of it that has the terms, in at most so many tokens."""
    text = searchable_text(hit.row)
    size = tokens.estimate(text)
    if size <= most:
        return Quotation(hit.conversation, hit.row, 0, len(text))
    if most < SHORTEST_PART:
        return None
    first, last = best_span(hit.row, weights, len(text) * most // size * 2 // 3)
    spare = most - tokens.estimate(text[first:last])
    lead = max(spare // 3, spare - tokens.estimate(text[last : last + 4 * most]))
    start = first - tokens.characters_within(text[max(first - 4 * most, 0) : first][::-1], lead)
    if start and (sentence := _SENTENCE_BREAK.search(text, start, first)):
        start = sentence.end()
    end = start + tokens.characters_within(text[start : start + 4 * most], most)
    if end < len(text):
        end = max((each.end() for each in _SENTENCE_BREAK.finditer(text, last, end)), default=end)
    return Quotation(hit.conversation, hit.row, start, end)
