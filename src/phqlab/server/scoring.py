"""The routes that score answers."""

import math
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request

from phqlab.core.errors import InputError
from phqlab.core.observation import AnswerFeatures
from phqlab.core.prediction import Status
from phqlab.report.individual.explanation import Explanation, explanation_html
from phqlab.server import schemas
from phqlab.server.fhir import FhirResponse, bundle_of
from phqlab.server.gate import urgent
from phqlab.server.queue import Queue, bytes_to_read
from phqlab.server.settings import Settings
from phqlab.server.submissions import Outcome, Sent, Submissions, given_in
from phqlab.server.uploads import Fields, read_fields


def scoring_routes(submissions: Submissions, queue: Queue, settings: Settings) -> APIRouter:
    """Return the routes /score, /explain, /fhir, /batch and /step."""
    routes = APIRouter(responses=schemas.refusals(400, 408, 409, 413, 415, 422, 503))
    scorer = submissions.scorer
    score_one, step_one = queue.batched(submissions.score), queue.batched(submissions.step)

    async def admitted(request: Request) -> AsyncIterator[Fields]:
        """A dependency can refuse before a reply begins, and hold its place until the reply ends."""
        async with queue.place(request):
            yield await read_fields(request, settings)

    async def heard_in(request: Request, fields: Fields) -> tuple[AnswerFeatures, ...]:
        if not fields.get("audio"):
            return ()
        return await queue.recordings.run(lambda: scorer.hear(given_in(fields)), request)

    async def kept(outcomes: list[Outcome], request: Request) -> list[Outcome]:
        if not any(each.details for each in outcomes):
            return outcomes
        return await queue.store.run(lambda: submissions.keep(outcomes, request))

    async def outcome_of(request: Request, fields: Fields, kind: type[schemas.Submission]) -> Outcome:
        heard = await heard_in(request, fields)
        outcome = await score_one(Sent(fields, request, heard, kind), bytes_to_read(fields, heard), request)
        (outcome,) = await kept([outcome], request)
        if outcome.error:
            raise outcome.error
        return outcome

    async def to_explain(request: Request, fields: Annotated[Fields, Depends(admitted)]) -> Outcome:
        return await outcome_of(request, fields, schemas.Explainable)

    until_scored = Depends(admitted, scope="function")

    @routes.post("/score", openapi_extra=schemas.body_of(schemas.Submission), response_model=schemas.Scored)
    async def score(request: Request, fields: Annotated[Fields, until_scored]) -> Any:
        """Estimate a score. The answer is 200 also when the model declines."""
        return (await outcome_of(request, fields, schemas.Submission)).result

    @routes.post(
        "/fhir", openapi_extra=schemas.body_of(schemas.Submission), responses=FhirResponse.documented
    )
    async def fhir(request: Request, fields: Annotated[Fields, until_scored]) -> FhirResponse:
        """As /score, but the result is a FHIR R4 bundle."""
        outcome = await outcome_of(request, fields, schemas.Submission)
        assert outcome.result is not None and outcome.body is not None
        row = outcome.result.model_dump(mode="json") | {
            "items": outcome.body.items,
            "model_name": scorer.model.name,
        }
        return FhirResponse(bundle_of(row, outcome.help.text))

    @routes.post("/explain", openapi_extra=schemas.body_of(schemas.Explainable))
    async def explain(
        request: Request, outcome: Annotated[Outcome, Depends(to_explain)]
    ) -> AsyncIterator[schemas.Explained]:
        """JSON Lines: the estimate as soon as it is known, and then the same with its reasons.

        The last line is `complete`. It is the only one when the model declines.
        """
        scored = outcome.scored
        assert scored is not None
        if scored.prediction.status == Status.OK:
            yield _line(outcome, scorer.outline(scored), complete=False)
        yield await queue.long.run(lambda: _line(outcome, scorer.explain(scored), complete=True), request)

    @routes.post("/batch", openapi_extra=schemas.body_of(schemas.Batch, form=False))
    async def batch(request: Request, fields: Annotated[Fields, until_scored]) -> schemas.Results:
        """Score many visits' words and items in one pass. A visit that is refused has its error instead."""
        visits = fields.get("visits")
        if not (isinstance(visits, list) and visits and all(isinstance(each, dict) for each in visits)):
            raise HTTPException(422, 'Send {"visits": [...]} as JSON, with an object for each visit.')
        if len(visits) > schemas.MAX_BATCH:
            raise HTTPException(413, f"A batch takes up to {schemas.MAX_BATCH} visits. Split it.")
        sent, lane = [Sent(each, request) for each in visits], queue.lane_for(bytes_to_read(fields))
        outcomes = await kept(await lane.run(lambda: submissions.score(sent), request), request)
        return schemas.Results(results=[each.result or _refused(each) for each in outcomes])

    @routes.post("/step", openapi_extra=schemas.body_of(schemas.Interview))
    async def step(request: Request, fields: Annotated[Fields, until_scored]) -> schemas.Step:
        """The result from an interview's answers so far, and the next question. Nothing is kept."""
        heard = await heard_in(request, fields)
        found = await step_one(Sent(fields, request, heard), bytes_to_read(fields, heard), request)
        if isinstance(found, InputError):
            raise found
        return found

    return routes


def _refused(outcome: Outcome) -> schemas.Refusal:
    detail = outcome.error.detail if isinstance(outcome.error, HTTPException) else str(outcome.error)
    return schemas.Refusal.model_validate({"detail": detail, **urgent(outcome.help)})


def _line(outcome: Outcome, explanation: Explanation, *, complete: bool) -> schemas.Explained:
    assert outcome.result is not None and outcome.scored is not None
    return schemas.Explained(
        complete=complete,
        result=outcome.result,
        transcript=explanation.transcript,
        passages=[schemas.Passage(text=p.text, effect=_rounded(p.effect)) for p in explanation.passages],
        shares={branch.name: round(branch.share, 6) for branch in explanation.branches},
        openings=outcome.scored.openings,
        html=outcome.help.html() + explanation_html(explanation),
    )


def _rounded(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 6)
