"""The work of everyday operations does not grow with the record."""

import re
import sqlite3
from contextlib import closing

from tests.support.core import SyncCore
from tests.support.costs import Meter
from tests.support.rows import talk


def room_of(app, pairs):
    """Many compactions and a fork, and always the same ten live turns on a day of their own."""
    rows = []
    for n in range(pairs):
        rows += talk(f"u{n} a{n}", f"S{n}:a{n - 1}" * (n % 50 == 49))
    rows[1:1] = talk("r-old n-old")
    rows[0]["created_at"] = "2020-01-01T12:00:00Z"
    rows += talk(*(f"u-{n} a-{n}" for n in range(5)))
    rows[-10]["created_at"] = "2021-01-01T12:00:00Z"
    return app.bring([*talk("u-fork"), rows[0] | {"parent_id": None}, *rows[1:]])


def costs(home, meter, pairs):
    with SyncCore(home) as app:
        room = room_of(app, pairs)
        ids = app.ids(room)
        sender = app.create("Sender", "chat")
    middle = ids[f"a{pairs // 2 + 10}"]
    meter.statements.clear()
    with SyncCore(home) as app:
        actions = {
            "open": lambda: (app.resolve(room), app.look(room), app.page(room)),
            "list": app.conversations,
            "page the record": lambda: app.page(room, "record", pairs),
            "page every turn": lambda: app.page_around(room, "all", middle),
            "page a day": lambda: app.page(room, "day:2021-01-01"),
            "go to a day": lambda: app.first_turn_from(room, "2021-01-01"),
            "say": lambda: app.say(room, "u-new"),
            "notice": lambda: app.notice(room, "n-new"),
            "list the relays": lambda: app.relays_received(room),
            "list the notices": lambda: (app.landed(room, "system"), app.held(room)),
            "again": lambda: app.again(room),
            "step": lambda: app.step_version(room, None, -1),
            "heal": lambda: (app.crash(room, "u-lost", "a-lost"), app.describe(room)),
            "branch": lambda: app.branch(room),
            "branch long ago": lambda: app.branch(room, middle),
            "list the sent": lambda: (app.relay(sender, "r-new", room), app.relays_sent(sender)),
            "export": lambda: app.written("export", room, "current"),
            "compact": lambda: app.compact(room, 2, "S-new"),
        }
        return {name: meter.cost(action) for name, action in actions.items()}


def test_twenty_times_the_record_takes_the_same_work_and_no_query_scans_it(home, stub, monkeypatch):
    larger, meter = home.with_name("larger"), Meter(monkeypatch)
    larger.mkdir()
    (larger / "config.toml").write_text(stub.config(context_window=100_000))
    small, large = costs(home, meter, 200), costs(larger, meter, 4000)
    assert small["open"]["steps"] > small["open"]["bytes"] == 0
    for name, work in large.items():
        for unit, amount in work.items():
            assert amount <= small[name][unit] * 1.3 + 300, (name, unit)

    queries = [sql for sql in meter.statements if re.match(r"\s*(SELECT|WITH|UPDATE)", sql)]
    with closing(sqlite3.connect(larger / "index.db")) as db:
        plans = {sql: db.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall() for sql in queries}
    steps = [(step[-1], sql) for sql, plan in plans.items() for step in plan]
    of_rows = [(step, sql) for step, sql in steps if re.match(r"\w+ (rows|loose)\b", step)]
    assert len(of_rows) > 50
    whole_record = r"^SCAN|rows_by_\w+ \(conversation=\?\)$"
    assert [each for each in of_rows if re.search(whole_record, each[0])] == []
