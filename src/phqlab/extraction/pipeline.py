"""Running extractors over a corpus, through the cache, here or on workers."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from phqlab.core.arrays import Arrays
from phqlab.core.corpus import Answer, Corpus
from phqlab.core.errors import InputError, PhqlabError
from phqlab.core.observation import AnswerFeatures, Observation
from phqlab.core.parallel import one_blas_thread
from phqlab.extraction.answers import ExtractionSettings, failed, process_answer
from phqlab.extraction.executors import CRASHED, Resources, is_short, run_all
from phqlab.extraction.extractors.contract import TextExtractor
from phqlab.extraction.extractors.meaning import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from phqlab.extraction.spread_form import without_spread_form
from phqlab.io.digest import text_digest
from phqlab.io.progress import progress

_MAIN_LANGUAGE_SHARE = 0.05
_Text = tuple[str, str, str]  # speaker, content and the words


@one_blas_thread()
def extract_features(corpus: Corpus, settings: ExtractionSettings, resources: Resources) -> list[Observation]:
    """Each visit's own words and speech, with the audio extractors' features."""
    jobs = [(answer, visit.speaker) for visit in corpus.visits for answer in visit.answers]
    sizes = [_size(answer) for answer, _ in jobs]
    per_byte, left = len(jobs) / sum(sizes), [1.0] * len(jobs)
    responses: dict[int, AnswerFeatures] = {}
    with progress("Hearing", len(jobs), "answers") as advance:

        def step(index: int, share: float) -> None:
            share = min(share, left[index])
            left[index] -= share
            advance(share * sizes[index] * per_byte)

        # A worker cannot reach the bar, so its answer counts only when it is finished.
        work = partial(_process, settings, resources, step if resources.in_process else lambda *_: None)
        done = run_all(work, list(enumerate(jobs)), resources, lambda job: is_short(job[1][0].audio))
        for index, response in done:
            responses[index] = response or failed(AnswerFeatures(jobs[index][0]), InputError(CRASHED))
            step(index, 1)
    in_order = (responses[index] for index in range(len(jobs)))
    cut = without_spread_form if settings.cut_questionnaire else tuple
    return [
        Observation(v.speaker, v.visit, cut([next(in_order) for _ in v.answers]), v.supplied)
        for v in corpus.visits
    ]


def with_text_features(
    observations: Sequence[Observation], extractors: Sequence[TextExtractor], resources: Resources
) -> list[Observation]:
    """The observations with each text extractor's arrays added to every answer that has words."""
    texts = [(o.speaker, r.content, r.read_text) for o in observations for r in o.answers if r.read_text]
    found = {each.name: extract_texts(each, texts, resources) for each in dict.fromkeys(extractors)}

    def completed(response: AnswerFeatures) -> AnswerFeatures:
        own = {name: arrays[response.read_text] for name, arrays in found.items() if response.read_text}
        return replace(response, features={**response.features, **own})

    return [replace(o, answers=tuple(map(completed, o.answers))) for o in observations]


def main_languages(observations: Sequence[Observation]) -> tuple[str, ...]:
    """The languages of more than a stray few visits, commonest first."""
    counts = Counter(o.language for o in observations if o.language)
    return tuple(code for code, n in counts.most_common() if n >= _MAIN_LANGUAGE_SHARE * counts.total())


def encoder_for(languages: Sequence[str]) -> str:
    """The default text encoder for a corpus in these languages."""
    return ENGLISH_ENCODER if set(languages) <= {"en"} else MULTILINGUAL_ENCODER


def _size(answer: Answer) -> int:
    return 1 + (answer.audio.path.stat().st_size if answer.audio and answer.audio.path.exists() else 0)


def _process(
    settings: ExtractionSettings,
    resources: Resources,
    step: Callable[[int, float], None],
    job: tuple[int, tuple[Answer, str]],
) -> AnswerFeatures:
    index, (answer, speaker) = job
    return process_answer(answer, speaker, settings, resources.cache, resources.device, partial(step, index))


@one_blas_thread()
def extract_texts(
    extractor: TextExtractor, texts: Sequence[_Text], resources: Resources
) -> dict[str, Arrays]:
    """Each text's arrays, from the cache where it has them."""
    found: dict[str, Arrays] = {}
    missing = []
    for speaker, content, text in dict.fromkeys(texts):
        if (arrays := resources.cache.entries(content, speaker).get(_key(extractor, text))) is None:
            missing.append((speaker, content, text))
        else:
            found[text] = arrays
    jobs = _in_jobs(missing, extractor.batch_characters)
    sizes = [sum(len(text) for *_, text in job) for job in jobs]
    with progress(f"Reading ({extractor.name})", len(missing), "texts") as advance:
        for index, results in run_all(partial(_extract_job, extractor, resources), jobs, resources):
            if results is None:
                raise PhqlabError("A worker crashed while reading texts. Give each worker more memory.")
            found.update(zip((text for *_, text in jobs[index]), results, strict=True))
            advance(len(missing) * sizes[index] / sum(sizes))
    metadata = extractor.metadata if found else {}
    return {text: {**arrays, **metadata} for text, arrays in found.items()}


def _in_jobs(texts: Sequence[_Text], job_characters: int) -> list[list[_Text]]:
    """Texts of a like length fill the encoder's batches best."""
    jobs: list[list[_Text]] = []
    n_characters = job_characters
    for item in sorted(texts, key=lambda item: len(item[2])):
        if n_characters >= job_characters:
            jobs.append([])
            n_characters = 0
        jobs[-1].append(item)
        n_characters += len(item[2])
    return jobs


def _extract_job(extractor: TextExtractor, resources: Resources, job: Sequence[_Text]) -> list[Arrays]:
    results = extractor.extract([text for *_, text in job], resources.device)
    for (speaker, content, text), arrays in zip(job, results, strict=True):
        resources.cache.entries(content, speaker).put(_key(extractor, text), arrays)
    return results


def _key(extractor: TextExtractor, text: str) -> tuple[object, ...]:
    return extractor.name, *extractor.key, text_digest(text)
