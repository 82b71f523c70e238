"""`phqlab.next_step`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

from phqlab.core.extras import require_extra
from phqlab.interface import options
from phqlab.interface.signatures import Option, documented

if TYPE_CHECKING:
    from phqlab.interview.step import Step


@documented
def next_step(
    answers: Annotated[
        Mapping[str, str] | None, Option("Each prompt's name, and its answer in words.")
    ] = None,
    items: Annotated[
        Mapping[int, int] | None, Option("Each item's number, and its points from 0 to 3.")
    ] = None,
    *,
    model: options.SavedModel = None,
    skipped: Annotated[Sequence[str | int], Option("The names of the questions not to ask.")] = (),
    max_prompts: Annotated[int, Option("How many prompts to ask before the items. With 0, none.")] = 3,
    population: options.Population = None,
    prevalence: options.Prevalence = None,
    scale: options.Scale = None,
    language: options.Language = None,
    device: options.Device = "auto",
) -> "Step":
    """Give one person's result from their answers so far, and the question that would tell most.

    It keeps nothing, in memory or on disk: pass all the answers each time. It is quickest with a `model` from
    `load_model`.

    Returns
    -------
    Step
        The `result`, and the next `question`, which is None once the interview is over.

    Examples
    --------
    >>> next_step(max_prompts=0).question.kind
    'item'
    >>> next_step(items=dict.fromkeys(range(1, 10), 2)).result.predicted
    18.0
    """
    require_extra("score", "phqlab's next_step")
    from phqlab.interview.step import take_step
    from phqlab.scoring.answered import observe_typed
    from phqlab.scoring.predicting import restated
    from phqlab.zoo.saving import as_model

    chosen = restated(as_model(model), scale, population, prevalence)
    observation = observe_typed(chosen, answers or {}, language, device)
    return take_step(chosen, observation, items or {}, skipped, max_prompts)
