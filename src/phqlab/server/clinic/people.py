"""The routes for staff. They exist only with a store, and each needs the staff token and is logged."""

import sqlite3
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Response

from phqlab.io.store import Row, read_results
from phqlab.report.individual.help import Help
from phqlab.server.clinic import schemas
from phqlab.server.clinic.access_log import entries, log, now
from phqlab.server.clinic.keeping import Clinic
from phqlab.server.clinic.links import make_link
from phqlab.server.clinic.listing import Listing
from phqlab.server.fhir import FhirResponse, bundle_of
from phqlab.server.history import export_csv, history_of, latest_of
from phqlab.server.schemas import CODE_PATTERN, MAX_NUMBER, Code, refusals
from phqlab.server.settings import Settings
from phqlab.server.staff import Staff

Speaker = Annotated[str, Path(pattern=CODE_PATTERN, description="The person's code.")]
Visit = Annotated[int, Path(ge=1, le=MAX_NUMBER, description="The result's `visit`.")]
_CONSENTS = """SELECT at, collect, consents.language, visit FROM consents JOIN links ON link = secret
    WHERE consents.speaker = ? ORDER BY consents.rowid"""
_NOTHING = "Nothing is kept under this code."


class CsvResponse(Response):
    """A reply that is a CSV file."""

    media_type = "text/csv"


def people_routes(
    clinic: Clinic, staff: Staff, settings: Settings, model_id: str, end_visits: Callable[[str], object]
) -> APIRouter:
    """Return the routes /people and /log. `end_visits` is told the code of whoever is erased."""
    routes, store, named = APIRouter(responses=refusals(400, 404, 422, 503)), clinic.store, Depends(staff)
    listing = Listing(store, model_id, settings.error)

    @routes.get("/people")
    def people(who: Annotated[str, named]) -> schemas.People:
        """Everyone, with unseen self-harm flags first, and then those who got worse."""
        return listing.shown_to(who)

    @routes.post("/people/{speaker}/visits")
    def start_visit(
        who: Annotated[str, named], speaker: Annotated[Code, Path()], visit: schemas.NewVisit | None = None
    ) -> schemas.Invitation:
        """Make a single-use link, with which the person can answer but sees neither code nor history."""
        visit = visit or schemas.NewVisit()
        expires = now(visit.minutes)
        with store.transaction() as db:
            link = make_link(db, speaker, expires, visit.show_score, visit.language)
            log(db, who, "started a visit", speaker)
        return schemas.Invitation(speaker=speaker, link=link, path=f"/#link={link}", expires=expires)

    @routes.get("/people/{speaker}")
    def history(who: Annotated[str, named], speaker: Speaker) -> schemas.History:
        """A person's results, and whether they have reliably changed."""
        with store.transaction() as db:
            rows, detailed = read_results(db, speaker), read_results(db, speaker, details=True)
            flags = _rows(db, "SELECT * FROM flags WHERE speaker = ?", speaker)
            consents = _rows(db, _CONSENTS, speaker)
            if not (rows or flags or consents):
                raise HTTPException(404, _NOTHING)
            log(db, who, "saw a person", speaker)
        found = history_of(rows, settings.error)
        is_flagged = rows and latest_of(rows).get("self_harm")
        help_ = Help(settings.help_text, flagged=True).html() if is_flagged else ""
        shown = {"speaker": rows[0]["speaker"] if rows else speaker, "html": f"{help_}{found.html}"}
        kept = {"results": detailed, "flags": flags, "consents": consents, "model_id": model_id}
        return schemas.History.model_validate(found._asdict() | shown | kept)

    @routes.post("/people/{speaker}/seen")
    def mark_seen(who: Annotated[str, named], speaker: Speaker, sighting: schemas.Sighting) -> schemas.Seen:
        """Record that someone has seen these self-harm flags."""
        return schemas.Seen(seen=clinic.mark_seen(speaker, sighting.flags, who))

    @routes.get("/people/{speaker}/export", responses={200: {"content": {CsvResponse.media_type: {}}}})
    def export(who: Annotated[str, named], speaker: Speaker) -> CsvResponse:
        """A person's results, as a table that `phqlab track` reads."""
        with store.transaction() as db:
            if not (rows := read_results(db, speaker, details=True)):
                raise HTTPException(404, _NOTHING)
            log(db, who, "exported a person", speaker)
        saving = {"Content-Disposition": 'attachment; filename="results.csv"'}
        return CsvResponse(export_csv(rows), headers=saving)

    @routes.delete("/people/{speaker}")
    def erase(who: Annotated[str, named], speaker: Speaker) -> schemas.Erased:
        """Erase a person, with their collected answers and any visit that is under way."""
        n_erased = clinic.erase(speaker, who)
        end_visits(speaker)
        listing.forget()
        return schemas.Erased(erased=n_erased)

    @routes.patch("/people/{speaker}/results/{visit}")
    def correct(
        who: Annotated[str, named], speaker: Speaker, visit: Visit, correction: schemas.Correction
    ) -> schemas.Result:
        """Give a result another date. To correct its words or participant, score it with `replaces`."""
        clinic.move(speaker, visit, correction.date, who)
        with store.transaction() as db:
            return schemas.Result.model_validate(_result(db, speaker, visit))

    @routes.delete("/people/{speaker}/results/{visit}")
    def delete(who: Annotated[str, named], speaker: Speaker, visit: Visit) -> schemas.Erased:
        """Delete one result, with its collected answers. Its flag stays until someone has seen it."""
        clinic.delete(speaker, visit, who)
        listing.forget()
        return schemas.Erased(erased=1)

    @routes.get("/people/{speaker}/results/{visit}/fhir", responses=FhirResponse.documented)
    def kept_as_fhir(who: Annotated[str, named], speaker: Speaker, visit: Visit) -> FhirResponse:
        """One result as a FHIR R4 bundle."""
        with store.transaction() as db:
            row = _result(db, speaker, visit)
            log(db, who, "exported a result", speaker, visit)
        return FhirResponse(bundle_of(row, settings.help_text))

    @routes.get("/log")
    def access_log(
        who: Annotated[str, named],
        speaker: Annotated[str | None, Query(pattern=CODE_PATTERN)] = None,
        limit: Annotated[int, Query(ge=1, le=100_000)] = 200,
    ) -> schemas.Log:
        """Who saw or changed what, newest first."""
        with store.transaction() as db:
            found = entries(db, speaker, limit)
            log(db, who, "saw the log")
        return schemas.Log.model_validate({"entries": found})

    return routes


def _rows(db: sqlite3.Connection, query: str, *values: str) -> list[Row]:
    return [dict(row) for row in db.execute(query, values)]


def _result(db: sqlite3.Connection, speaker: str, visit: int) -> Row:
    for row in read_results(db, speaker, details=True):
        if row["visit"] == str(visit):
            return row
    raise HTTPException(404, f"This code has no visit {visit}.")
