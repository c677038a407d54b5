"""Keeps with each row what a walk from the root would compute, so that no read has to walk."""

from bisect import bisect_right
from collections.abc import Mapping
from sqlite3 import Connection
from typing import NamedTuple

from sideroom.core.domain.rows import TURN_ROLES


class Place(NamedTuple):
    """The counts of the path that ends at a row. They depend on its ancestors alone."""

    depth: int
    summary: int | None  # the key of the last summary
    cut: int  # the depth of the last row that this summary takes out
    live: int  # rows in the replay
    section: int  # turns in the replay
    tokens: int  # the replay's estimated size
    turns: int
    own: int
    last_key: int  # the highest key of any of its rows


class Node(NamedTuple):
    key: int
    id: str
    parent_id: str | None
    role: str
    through: str | None
    borrowed: bool
    size: int


ABOVE_ROOT = Place(-1, None, -1, 0, 0, 0, 0, 0, 0)
PLACE_COLUMNS = ", ".join(Place._fields)


def _ancestors(select: str, *, until: str) -> str:
    """SQL over `chain`: the row `:id` and its ancestors, up to the first that meets `until`."""
    columns = "rows.key, rows.id, rows.parent_id, rows.depth, rows.on_path, rows.role, rows.size"
    return f"""
        WITH RECURSIVE chain AS (
            SELECT {columns} FROM rows WHERE conversation = :conversation AND id = :id
            UNION ALL
            SELECT {columns} FROM chain JOIN rows
                ON rows.conversation = :conversation AND rows.id = chain.parent_id
            WHERE NOT ({until})
        ) {select}"""


_KEPT_TAIL = _ancestors(
    f"""SELECT total(id = :through),
        count(*) FILTER (WHERE depth > :cut AND role != 'summary'),
        count(*) FILTER (WHERE depth > :cut AND role IN {tuple(sorted(TURN_ROLES))}),
        total(size) FILTER (WHERE depth > :cut AND role != 'summary')
    FROM chain""",
    until="chain.depth <= :cut",
)
_TO_THE_PATH = _ancestors("SELECT key, depth, on_path FROM chain", until="chain.on_path")
_LOOSE = "FROM rows AS loose INDEXED BY loose_rows WHERE conversation = ? AND depth IS NULL"
_LOOSE_CHILDREN = f"SELECT {', '.join(Node._fields)} {_LOOSE} AND parent_id IS ?"
_ANCHORS = f"""SELECT DISTINCT parent_id {_LOOSE} AND (parent_id IS NULL OR (
    SELECT depth FROM rows WHERE conversation = loose.conversation AND id = loose.parent_id
) IS NOT NULL)"""
_PLACE = f"UPDATE rows SET ({PLACE_COLUMNS}) = ({', '.join('?' * len(ABOVE_ROOT))}) WHERE key = ?"


class Layout:
    def __init__(self, db: Connection, conversation: int) -> None:
        self._db = db
        self._conversation = conversation

    def place_of(self, row_id: str | None) -> Place | None:
        """None if the row is missing or loose."""
        if row_id is None:
            return ABOVE_ROOT
        found = self._db.execute(
            f"SELECT {PLACE_COLUMNS} FROM rows"
            " WHERE conversation = ? AND id = ? AND depth IS NOT NULL",
            (self._conversation, row_id),
        ).fetchone()
        return Place(*found) if found else None

    def place_below(self, parent: Place, node: Node) -> Place:
        """For a summary, its ancestors must be in the table already."""
        depth, summary, cut, live, section, tokens, turns, own, last_key = parent
        if node.role == "summary":
            cut, live, section, tokens = self._kept_tail(node) or (depth, 0, 0, 0)
            summary = node.key
        elif node.role != "system":
            section, turns, own = section + 1, turns + 1, own + (not node.borrowed)
        tokens, last_key = tokens + node.size, max(last_key, node.key)
        return Place(depth + 1, summary, cut, live + 1, section, tokens, turns, own, last_key)

    def _kept_tail(self, summary: Node) -> tuple[int, int, int, int] | None:
        """The cut, and the tail's rows, turns and tokens. None unless `through` is an ancestor.

        A summary with no `through` takes nothing out.
        """
        through = self.place_of(summary.through)
        if through is None:
            return None
        names = {"conversation": self._conversation, "id": summary.parent_id}
        is_ancestor, rows, turns, tokens = self._db.execute(
            _KEPT_TAIL, names | {"through": summary.through, "cut": through.depth}
        ).fetchone()
        sound = is_ancestor or summary.through is None
        return (through.depth, rows, turns, int(tokens)) if sound else None

    def loosen(self, row_id: str) -> None:
        """Forget the places that depend on this row. Taking all that are as deep needs no walk."""
        if place := self.place_of(row_id):
            self._db.execute(
                "UPDATE rows SET depth = NULL, on_path = 0 WHERE conversation = ? AND depth >= ?",
                (self._conversation, place.depth),
            )

    def has_loose_rows(self) -> bool:
        return bool(self._db.execute(f"SELECT 1 {_LOOSE} LIMIT 1", [self._conversation]).fetchone())

    def place_loose_rows(self) -> None:
        """Place every loose row that descends from a root."""
        for (anchor,) in self._db.execute(_ANCHORS, [self._conversation]).fetchall():
            self.place_descendants(anchor)

    def place_descendants(self, row_id: str | None) -> None:
        pending = [(row_id, place)] if (place := self.place_of(row_id)) else []
        while pending:
            parent, above = pending.pop()
            children = self._db.execute(_LOOSE_CHILDREN, (self._conversation, parent)).fetchall()
            for node in map(Node._make, children):
                place = self.place_below(above, node)
                self._db.execute(_PLACE, (*place, node.key))
                pending.append((node.id, place))

    def recount(self, changed: Mapping[int, int]) -> None:
        """After the sizes of some rows have changed. They are given as each key's depth."""
        depths = sorted(changed.values())
        deeper = self._db.execute(
            f"SELECT depth, cut, summary, {', '.join(Node._fields)} FROM rows"
            " WHERE conversation = ? AND depth >= ? AND cut <= ? ORDER BY depth",
            (self._conversation, depths[0], depths[-1]),
        )
        for depth, cut, summary, *fields in deeper:
            if summary in changed or bisect_right(depths, cut) < bisect_right(depths, depth):
                node = Node._make(fields)
                if parent := self.place_of(node.parent_id):
                    self._db.execute(_PLACE, (*self.place_below(parent, node), node.key))

    def way_to_path(self, row_id: str | None) -> tuple[int, list[int]]:
        """The depth at which a row's ancestors join the path, and the keys of those that do not."""
        names = {"conversation": self._conversation, "id": row_id}
        chain = self._db.execute(_TO_THE_PATH, names).fetchall()
        fork = chain.pop()[1] if chain and chain[-1][2] else -1
        return fork, [key for key, _, _ in chain]

    def path_below(self, row_id: str) -> list[tuple[str, str]]:
        """The id and role of each row on the path that is deeper than this one."""
        place = self.place_of(row_id)
        return self._db.execute(
            "SELECT id, role FROM rows WHERE conversation = ? AND depth > ? AND on_path"
            " ORDER BY depth",
            (self._conversation, place and place.depth),
        ).fetchall()

    def children(self, row_id: str | None) -> list[str]:
        """Their ids, in the order of writing."""
        place = self.place_of(row_id)
        found = self._db.execute(
            "SELECT id FROM rows WHERE conversation = ? AND depth = ? + 1 AND parent_id IS ?"
            " ORDER BY key",
            (self._conversation, place and place.depth, row_id),
        )
        return [child for (child,) in found]

    def mark_path(self, head: str | None) -> None:
        """Move the path to `head`, touching only the rows that join or leave it."""
        if self.place_of(head) is None:
            return
        fork, joining = self.way_to_path(head)
        self._db.execute(
            "UPDATE rows SET on_path = 0 WHERE conversation = ? AND depth > ? AND on_path",
            (self._conversation, fork),
        )
        self._db.executemany("UPDATE rows SET on_path = 1 WHERE key = ?", zip(joining))
