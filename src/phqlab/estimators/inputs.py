"""Which encoders made a model's features, and whether those on this machine are the same."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from phqlab.io.weights.encoders import are_same_weights, find_weights, require_same_weights
from phqlab.io.weights.hub import repository_and_revision


@dataclass(frozen=True, slots=True)
class Inputs:
    """How a model's observations are made.

    Attributes
    ----------
    fingerprints : by name, those of the encoders that the model depends on.
    revisions : by name, the commit of each of those that came from the hub.
    reads_statements : whether an estimator that can do so goes by the symptom evidence. Not in format 1.
    joins_rows : whether it then reads a visit's rows as one conversation.
    features, covariates : the names of the user's own columns that it needs.
    exact : whether it learned from embeddings that were not made in 8-bit integers, as in format 1.
    recogniser : the Whisper model that writes the words. By default it is the speech encoder.
    """

    speech_encoder: str
    text_encoder: str
    cut_questionnaire: bool = True
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    revisions: Mapping[str, str] = field(default_factory=dict)
    reads_statements: bool = False
    joins_rows: bool = False
    features: tuple[str, ...] = field(default=(), repr=False)
    covariates: tuple[str, ...] = ()
    exact: bool = field(default=False, repr=False)
    recogniser: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "recogniser", self.recogniser or self.speech_encoder)

    @classmethod
    def of(
        cls, speech_encoder: str, text_encoder: str, cut_questionnaire: bool, used: Collection[str]
    ) -> "Inputs":
        """With the fingerprints and revisions of the encoders in `used`, as they are on this machine."""
        found = {name: find_weights(name) for name in used}
        fingerprints = {name: weights.fingerprint for name, weights in found.items()}
        revisions = {name: weights.revision for name, weights in found.items() if weights.revision}
        return cls(speech_encoder, text_encoder, cut_questionnaire, fingerprints, revisions)

    def verified(self) -> "Inputs":
        """The inputs to make features with, or an error if an encoder is not the one trained with.

        An encoder that has changed on the hub since then is named by its recorded revision.
        """
        names = self.speech_encoder, self.text_encoder, self.recogniser
        speech, text, recogniser = map(self._as_trained, names)
        return replace(self, speech_encoder=speech, text_encoder=text, recogniser=recogniser)

    def _as_trained(self, name: str) -> str:
        trained_with = self.fingerprints.get(name)
        if trained_with is None or are_same_weights(name, find_weights(name).fingerprint, trained_with):
            return name
        if name in self.revisions:
            name = f"{repository_and_revision(name)[0]}@{self.revisions[name]}"
        require_same_weights(name, find_weights(name).fingerprint, trained_with)
        return name
