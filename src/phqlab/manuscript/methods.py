"""methods.md: what a run did, in the words of a paper, with its references."""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files

from phqlab.io.run_record import citation
from phqlab.manuscript.analysis import Analysis
from phqlab.manuscript.cohort import flow_sentence
from phqlab.training.results import ADDED_VALUE, SPECIFICITY

_SCALES = {
    "phq9": "Kroenke et al., 2001",
    "phq8": "Kroenke et al., 2009",
    "phq2": "Kroenke et al., 2003",
    "gad7": "Spitzer et al., 2006",
    "sds": "Zung, 1965",
    "bdi2": "Beck et al., 1996",
    "hamd17": "Hamilton, 1960",
}
_BRANCHES = {
    "meaning": 'The branch "meaning" reads the embeddings of a pretrained sentence encoder.',
    "symptoms": 'The branch "symptoms" sums what the person says of symptoms over a long talk.',
    "evidence": 'The branch "evidence" reads which symptoms the person reports or denies.',
    "words": 'The branch "words" reads the TF-IDF of terms that at least five training people used.',
    "sound": 'The branch "sound" reads the middle layers of a pretrained speech encoder.',
    "voice": 'The branch "voice" reads pitch, loudness, voice quality, pace and pauses.',
    "features": 'The branch "features" reads a table of our own. [TO FILL IN: how it was made.]',
    "covariates": 'The branch "covariates" reads the covariates.',
}
_MEASURES = {
    "auc": "the area under the ROC curve (AUC)",
    "sensitivity": "sensitivity and specificity",
    "mae": "the mean absolute error",
    "ccc": "the concordance correlation (Lin, 1989)",
    "calibration_slope": "the calibration slope and intercept",
    "brier": "the Brier score",
    "net_benefit_10": "net benefit (Vickers and Elkin, 2006)",
    "coverage": "the coverage of the prediction intervals",
}
_FAMILIES = {
    "word": "words and phrases that at least five people used",
    "topic": "topics (non-negative matrix factorisation; Lee and Seung, 1999)",
    "symptom": "reported symptoms",
    "voice": "measures of voice",
    "timing": "measures of timing or length",
}


def methods_text(analysis: Analysis) -> str:
    """The whole file. What only the authors know is marked ``[TO FILL IN: ...]``."""
    sections = {
        "Participants": [
            "[TO FILL IN: setting, dates, eligibility, consent and ethical approval.]",
            flow_sentence(analysis.cohort),
            "Missing labels and estimates were not imputed.",
        ],
        "Outcome": [outcome(analysis)],
        "Model": [*_model(analysis)],
        "Statistical analysis": [measures(analysis), fairness(analysis), *_further(analysis)],
        "Associations": [*_associations(analysis)],
        "Sample size": [sample_size(analysis)],
        "Software": [software(analysis), "The TRIPOD+AI checklist (Collins et al., 2024) is supplied."],
    }
    texts = {title: " ".join(filter(None, sentences)) for title, sentences in sections.items()}
    body = "\n\n".join(f"## {title}\n\n{as_markdown(text)}" for title, text in texts.items() if text)
    cited = "\n".join(
        f"- {each}" for each in sorted([*_references(body), citation(analysis.record["phqlab"])])
    )
    return f"# Methods\n\n{body}\n\n## References\n\n{cited}\n"


def as_markdown(text: str) -> str:
    """One paragraph in which users' text makes no link, image, HTML or emphasis."""
    return re.sub(
        r"[\\`*<$|~]|(?<!\w)_|_(?!\w)|(?<=\])[(\[:]|&(?=\w+;|#)", r"\\\g<0>", " ".join(text.split())
    )


def outcome(analysis: Analysis) -> str:
    """The scale and its cut-off."""
    scale = analysis.scale
    if scale.is_binary:
        return "The outcome was a yes/no label. [TO FILL IN: how it was established.]"
    source = f"; {_SCALES[scale.name]}" if scale.name in _SCALES else ""
    text = (
        f"The outcome was the {scale.title} score (range {scale.min_score:g} to {scale.max_score:g}{source})."
    )
    return text + ("" if scale.cutoff is None else f" A score of {scale.cutoff:g} or more was positive.")


def threshold(analysis: Analysis) -> str:
    """From which prediction a visit was called positive."""
    if analysis.threshold is None:
        return ""
    how = " [TO FILL IN: how that threshold was chosen, and on which data.]" * analysis.tuned_threshold
    return f"A prediction of {analysis.threshold:g} or more was called positive.{how}"


def measures(analysis: Analysis) -> str:
    """The measures of performance, and their intervals."""
    *most, last = [text for name, text in _MEASURES.items() if name in analysis.metrics] or ["no measure"]
    return (
        f"Performance was measured by {', '.join(most)}{', and ' * bool(most)}{last}. {threshold(analysis)} "
        f"95% intervals come from {analysis.resamples:,} bootstrap resamples of people, with all of each "
        "person's visits (Efron and Tibshirani, 1993). Proportions and AUCs have the interval of Wilson "
        "(1927), at the sample size that their resampled variance implies, and most other measures have "
        "bias-corrected percentiles. The intervals take the fitted model as given."
    )


def fairness(analysis: Analysis) -> str:
    """The subgroups and their tests, if there were any."""
    if not analysis.subgroups:
        return ""
    columns = " and of ".join(analysis.subgroups)
    return (
        f"Each subgroup of {columns} was tested against the rest: the AUC by the test "
        "of DeLong et al. (1988) where each person had one visit, and otherwise, like the other measures, by "
        "a t test on the resampled difference. Each measure's p values were adjusted after Holm (1979)."
    )


def sample_size(analysis: Analysis) -> str:
    """What Riley et al.'s criteria ask for, at the AUC that the run found."""
    after = f" This calculation was made afterwards, with the observed AUC. {analysis.sample_size}"
    return "[TO FILL IN: how the size of the study was decided.]" + after * bool(analysis.sample_size)


def software(analysis: Analysis) -> str:
    """The versions and the seed."""
    record = analysis.record
    versions = record["versions"]
    return (
        f"The analysis was run on {record['date']} with phqlab {versions['phqlab']}, Python "
        f"{versions['python']} and scikit-learn {versions['scikit-learn']}, with seed {record['seed']}."
    )


def _model(analysis: Analysis) -> Iterator[str]:
    card = analysis.card
    if not card:
        yield "[TO FILL IN: the model, its inputs, and how these people were kept out of its training.]"
        return
    model, data = card.get("Model", ""), card.get("Training data", "")
    if "scikit-learn model" in model:
        model = model.partition(" It is not saved")[0]
        model += " [TO FILL IN: its settings, and whether any were chosen on these data before this run.]"
    yield re.sub(r"^([\w-]+), trained with", r'The model was "\1", trained with', model)
    weights = model.partition("Weights:")[2]
    yield from (text for name, text in _BRANCHES.items() if re.search(rf"\b{name} \d", weights))
    yield f"Its input: {predictors(analysis)} Its training data: {data}"
    if analysis.command == "adapt":
        earlier = analysis.record["options"]["model"] or "phqlab's starter model"
        yield f"The earlier model was {earlier}. [TO FILL IN: what it was trained on. Its card says.]"
    elif analysis.command == "validate":
        yield "[TO FILL IN: shorten this, which is from the saved model's card, and cite that model.]"
    yield f"Validation: {analysis.design}"


def predictors(analysis: Analysis) -> str:
    """The card's inputs, with the encoders' papers. Without speech, it names no speech encoder."""
    inputs = analysis.card.get("Inputs", "")
    if analysis.developed and ", 0 with speech" in analysis.card.get("Training data", ""):
        inputs = re.sub(r", which the speech encoder only transcribes| Speech encoder: \S+", "", inputs)
    if analysis.command == "train" and not analysis.card["Model"].startswith("default,"):
        inputs = inputs.replace("Text encoder:", "Encoder for declining unusual answers:")
    inputs = re.sub(r"(openai/whisper[\w.-]*\w)", r"\1 (Radford et al., 2023)", inputs)
    return re.sub(r"(sentence-transformers/[\w.-]*\w)", r"\1 (Reimers and Gurevych, 2019)", inputs)


def _further(analysis: Analysis) -> Iterator[str]:
    if ADDED_VALUE in analysis.files:
        yield (
            "The added value of speech and language is the paired difference from a model that had only the "
            "other inputs, trained on the same folds and judged on the same visits."
        )
    if SPECIFICITY in analysis.files:
        yield "Other outcomes were learned on the same folds, and each prediction was set against each label."
    if analysis.command == "adapt":
        yield "The earlier model and one trained from scratch were judged on the same people, for comparison."
    if analysis.other:
        yield f"The model was also evaluated on {analysis.other}, without retraining."


def _associations(analysis: Analysis) -> Iterator[str]:
    tested = analysis.associations
    if tested is None or tested.empty:
        return
    families = "; ".join(text for name, text in _FAMILIES.items() if name in set(tested["family"]))
    adjusted = tested["adjusted_for"].iloc[0]
    yield (
        "These were each related to the score by a partial correlation, with the person as the unit and "
        f"{'adjusted for ' + adjusted.replace(';', ',') if adjusted else 'no covariate'}: {families}."
    )
    if within := "within" in set(tested["level"]):
        yield (
            "Differences between people were analysed on their means, and change within people on each "
            "visit's distance from that mean."
        )
    yield (
        "The false discovery rate was held at 5% over all tests together, by applying the procedure of "
        "Benjamini and Hochberg (1995) to each family of features: at 2% to words, and at 0.75% to each "
        f"other family{', with half of that for each level' * within}."
    )


def _references(text: str) -> Iterator[str]:
    for key, reference in tomllib.loads(
        files(__package__).joinpath("references.toml").read_text("utf-8")
    ).items():
        author, year = key.split()
        if re.search(rf"\b{author}(?: et al\.| and \w+)?(?:, | \(){year}", text):
            yield reference
