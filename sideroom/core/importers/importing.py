"""Stores what a reader yields.

The whole file is read and staged first, so a file that is refused changes nothing. Each of its
conversations is then written whole.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

from msgspec import UNSET
from msgspec.structs import replace

from sideroom.core.domain import ids, times
from sideroom.core.domain.events import Created, Event, HeadMoved, Kind
from sideroom.core.domain.imports import ImportReport, ImportResult
from sideroom.core.domain.progress import Activity, Progress
from sideroom.core.domain.text import checked_title
from sideroom.core.importers import own_logs, updating
from sideroom.core.importers.detection import read_conversations
from sideroom.core.importers.log_files import find_logs
from sideroom.core.importers.parsing.types import ImportContext
from sideroom.core.importers.staging import ROWS_BETWEEN_REPORTS, StagedConversation, stage
from sideroom.core.storage import codec, files, queries
from sideroom.core.storage.blobs import Claim
from sideroom.core.storage.erasing import fingerprints
from sideroom.core.storage.groups import grouped
from sideroom.core.storage.index.entry import CatalogEntry
from sideroom.core.storage.store import Store


def import_file(
    store: Store,
    zone: times.Zone,
    path: Path,
    title: str | None = None,
    kind: Kind | None = None,
    copy: bool = False,
) -> ImportReport:
    title = None if title is None else checked_title(title)
    with closing(store.new_claim()) as claim:
        context = ImportContext(zone, partial(_store_file, store, claim))
        if logs := find_logs(path, context):
            results = own_logs.import_logs(store, claim, logs, context, title, kind)
        else:
            results = _import_conversations(store, path, context, title, kind, copy)
    return ImportReport(results, dict(context.skipped), context.errors)


def _store_file(store: Store, claim: Claim, data: bytes) -> str:
    store.jobs.stop_if_asked()
    with files.disk_errors(store.home.files):
        return claim.put(data)


def _import_conversations(
    store: Store,
    path: Path,
    context: ImportContext,
    title: str | None,
    kind: Kind | None,
    copy: bool,
) -> list[ImportResult]:
    def report() -> None:
        store.jobs.report(Progress(Activity.READING_FILE, *context.progress(), path.name))

    results: list[ImportResult] = []
    with TemporaryFile(buffering=1 << 16, dir=store.home.data) as file:
        staged = [
            stage(each._replace(title=title or each.title, kind=kind or each.kind), file, report)
            for each in read_conversations(path, context)
        ]
        with store.importing():
            events = (event for each in staged for event in each.events())
            if redactor := fingerprints.recognise(store.home, events):
                staged = [each.redacted(redactor) for each in staged]
            writer = _Writer(store, staged, title, copy)
            for group in grouped(staged, lambda each: each.end - each.start):
                store.jobs.report(
                    Progress(Activity.IMPORTING, len(results), len(staged), path.name)
                )
                results += writer.write(group)
    return results


class _Writer:
    """Creates each staged conversation, or updates the one that an earlier import made of it."""

    def __init__(
        self, store: Store, staged: list[StagedConversation], title: str | None, copy: bool
    ) -> None:
        self._store = store
        self._title = title
        self._copy = copy
        self._is_single = len(staged) == 1
        self._earlier: defaultdict[str | None, dict[str, CatalogEntry]] = defaultdict(dict)
        origins = {origin for each in staged for origin in each.origins}
        with store.catalog() as catalog:
            for entry in queries.imported_from(catalog, origins):
                self._remember(entry)

    def write(self, group: list[StagedConversation]) -> list[ImportResult]:
        """The group's new conversations share one transaction."""
        if len({each.origins[0] for each in group}) < len(group):  # one may update another
            return [result for each in group for result in self.write([each])]
        known = list(map(self._find_earlier, group))
        new = iter(
            self._create([each for each, same in zip(group, known, strict=True) if not same])
        )
        return [
            self._update(same, each) if same else next(new)
            for each, same in zip(group, known, strict=True)
        ]

    def _remember(self, entry: CatalogEntry) -> None:
        self._earlier[entry.origin][entry.id] = entry

    def _find_earlier(self, staged: StagedConversation) -> str | None:
        """One with no id is matched loosely only if it is alone in its file and keeps its title."""
        found = [entry for origin in staged.origins for entry in self._earlier[origin].values()]
        same_title = any(self._title in (None, entry.title) for entry in found)
        exact = not (self._is_single and same_title)
        return updating.find_earlier(self._store, staged, found, exact=exact)

    def _update(self, conversation: str, staged: StagedConversation) -> ImportResult:
        entry, result = updating.update(self._store, conversation, staged)
        self._remember(entry)
        if result.outcome == "continued" and self._copy:
            title = self._title or checked_title(f"{staged.title} (from the file)")
            return self._create([staged._replace(title=title)])[0]
        return result

    def _create(self, group: list[StagedConversation]) -> list[ImportResult]:
        named = {ids.conversation_id(): each for each in group}
        logs = {name: map(codec.encode, self._events(name, each)) for name, each in named.items()}
        entries = self._store.import_logs(logs) if logs else []
        for entry in entries:
            self._remember(entry)
        return [ImportResult(entry.id, "new", entry.rows) for entry in entries]

    def _events(self, conversation: str, staged: StagedConversation) -> Iterator[Event]:
        yield Created(
            created_at=staged.created_at,
            kind=staged.kind,
            title=staged.title,
            system=staged.system or UNSET,
        )
        our_id = ids.translator(conversation)
        last_in_file = last = None
        for number, row in enumerate(staged.rows(), 1):
            parent = row.parent_id
            # Most rows follow the one before, whose id need not be hashed again.
            parent = last if parent == last_in_file else parent and our_id(parent)
            last_in_file, last = row.id, our_id(row.id)
            yield replace(
                row, id=last, parent_id=parent, through=row.through and our_id(row.through)
            )
            if number % ROWS_BETWEEN_REPORTS == 0:
                progress = Progress(Activity.STORING, number, staged.size, staged.title)
                self._store.jobs.report(progress)
        yield HeadMoved(our_id(staged.head))
        yield updating.imported_event(conversation, staged)
