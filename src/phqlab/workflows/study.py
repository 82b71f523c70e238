"""The corpora of one training run, checked for leaks before any long work."""

from dataclasses import dataclass, replace

from phqlab.core.corpus import Corpus, Problem
from phqlab.core.errors import InputError
from phqlab.core.scale import Scale
from phqlab.corpora.read import ReadOptions, read_corpus, read_inputs
from phqlab.extraction.inspection_duplicates import duplicate_recordings
from phqlab.files.tables import some
from phqlab.workflows.keywords import Given
from phqlab.workflows.problems import refuse_errors


@dataclass(frozen=True, slots=True)
class Study:
    """`labelled` and `test` hold labelled visits only."""

    scale: Scale
    labelled: Corpus
    test: Corpus | None = None
    unlabelled: Corpus | None = None


def read_study(
    corpus: Given, options: ReadOptions, *, test: Given | None = None, unlabelled: Given | None = None
) -> Study:
    main = _labelled(read_corpus(corpus, options))
    assert main.scale is not None
    other = None if test is None else _other_population(test, main, options)
    extra = None
    if unlabelled is not None:
        extra = read_inputs(
            [unlabelled], ReadOptions(participant=options.participant, language=options.language)
        )
        held = {visit.speaker for visit in other.visits} if other else set()
        extra = replace(extra, visits=tuple(visit for visit in extra.visits if visit.speaker not in held))
    visits = tuple(visit for part in (main, other, extra) if part for visit in part.visits)
    refuse_errors(duplicate_recordings(replace(main, visits=visits)))
    return Study(main.scale, main, other, extra)


def _labelled(corpus: Corpus) -> Corpus:
    refuse_errors(corpus.problems)
    visits = tuple(visit for visit in corpus.visits if visit.score is not None)
    if corpus.scale is None or not visits:
        raise InputError(
            f"{corpus.name} has no labels. Add a column named for the scale, such as phq9, or a score column "
            "with --scale, or give a table of them with --labels."
        )
    if len({visit.score for visit in visits}) < 2:
        raise InputError(f"Every visit in {corpus.name} has the same label, so there is nothing to learn.")
    return replace(corpus, visits=visits, problems=(*corpus.problems, *_without_label(corpus)))


def _without_label(corpus: Corpus) -> list[Problem]:
    missing = [visit.speaker for visit in corpus.visits if visit.score is None]
    message = f"{len(missing):,} visits have no label and are not used: those of {some(missing)}."
    return [Problem("left out", corpus.name, message)] if missing else []


def _other_population(test: Given, main: Corpus, options: ReadOptions) -> Corpus:
    other = _labelled(read_corpus(test, options))
    assert main.scale is not None and other.scale is not None
    if other.scale != main.scale:
        raise InputError(f"--test has {other.scale.title} labels, but the corpus has {main.scale.title}.")
    if shared := {visit.speaker for visit in main.visits} & {visit.speaker for visit in other.visits}:
        raise InputError(
            f"These people are in both the corpus and --test: {some(sorted(shared))}. Remove them from one, "
            "or give them other names if they are other people."
        )
    return other
