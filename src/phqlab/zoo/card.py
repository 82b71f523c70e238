"""The model card: what a model is, what it learned from, and what it must not be used for."""

from collections import Counter
from importlib.metadata import version

from phqlab.estimators.contract import Observations
from phqlab.estimators.model import Model


def model_card(model: Model, trained_on: Observations, design: str, data_note: str) -> dict[str, str]:
    """The card's sections by heading. It names no person and none of their files: it is shared."""
    scale, guard, inputs = model.scale, model.guard, model.inputs
    n_people = len({observation.speaker for observation in trained_on})
    recorded = sum(any(answer.spans for answer in o.answers) for o in trained_on)
    languages = Counter(o.language for o in trained_on if o.language in guard.languages)
    share = model.training_population and model.training_population.rate(scale)
    rate = "" if share is None else f" {share:.0%} of the people score {scale.cutoff:g} or more."
    apart = f" These prompts are learned apart: {', '.join(model.prompts)}." if model.prompts else ""
    described = model.estimator.describe() + apart
    asked = f" People were asked: {model.question}" if model.question else ""
    declines = (
        f"Answers of fewer than {guard.min_words} words, not in {' or '.join(guard.languages)}, "
        "or with content unlike the training answers, and recordings without speech."
    )
    if guard.needs_evidence:
        declines = f"Words that do not say how the person is, or are not in {' or '.join(guard.languages)}."
    cut = "cut out" if inputs.cut_questionnaire else "left in"
    uses_speech = model.estimator.audio_extractors(inputs.speech_encoder)
    is_one = inputs.recogniser == inputs.speech_encoder
    used = (
        "words and speech"
        if uses_speech
        else "words" + ", which the speech encoder only transcribes" * is_one
    )
    whisper = f"Speech encoder: {inputs.speech_encoder}. " if uses_speech or is_one else ""
    whisper += "" if is_one else f"Recogniser: {inputs.recogniser}. "
    supplied = f" Features: {len(inputs.features):,} columns of --features." * bool(inputs.features)
    supplied += f" Covariates: {', '.join(inputs.covariates)}." * bool(inputs.covariates)
    card = {
        "Intended use": (
            f"Screening and research: it estimates the {scale.title} score for people and questions like "
            "its training data. It is no diagnosis and no assessment of suicide risk, and it must not "
            "decide anyone's care, work or insurance."
        ),
        "Model": f"{model.name}, trained with phqlab {version('phqlab')}. {described}",
        "Inputs": (
            f"The participant's own {used}; a questionnaire that is read aloud is {cut}. "
            f"{whisper}Text encoder: {inputs.text_encoder}.{supplied}"
        ),
        "Training data": (
            f"{data_note} {len(trained_on):,} visits of {n_people:,} people, "
            f"{recorded:,} with speech. Languages: {', '.join(languages) or 'unknown'}.{rate}{asked}"
        ).strip(),
        "Validation": design,
        "Declines": declines if guard.centre is not None else "Recordings without speech.",
        "Limits": (
            "Its intervals hold in each severity band, for people like the training people. Its estimates "
            "and probabilities assume a population, which --population and --prevalence change. With other "
            "people, questions, languages or microphones they are unknown until measured there."
        ),
    }
    if supplied and not any(observation.has_talk for observation in trained_on):
        card |= {"Inputs": f"No words and no speech.{supplied}", "Declines": "Visits without those."}
    return card
