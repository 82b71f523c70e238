"""Everyone in a store, with those who need attention first."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from phqlab.evaluation.change.reliable import Result
from phqlab.io.store import Row, Store, read_results
from phqlab.server.clinic import schemas
from phqlab.server.clinic.access_log import log
from phqlab.server.history import headline_of, latest_of
from phqlab.tracking.stored import by_person, stored_course


@dataclass(slots=True, repr=False)
class Listing:
    """Judging a course is most of the work, so a person is judged again only if their rows have changed."""

    store: Store
    model_id: str
    error_sd: float | None
    _known: dict[tuple[str, int], schemas.Listed] = field(default_factory=dict)

    def shown_to(self, who: str) -> schemas.People:
        """A person with a flag is listed even if their results were deleted."""
        with self.store.transaction() as db:
            known, states = self._known, _states(db)
            found = self._known = {state: known[state] for state in states if state in known}
            changed = {
                state: read_results(db, state[0], details=True) for state in states if state not in found
            }
            flags = by_person([dict(row) for row in db.execute("SELECT * FROM flags")])
            log(db, who, "saw the list")
        for state, rows in changed.items():
            found[state] = self._listed(state[0], rows, flags.get(state[0], []))
        return schemas.People(people=sorted((found[state] for state in states), key=_urgency, reverse=True))

    def forget(self) -> None:
        """Drop what is remembered, so that whatever leaves the store leaves memory too."""
        self._known = {}

    def _listed(self, speaker: str, rows: Sequence[Row], flags: Sequence[Row]) -> schemas.Listed:
        course = stored_course(rows, self.error_sd) if rows else None
        latest = schemas.Result.model_validate(latest_of(rows)) if rows else None
        return schemas.Listed(
            speaker=speaker,
            unseen_flags=sum(flag["seen_at"] is None for flag in flags),
            flagged=bool(flags),
            change=course.change.result.value if course and course.change else None,
            headline=headline_of(rows, course),
            n_results=len(rows),
            latest=latest,
            earlier_model=bool(latest and latest.model_id != self.model_id),
        )


def _states(db: sqlite3.Connection) -> list[tuple[str, int]]:
    """Each code, with a hash of all that its line in the list rests on."""
    hashes = defaultdict(list)
    for table in ("results", "flags"):
        for row in db.execute(f"SELECT * FROM {table} ORDER BY rowid"):
            hashes[row["speaker"]].append(hash(tuple(row)))
    return [(speaker, hash(tuple(own))) for speaker, own in hashes.items()]


def _urgency(person: schemas.Listed) -> tuple[bool, bool, str]:
    date = person.latest and person.latest.date
    return person.unseen_flags > 0, person.change == Result.WORSE, str(date or "")
