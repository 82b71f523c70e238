"""Audio fingerprints, by which a copy of a recording is recognised in any format."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from phqlab.core.arrays import SAMPLE_RATE_HZ, Arrays, IntArray
from phqlab.core.corpus import Source, Visit
from phqlab.core.errors import InputError
from phqlab.corpora.checks.same_person import Sound
from phqlab.extraction.cache import Cache
from phqlab.extraction.executors import Resources, is_short, run_all
from phqlab.io.digest import content_digest
from phqlab.io.progress import progress

_VERSION = 1
_MIN_S = 0.01  # shorter files are bare headers, which are all alike
_BLOCK = 16
_CUT_SHARES = (0.002, 0.01)  # of the energy at each end: AAC adds silence, which shifts the whole outline
_MIN_CHANGES = 6  # fewer rises and falls, as in a held vowel, are alike in different recordings


def sounds_of(visits: Iterable[Visit], resources: Resources) -> dict[Source, Sound]:
    """Each recording's fingerprint, through the cache. Extraction reports the unreadable ones."""
    jobs = list({a.audio: visit.speaker for visit in visits for a in visit.answers if a.audio}.items())
    if not jobs:
        return {}
    found = {}
    with progress("Comparing", len(jobs), "recordings") as advance:
        work = partial(_cached_sound, resources.cache)
        for index, sound in run_all(work, jobs, resources, lambda job: is_short(job[0])):
            if sound:
                found[jobs[index][0]] = sound
            advance(1)
    return found


def sound_of(source: Source, samples: IntArray) -> Sound | None:
    """The fingerprint of decoded samples, or None if there are next to none."""
    return _sound(content_digest(source), _outlines(samples))


def _cached_sound(cache: Cache, job: tuple[Source, str]) -> Sound | None:
    from phqlab.speech.audio import decode

    source, speaker = job
    try:
        digest = cache.digest(source) or content_digest(source)
        key = "outlines", _VERSION
        return _sound(
            digest, cache.entries(digest, speaker).arrays(key, lambda: _outlines(decode(source).samples))
        )
    except (InputError, OSError):
        return None


def _sound(digest: str, arrays: Arrays) -> Sound | None:
    durations_s = arrays["durations_s"]
    return Sound(digest, durations_s, arrays["outlines"]) if durations_s[0] >= _MIN_S else None


def _outlines(samples: IntArray) -> Arrays:
    from phqlab.speech.quality import loudness_outline

    blocks = samples[: len(samples) // _BLOCK * _BLOCK].reshape(-1, _BLOCK)
    energy = np.cumsum(np.einsum("ij,ij->i", blocks, blocks, dtype=float))
    total = energy.max(initial=0)
    ends = [_BLOCK * np.searchsorted(energy, [share * total, (1 - share) * total]) for share in _CUT_SHARES]
    cuts = [samples, *(samples[start:end] for start, end in ends)]
    outlines = np.array([loudness_outline(cut) for cut in cuts])
    outlines[np.sum(outlines**4, axis=1) > 1 / _MIN_CHANGES] = 0
    return {"durations_s": np.array([len(cut) for cut in cuts]) / SAMPLE_RATE_HZ, "outlines": outlines}
