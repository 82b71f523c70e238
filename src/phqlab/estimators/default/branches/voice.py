"""The branch on hand-crafted measures of voice and timing."""

import numpy as np

from phqlab.core.observation import Observation
from phqlab.estimators.default.branch import Branch, Features
from phqlab.extraction.extractors.contract import AudioExtractor
from phqlab.extraction.extractors.voice import Voice


class VoiceBranch(Branch):
    """Pitch, loudness, voice quality, pace and pauses. A timed transcript gives the last two alone."""

    name, title, needs, order = "voice", "Pitch, pace and pauses", "timing", 50

    @classmethod
    def audio_extractors(cls, speech_encoder: str) -> tuple[AudioExtractor, ...]:
        """The extractors that it needs of the speech."""
        return (Voice(),)

    @classmethod
    def features(cls, observation: Observation) -> Features | None:
        """The `VOICE_MEASURES` and the `TIMING_MEASURES`."""
        from phqlab.voice.measures import VOICE_MEASURES  # imports numba

        voice, timing = observation.mean(Voice.name), [*observation.timing.values()]
        voice = np.full(len(VOICE_MEASURES), np.nan) if voice is None else voice
        return None if np.isnan(np.r_[voice, timing]).all() else {"voice": voice, "timing": timing}
