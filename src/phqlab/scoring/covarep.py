"""`phqlab features --set covarep`: a row for each 10 ms of each recording."""

import pandas as pd

from phqlab.core.arrays import SAMPLE_RATE_HZ
from phqlab.core.corpus import Answer, Corpus, Problem
from phqlab.core.errors import InputError
from phqlab.extraction.executors import Resources, is_short, run_all
from phqlab.io.problems import refuse, warn_all
from phqlab.io.progress import progress
from phqlab.speech.audio import channel_named, decode


def covarep_rows(corpus: Corpus, resources: Resources) -> pd.DataFrame:
    """Whole recordings, as COVAREP analyses them, or the participant's channel where one is named."""
    rows = [(v, n, answer) for v in corpus.visits for n, answer in enumerate(v.answers, 1) if answer.audio]
    if not rows:
        raise InputError(f"{corpus.name} holds no recording, which the covarep features need.")
    tables, problems, answers = {}, [], [answer for *_, answer in rows]
    with progress("Analysing", len(rows), "recordings") as advance:
        for index, result in run_all(_analyse, answers, resources, lambda answer: is_short(answer.audio)):
            if isinstance(result, pd.DataFrame):
                tables[index] = result
            else:
                problems.append(Problem("left out", rows[index][2].place, result or "Its worker crashed."))
            advance(1)
    if not tables:
        refuse(problems)
    warn_all([*corpus.problems, *problems])
    if len(rows) == 1:
        return tables[0]
    keyed = {(rows[i][0].speaker, rows[i][0].visit, rows[i][1]): tables[i] for i in sorted(tables)}
    return pd.concat(keyed, names=["speaker", "visit", "answer"]).reset_index()


def _analyse(answer: Answer) -> pd.DataFrame | str:
    from phqlab.voice.table import covarep_table  # imports numba

    assert answer.audio is not None
    try:
        recording = decode(answer.audio)
    except InputError as error:
        return str(error)
    channel = channel_named((answer.participant or "").lower(), len(recording.channels))
    samples = recording.samples if channel is None else recording.channels[channel]
    return covarep_table(samples, SAMPLE_RATE_HZ)
