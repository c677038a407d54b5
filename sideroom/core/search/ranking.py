"""Recall's ranking: which terms to look for, and which rows to score."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sideroom.core.domain import times
from sideroom.core.search import candidates
from sideroom.core.search.periods import Period
from sideroom.core.search.question import Question
from sideroom.core.search.scopes import Scope
from sideroom.core.search.scoring import NEIGHBOURS, TOLD_WITHIN, Scorer
from sideroom.core.search.word_query import MOST_TERMS, Gains, WordQuery

SEEDS = 100  # candidates that the index offers
WITH_NEIGHBOURS = 40  # the best of those, whose neighbours are candidates too
NEAR = (-2, -1, 1, 2)
WITH_ALL_NEIGHBOURS = 10  # the others bring only those that are near
MOST_POSTINGS = 60_000  # commoner terms than fit in this only score the candidates of the others

EARLIER_TERMS = 8  # that a follow-up takes from the turns before it
EARLIER_SHARE = 0.6  # of their weight, and again for each exchange further back


class Ranked(NamedTuple):
    score: float
    conversation: str
    id: str  # the row's
    has_terms: bool  # or else it is there for its neighbours or its time


def terms_of(question: Question) -> set[str]:
    return set(question.terms).union(*question.earlier)


def weigh(query: WordQuery, question: Question, *, is_stored: bool) -> dict[str, float]:
    """The terms to look for, the heaviest first. A stored question counts as having its own."""
    known = (term for term in question.terms if query.knows(term, is_stored))
    own = {term: question.terms[term] * query.rarity(term) for term in known}
    borrowed: dict[str, float] = defaultdict(float)
    seen = Counter(term for terms in question.earlier for term in terms)
    for back, terms in enumerate(question.earlier):
        for term, share in terms.items():
            if query.knows(term, seen[term]):
                borrowed[term] += share * query.rarity(term) * EARLIER_SHARE ** (1 + back // 2)
    return _heaviest(_heaviest(borrowed, EARLIER_TERMS) | own, MOST_TERMS)


def _heaviest(weights: dict[str, float], most: int) -> dict[str, float]:
    return dict(sorted(weights.items(), key=lambda each: (-each[1], each[0]))[:most])


def rank(
    query: WordQuery,
    scopes: Sequence[Scope],
    question: Question,
    weights: dict[str, float],
    now: datetime,
    zone: times.Zone,
    limit: int,
) -> list[Ranked]:
    """The best first. There are `limit` or more, if so many match.

    The order depends on the rows alone, and not on the state of the index.
    """
    wanted = max(SEEDS, limit)
    gains = _gains(query, weights, MOST_POSTINGS)
    seeds = candidates.best(query, gains, scopes, wanted)
    if not seeds and len(gains) < len(weights):  # the rarer terms are only outside the scopes
        gains = _gains(query, weights, math.inf)
        seeds = candidates.best(query, gains, scopes, wanted)
    leading, sampled = seeds[:WITH_NEIGHBOURS], []
    if question.periods:
        bounds = [_bounds(each, TOLD_WITHIN, zone) for each in question.periods]
        then = candidates.best(query, gains, [each.during(bounds) for each in scopes], wanted // 2)
        seeds, leading = seeds + then, leading + then[: WITH_NEIGHBOURS // 2]
    if question.is_about_a_time:
        bounds = [_bounds(each, 0, zone) for each in question.periods]
        sampled = candidates.spread(query.db, scopes, bounds, WITH_NEIGHBOURS)
    places = {each.place - step for each in leading for step in NEAR}
    places |= {each.place - step for each in seeds[:WITH_ALL_NEIGHBOURS] for step in NEIGHBOURS}
    beside = candidates.at(query.db, scopes, places - {each.place for each in seeds})
    rows = list({each.slot: each for each in (*beside, *sampled, *seeds)}.values())
    matches = query.matches([each.slot for each in rows], list(weights))
    scorer = Scorer(rows, matches, question, weights, now)
    scored = sorted(((scorer.score(each), each.slot, each) for each in rows), reverse=True)
    return [
        Ranked(score, row.conversation, row.id, slot in matches)
        for score, slot, row in scored
        if score
    ]


def _gains(query: WordQuery, weights: dict[str, float], most_postings: float) -> Gains:
    gains: dict[tuple[str, ...], int] = {}
    postings = 0
    for term, weight in weights.items():
        if not gains or postings + query.counts[term] <= most_postings:
            postings += query.counts[term]
            gains[term,] = math.ceil(100 * weight)
    return gains


def _bounds(period: Period, more_days: int, zone: times.Zone) -> tuple[str, str]:
    days = period.first, period.after + timedelta(more_days)
    start, end = (times.day_bounds(day, zone)[0] for day in days)
    return start, end
