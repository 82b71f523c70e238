"""From a corpus to the observations that a model needs, and the problems that turned up on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from phqlab.core.corpus import Corpus, Problem
from phqlab.core.observation import Observation
from phqlab.core.prediction import Status
from phqlab.core.supplied import NOTHING
from phqlab.corpora.supplied.columns import as_trained
from phqlab.estimators.inputs import Inputs
from phqlab.estimators.text_features import read_words
from phqlab.extraction.answers import ExtractionSettings
from phqlab.extraction.cache import Cache
from phqlab.extraction.executors import Resources
from phqlab.extraction.extractors.acoustic import Acoustic
from phqlab.extraction.extractors.meaning import Meaning
from phqlab.extraction.extractors.self_harm import with_self_harm
from phqlab.extraction.extractors.statements import are_turns, with_statements
from phqlab.extraction.pipeline import encoder_for, extract_features, main_languages
from phqlab.extraction.recording import DEFAULT_SPEECH_ENCODER
from phqlab.io.problems import listed, refuse
from phqlab.io.weights.encoders import find_weights, located
from phqlab.language.conversation import UnclearParticipantError

if TYPE_CHECKING:  # these import scikit-learn, which `transcribe` and `features` can do without
    from phqlab.estimators.contract import Estimator
    from phqlab.estimators.model import Model


@dataclass(frozen=True, slots=True)
class FeatureOptions:
    """Which encoders make a new model's features, and where the work runs."""

    resources: Resources = field(default_factory=lambda: Resources(Cache.at()))
    speech_encoder: str | None = None
    text_encoder: str | None = None
    keep_questionnaire: bool = False
    recogniser: str | None = None

    @property
    def acoustic_encoder(self) -> str:
        """The speech encoder that was asked for, or else the default."""
        return located(self.speech_encoder or DEFAULT_SPEECH_ENCODER)

    def settings_for(self, corpus: Corpus) -> ExtractionSettings:
        """An interview that a clinician rates is never cut: its questions are all that there is."""
        if self.text_encoder:
            from phqlab.language.encoder import require_libraries_for

            require_libraries_for(find_weights(located(self.text_encoder)))
        keep = self.keep_questionnaire or (corpus.scale and corpus.scale.clinician_rated)
        recogniser = located(self.recogniser or self.acoustic_encoder)
        return ExtractionSettings(recogniser, cut_questionnaire=not keep)

    def text_encoder_for(self, observations: Sequence[Observation]) -> str:
        """The text encoder that was asked for, or else the one for these visits' languages."""
        return located(self.text_encoder or encoder_for(main_languages(observations)))


def observe_for_training(
    corpus: Corpus, estimators: Sequence["Estimator"], options: FeatureOptions | None = None
) -> tuple[list[list[Observation]], Inputs]:
    """Observations for each estimator, and how they were made. The text encoder goes by language."""
    from phqlab.estimators.abstention import is_symptom_talk
    from phqlab.estimators.prompts import common_prompts

    options = options or FeatureOptions()
    resources, settings = options.resources, options.settings_for(corpus)
    speech_encoder = options.acoustic_encoder
    needs = [estimator.audio_extractors(speech_encoder) for estimator in estimators]
    extracted = {
        each: _extract_in_main_languages(corpus, replace(settings, extractors=each), resources)
        for each in dict.fromkeys(needs)
    }
    encoder = options.text_encoder_for(extracted[needs[0]])
    extracted = {each: with_self_harm(X, encoder, resources) for each, X in extracted.items()}
    first = extracted[needs[0]]
    joins_rows, prompts = are_turns(first), common_prompts(first)
    # In talk of other things, what is told of other people and of the past is itself the signal.
    reads = any(estimator.reads_statements for estimator in estimators) and is_symptom_talk(
        with_statements(first, encoder, resources, prompts, joins_rows=joins_rows)
    )
    inputs = Inputs(speech_encoder, encoder, reads_statements=reads, joins_rows=joins_rows)
    observations = [
        read_words(extracted[each], estimator, inputs, resources, prompts * estimator.learns_prompts_apart)
        for estimator, each in zip(estimators, needs, strict=True)
    ]
    observations = [
        X if estimator.reads_supplied else [replace(o, supplied=NOTHING) for o in X]
        for estimator, X in zip(estimators, observations, strict=True)
    ]
    features = {encoder: Meaning.name, speech_encoder: Acoustic.name}
    used = [
        name
        for name, feature in features.items()
        if any(observation.each(feature) for each in observations for observation in each)
    ]
    inputs = Inputs.of(speech_encoder, encoder, settings.cut_questionnaire, used)
    inputs = replace(inputs, reads_statements=reads, joins_rows=joins_rows, recogniser=settings.recogniser)
    return observations, inputs


def with_recogniser(model: "Model", recogniser: str | None) -> "Model":
    """The model with its words written by `recogniser`. For None, by the one that it was trained with."""
    if not recogniser:
        return model
    find_weights(name := located(recogniser))  # a wrong name fails now, and not at the first recording
    others = tuple(with_recogniser(each, name) for each in model.other_outcomes)
    return replace(model, inputs=replace(model.inputs, recogniser=name), other_outcomes=others)


def observe_for(model: "Model", corpus: Corpus, resources: Resources, **limits: Any) -> list[Observation]:
    """Observations made just as those that `model` was trained on. `limits` go to `ExtractionSettings`."""
    return read_for(model, hear_for(model, corpus, resources, **limits), resources)


def hear_for(model: "Model", corpus: Corpus, resources: Resources, **limits: Any) -> list[Observation]:
    """The first half of `observe_for`: the participant's words and speech. It runs no text encoder."""
    inputs = model.inputs.verified()
    return _extract_like(
        model.estimator, inputs, corpus, resources, languages=model.guard.languages, **limits
    )


def read_for(model: "Model", X: Sequence[Observation], resources: Resources) -> list[Observation]:
    """The second half of `observe_for`: what the words say. It opens no recording."""
    inputs = model.inputs.verified()
    X = read_words(X, model.estimator, inputs, resources, model.prompts, model.question)
    return with_self_harm(X, inputs.text_encoder, resources)


def observe_like(
    estimator: "Estimator", inputs: Inputs, corpus: Corpus, resources: Resources, **limits: Any
) -> list[Observation]:
    """The observations that `estimator` needs, made with the encoders in `inputs`."""
    return read_words(
        _extract_like(estimator, inputs, corpus, resources, **limits), estimator, inputs, resources
    )


def _extract_like(
    estimator: "Estimator", inputs: Inputs, corpus: Corpus, resources: Resources, **limits: Any
) -> list[Observation]:
    audio = tuple(
        replace(each, exact=inputs.exact) if isinstance(each, Acoustic) else each
        for each in estimator.audio_extractors(inputs.speech_encoder)
    )
    settings = ExtractionSettings(inputs.recogniser, audio, inputs.cut_questionnaire, **limits)
    return extract_features(as_trained(corpus, inputs.features, inputs.covariates), settings, resources)


def problems_in(corpus: Corpus, observations: Sequence[Observation]) -> list[Problem]:
    """What went wrong in reading the corpus and in extracting its features."""
    found = (problem for each in observations for answer in each.answers for problem in answer.problems)
    return [*corpus.problems, *found]


def refuse_if_all_unreadable(corpus: Corpus, observations: Sequence[Observation]) -> None:
    """Raise an error that says why, if no visit could be read."""
    if all(observation.status == Status.UNREADABLE for observation in observations):
        refuse_what_was_left_out(corpus, observations)


def refuse_what_was_left_out(corpus: Corpus, observations: Sequence[Observation]) -> None:
    """Raise an error that lists what was left out, for when too little remains."""
    left_out = [problem for problem in problems_in(corpus, observations) if problem.severity == "left out"]
    if openings := openings_in(observations):
        raise UnclearParticipantError(listed(left_out), next(iter(openings.values())))
    refuse(left_out)


def openings_in(observations: Sequence[Observation]) -> dict[str, dict[str, str]]:
    """Place -> speaker -> their first words, wherever it is unclear who the participant is."""
    return {r.answer.place: dict(r.openings) for o in observations for r in o.answers if r.openings}


def _extract_in_main_languages(
    corpus: Corpus, settings: ExtractionSettings, resources: Resources
) -> list[Observation]:
    """A short answer's language is easily mistaken, so one in an unusual language is extracted again."""
    X = extract_features(corpus, settings, resources)
    languages = main_languages(X)
    unusual = [row for row, o in enumerate(X) if any(r.language not in (None, *languages) for r in o.answers)]
    if unusual:
        few = replace(corpus, visits=tuple(corpus.visits[row] for row in unusual))
        again = extract_features(few, replace(settings, languages=languages), resources)
        for row, observation in zip(unusual, again, strict=True):
            X[row] = observation
    return X
