"""Any order of operations, against a model that is one list of texts for each conversation."""

import re
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from sideroom.core.domain.erasures import Erasure
from sideroom.core.domain.errors import SideroomError
from tests.support.commands import files_holding
from tests.support.core import fresh_core
from tests.support.rows import talk, texts
from tests.support.stub_server import StubServer, prompt_text
from tests.support.turns import honest

PICK = st.integers(0, 50)


@dataclass
class Expected:
    """A text's first letter gives its role, as in `talk`."""

    is_room: bool
    path: list
    beside: list = field(default_factory=list)  # replaced versions
    held: list = field(default_factory=list)
    through: dict = field(default_factory=dict)
    pins: list = field(default_factory=list)
    is_cut_off: bool = False  # it descends from a private branch, or is one
    on_air: bool = False
    active: bool = True

    def replay(self, length=None):
        path = self.path[:length]
        summary = [text for text in path if text[0] == "S"][-1:]
        cut = path.index(self.through[summary[0]]) + 1 if set(summary) & set(self.through) else 0
        return summary + [text for text in path[cut:] if text[0] != "S"]

    def summary(self):
        return next((text for text in self.replay() if text[0] == "S"), None)

    def last(self, letters):
        return next((text for text in reversed(self.path) if text[0] in letters), None)

    def replace(self, old, *new):
        """Bookkeeping and relays that followed the old version stay, behind the new one."""
        index = self.path.index(old)
        following = self.path[index:]
        self.beside += [text for text in following if text[0] in "ua"]
        self.path[index:] = [*new, *(text for text in following if text[0] not in "ua")]


class Home(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cleanup, self.numbers, self.model = ExitStack(), count(), {}
        self.stub = self.cleanup.enter_context(StubServer())
        self.app = self.cleanup.enter_context(fresh_core(self.stub.config("openai", 100_000)))
        self.logs, self.touched = {}, None
        self.secret = "/비밀-0/"  # every text ends in it, until it is erased
        self.chapters = {None: []}  # by summary: each chapter's first word, and its first row
        self.bring_in()

    def teardown(self):
        self.cleanup.close()

    def new(self, letter):
        return f"{letter}{next(self.numbers)}{self.secret}"

    def pick(self, number, fits=lambda each: each.active):
        """The first room is never put away, so there always is one."""
        fitting = [name for name, each in self.model.items() if fits(each)]
        self.touched = fitting[number % len(fitting)]
        return self.touched, self.model[self.touched]

    def pick_room(self, number):
        return self.pick(number, lambda each: each.is_room)

    def next_reply(self):
        self.stub.script(reply := self.new("a"))
        return reply

    @rule()
    def bring_in(self):
        path = [self.new(letter) for letter in "uaua"]
        self.model[name := self.app.bring(talk(*path))] = expected = Expected(True, path)
        if len(self.model) == 1:  # so that chapters are in play from the first step
            self.write_summary(name, expected, 3, typed=True)
            self.write_summary(name, expected, 2, typed=False)

    @rule(number=PICK)
    def say(self, number):
        name, expected = self.pick(number)
        expected.path += [text := self.new("u"), self.next_reply()]
        self.app.say(name, text)
        assert (
            re.findall(r"\bp\d+(?:/비밀-\d+/|\[erased\])", prompt_text(self.stub.requests[-1]))
            == expected.pins
        )

    @rule(number=PICK)
    def pin(self, number):
        name, expected = self.pick(number)
        expected.pins.append(text := self.new("p"))
        assert self.app.pin(name, text).number == len(expected.pins)

    @rule(number=PICK, which=PICK)
    def unpin(self, number, which):
        name, expected = self.pick(number)
        if expected.pins:
            index = which % len(expected.pins)
            assert self.app.unpin(name, index + 1).text == expected.pins.pop(index)

    @rule(number=PICK, notice=st.booleans())
    def stop(self, number, notice):
        name, expected = self.pick(number)
        expected.path += [text := self.new("u"), reply := self.new("a")]
        with self.app.streaming(
            self.stub, lambda to: self.app.core.turns.say(name, text, to), reply
        ):
            if notice and expected.is_room:
                (expected.held if expected.on_air else expected.path).append(line := self.new("n"))
                assert self.app.notice(name, line)

    @rule(number=PICK, replied=st.booleans(), torn=st.booleans())
    def crash(self, number, replied, torn):
        name, expected = self.pick(number)
        lines = [self.new(letter) for letter in "ua"[: 1 + replied]]
        expected.path += lines
        self.app.crash(name, lines[0], *"".join(lines[1:]))
        with self.app.log(name).open("ab") as log:
            log.write(b'{"event":"delta","text":"\xed\x95' * torn)

    @rule(number=PICK, point=PICK, private=st.booleans())
    def branch(self, number, point, private):
        name, expected = self.pick(number)
        at = expected.path[-1 - point % len(expected.path)]
        length = None if at == expected.last("uar") else expected.path.index(at) + 1
        branch = self.app.branch(name, self.app.ids(name)[at], private=private)
        self.model[branch] = Expected(False, expected.replay(length), pins=[*expected.pins])
        self.model[branch].is_cut_off, self.touched = private or expected.is_cut_off, None

    @rule(source=PICK, number=PICK)
    def relay(self, source, number):
        (origin, _), (name, expected) = self.pick(source), self.pick_room(number)
        if origin != name:
            (expected.held if expected.on_air else expected.path).append(text := self.new("r"))
            assert self.app.relay(origin, text, name).held == expected.on_air

    @rule(number=PICK)
    def notice(self, number):
        name, expected = self.pick_room(number)
        (expected.held if expected.on_air else expected.path).append(text := self.new("n"))
        self.app.notice(name, text)

    @rule(number=PICK)
    def air(self, number):
        name, expected = self.pick_room(number)
        expected.path += expected.held
        expected.on_air, expected.held = not expected.on_air, []
        self.app.set_on_air(name, expected.on_air)

    @rule(number=PICK, keep=st.integers(0, 3), typed=st.booleans())
    def compact(self, number, keep, typed):
        self.write_summary(*self.pick(number), keep, typed=typed)

    def write_summary(self, name, expected, keep, *, typed):
        """The first summary is always typed, so that every summary's text starts with S."""
        live = [text for text in expected.replay() if text[0] != "S"]
        turns = [text for text in live if text[0] in "uar"]
        if len(turns) <= keep:
            return
        if typed or not (earlier := expected.summary()):
            self.app.compact(name, keep, summary := self.new("S"))
            self.chapters[summary] = [(summary, None)]
        else:
            self.stub.script(honest(label := self.new("C")))
            summary = self.app.compact(name, keep).content
            assert summary.startswith(earlier)
            self.chapters[summary] = [*self.chapters[earlier], (label, live[0])]
        expected.path.append(summary)
        expected.through[summary] = live[live.index(turns[-keep]) - 1 if keep else -1]

    @rule(number=PICK, which=PICK)
    def correct_chapter(self, number, which):
        name, expected = self.pick(number)
        if earlier := expected.summary():
            chapters = [*self.chapters[earlier]]
            at, label = which % len(chapters), self.new("S")
            chapters[at] = label, chapters[at][1]
            summary = self.app.correct_chapter(name, self.app.chapters(name)[at], label).content
            self.chapters[summary] = chapters
            expected.path.append(summary)
            if earlier in expected.through:
                expected.through[summary] = expected.through[earlier]

    @rule(number=PICK)
    def discard_or_restore(self, number):
        name, expected = self.pick(number, lambda _: True)
        if not expected.is_room:
            (self.app.discard if expected.active else self.app.restore)(name)
            expected.active = not expected.active

    @rule(number=PICK)
    def edit(self, number):
        name, expected = self.pick(number)
        if (old := expected.last("u")) in expected.replay():
            expected.replace(old, text := self.new("u"))
            expected.path.append(self.next_reply())
            self.app.edit(name, self.app.ids(name)[old], text)

    @rule(number=PICK)
    def again(self, number):
        name, expected = self.pick(number)
        if not expected.last("u") or (old := expected.last("ua")) not in expected.replay():
            with pytest.raises(SideroomError):
                self.app.again(name)
            return
        if old[0] == "a":
            expected.replace(old, self.next_reply())
        else:
            expected.path.append(self.next_reply())
        self.app.again(name)

    @rule(number=PICK, letter=st.sampled_from("ua"), step=st.sampled_from([-1, 1]))
    def step(self, number, letter, step):
        name, expected = self.pick(number)
        old = expected.last("u" if letter == "u" else "ua")
        row = next((row for row in self.app.rows(name) if row.content == old), None)
        if expected.last("u") in expected.replay() and row.version[1] > 1:
            self.app.step_version(name, row.id, step)
            picked = [text for text in self.app.path(name) if text in expected.beside]
            assert picked[0][0] == old[0]
            expected.beside = [text for text in expected.beside if text not in picked]
            expected.replace(old, *picked)

    @rule()
    def erase(self):
        def erased(value):
            if isinstance(value, dict):
                return {erased(key): erased(each) for key, each in value.items()}
            if isinstance(value, list | tuple):
                return list(map(erased, value))
            return value.replace(secret, "[erased]") if isinstance(value, str) else value

        secret, self.secret = self.secret, f"/비밀-{next(self.numbers)}/"
        self.app.erase(Erasure(secret))
        assert files_holding(self.app.folder, secret) == []
        self.model = {name: Expected(**erased(vars(each))) for name, each in self.model.items()}
        self.chapters, self.logs = erased(self.chapters), {}

    @invariant()
    def every_chapter_is_there_and_leads_to_its_first_row(self):
        for name, expected in self.model.items():
            found, wanted = self.app.chapters(name), self.chapters[expected.summary()]
            for chapter, (label, first) in zip(found, wanted, strict=True):
                assert chapter.text.split()[0] == label
                if first and (chapter.row or not expected.is_cut_off):
                    assert self.app.row(chapter.conversation, chapter.row).content == first

    @invariant()
    def every_row_is_there_and_the_index_is_what_the_logs_give(self):
        for name, expected in self.model.items():
            assert self.app.path(name) == expected.path
            assert texts(self.app.replay(name)) == expected.replay()
            assert sorted(self.app.texts(name)) == sorted(expected.path + expected.beside)
            described = self.app.describe(name)
            assert (described.held, described.pins) == (len(expected.held), len(expected.pins))
            assert [pin.text for pin in self.app.pinned(name)] == expected.pins
            assert (described.state == "active") == expected.active
        self.app.assert_sound()
        logs = self.app.logs()
        for name, before in self.logs.items():
            assert logs[name].startswith(before)
            assert logs[name] == before or name == f"{self.touched}.jsonl"
        self.logs, self.touched = logs, None


TestHome = Home.TestCase
TestHome.settings = settings(max_examples=settings().max_examples // 5, stateful_step_count=25)
