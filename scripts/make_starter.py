"""Train the starter model: python -m scripts.make_starter PATH/TO/selfreport/answers.csv"""

import shutil
import sys
from dataclasses import replace

import phqlab
from phqlab.estimators.model import Model
from phqlab.estimators.population import public_population
from phqlab.zoo.saving import STARTER, save_model

PARAMS = {"use": "meaning,words,evidence"}
DEFAULT_PROMPT = "depression_text"
PUBLIC_SHARE = 0.35  # of the screening population
GAD7_RATE = 0.35  # no public's scores are at hand, so its own people's rate falls about as the PHQ-9's does
_FORMS = {  # the fourth form, a choice from a list, has no question: the list is not in the data
    "text": "Please answer in a few full sentences.",
    "phrases": "Please answer in five short phrases.",
    "words": "Please answer in five words of your own.",
}
QUESTIONS = {
    f"{topic}_{form}": f"Over the last two weeks, have you been {state} or not? {how}"
    for topic, state in (("depression", "depressed"), ("worry", "worried"))
    for form, how in _FORMS.items()
}
DATA = (
    "Adults' typed English answers with their own PHQ-9 and GAD-7 scores, collected by Gu, Kjell and "
    "colleagues and published as dep_wor_data in the R package topics (theharmonylab/topics) under GPL-3. "
    "phqlab holds only the weights fitted to them, none of the data; check that those terms suit your use. "
    "The questions ask about depression and worry directly, which is easier than free conversation, and no "
    "speech was trained on."
)


def as_starter(model: Model) -> Model:
    """The model, assuming the screening population and taking a bare answer for one to the usual prompt."""
    own, scale = model.training_population, model.scale
    assert own is not None
    if public := public_population(scale, own.scores):
        screening = own.mixed_with(public, PUBLIC_SHARE, "screening")
        made = f"{1 - PUBLIC_SHARE:.0%} its training people and {PUBLIC_SHARE:.0%} US adults (NHANES)"
    else:
        screening = replace(own.at_rate(GAD7_RATE, scale), name="screening")
        made = "its training people, reweighted towards lower scores"
    rate = screening.rate(scale)
    assumed = (
        f"For the {scale.title} it assumes a screening population of whom {rate:.0%} score "
        f"{scale.cutoff:g} or more: {made}. An answer without one of its prompts counts as {DEFAULT_PROMPT}. "
        "The figures below are for all eight answers, assuming the training people."
    )
    card = {heading: text for heading, text in model.card.items() if heading != "Model"}
    card["Model"] = (
        "A ridge regression for each prompt and branch. The branches are fused by a weighted mean, as are "
        f"whichever prompts were answered: {', '.join(model.prompts)}. {assumed}"
    )
    card["Declines"] = (
        "Answers that are not English or say nothing of how the person is, and recordings without speech."
    )
    return replace(
        model,
        population=screening,
        prevalence=rate,
        card={heading: card[heading] for heading in model.card},
        prompts={
            name: replace(each, question=QUESTIONS.get(name, "")) for name, each in model.prompts.items()
        },
        other_outcomes=tuple(map(as_starter, model.other_outcomes)),
    ).with_default_prompt(DEFAULT_PROMPT)


def main() -> None:
    training = phqlab.train(
        sys.argv[1],
        scale="phq9,gad7",
        params=PARAMS,
        question=QUESTIONS[DEFAULT_PROMPT],
        data_note=DATA,
        learning_curve=False,
        resamples=2000,
    )
    shutil.rmtree(STARTER, ignore_errors=True)
    save_model(as_starter(training.model), STARTER)
    print(training.summary())


if __name__ == "__main__":
    main()
