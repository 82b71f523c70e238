"""The models that ship with phqlab. Each is imported only when it is used, since the papers' need torch."""

from collections.abc import Callable

from phqlab.core.extras import require_extra
from phqlab.zoo.recipe import Loader, Needs, Recipe

DEFAULT = "default"
BUILT_IN: dict[str, Recipe] = {}


def _add(name: str, needs: Needs, summary: str) -> Callable[[Loader], Recipe]:
    def add(load: Loader) -> Recipe:
        def load_if_installed() -> type:
            require_extra("models", f"The model {name}")
            return load()

        recipe = Recipe(name, summary, needs, load if name == DEFAULT else load_if_installed)
        return BUILT_IN.setdefault(name, recipe)

    return add


@_add(
    DEFAULT, "text or audio", "ridge branches for meaning, words, sound and voice, fused by a weighted mean"
)
def _default() -> type:
    from phqlab.estimators.default.estimator import DefaultEstimator

    return DefaultEstimator


def _adapted() -> type:
    from phqlab.zoo.adapted import AdaptedEstimator

    return AdaptedEstimator


ADAPTED = Recipe("adapted", "what `phqlab adapt` saves; `train` cannot fit it", "text or audio", _adapted)


@_add("token-cnn", "text", "Jaramillo-Valbuena: BERT's tokens into a CNN with kernels 2, 3 and 4")
def _token_cnn() -> type:
    from phqlab.papers.jaramillo.token_cnn import TokenCNN

    return TokenCNN


@_add("tfidf-svm", "text", "Jaramillo-Valbuena: a linear SVM on the TF-IDF of word stems")
def _tfidf_svm() -> type:
    from phqlab.papers.jaramillo.bag_of_words import TfidfSVM

    return TfidfSVM


@_add("lda-topics", "text", "Jaramillo-Valbuena's next step: a linear model on LDA topics")
def _lda_topics() -> type:
    from phqlab.papers.jaramillo.bag_of_words import LdaTopics

    return LdaTopics


@_add(
    "spectrogram-cnn",
    "audio",
    "Jaramillo-Valbuena's next step, and Mao's baselines: a CNN over log-mel spectrograms",
)
def _spectrogram_cnn() -> type:
    from phqlab.papers.jaramillo.spectrogram import SpectrogramCnn

    return SpectrogramCnn


@_add("elmo-bilstm", "text", "Liu: ELMo's mean for each answer, into a Bi-LSTM")
def _elmo_bilstm() -> type:
    from phqlab.papers.liu.recurrent import ElmoBilstm

    return ElmoBilstm


@_add("vggish-bigru", "audio", "Liu: VGGish's embedding of each 0.96 s, into a Bi-GRU")
def _vggish_bigru() -> type:
    from phqlab.papers.liu.recurrent import VggishBigru

    return VggishBigru


@_add("liu-fusion", "text and audio", "Liu: the Bi-LSTM and the Bi-GRU, concatenated")
def _liu_fusion() -> type:
    from phqlab.papers.liu.recurrent import LiuFusion

    return LiuFusion


@_add(
    "liu-classic",
    "text",
    "Liu's baselines: an SVM, a forest or a tree on the mean embedding of words or speech",
)
def _liu_classic() -> type:
    from phqlab.papers.liu.classic import LiuClassic

    return LiuClassic


@_add("mao-audio", "audio", "Mao: a Bi-LSTM and five time-distributed CNN blocks over COVAREP frames")
def _mao_audio() -> type:
    from phqlab.papers.mao.estimators import MaoAudio

    return MaoAudio


@_add("mao-text", "text", "Mao: a Bi-LSTM with attention over windows of GloVe vectors")
def _mao_text() -> type:
    from phqlab.papers.mao.estimators import MaoText

    return MaoText


@_add("mao-fusion", "text and audio", "Mao: both networks, aligned by attention or pooling and fused")
def _mao_fusion() -> type:
    from phqlab.papers.mao.estimators import MaoFusion

    return MaoFusion


@_add("covarep-forest", "audio", "Mao's baseline: a random forest on windows of COVAREP frames")
def _covarep_forest() -> type:
    from phqlab.papers.mao.forest import CovarepForest

    return CovarepForest


@_add("ulmfit", "text", "Rutowski: an AWD-LSTM language model, tuned to the corpus and then to its labels")
def _ulmfit() -> type:
    from phqlab.papers.rutowski.ulmfit import Ulmfit

    return Ulmfit


@_add("embedding-svm", "text", "Rutowski: an SVM on the mean of a visit's word vectors")
def _embedding_svm() -> type:
    from phqlab.papers.rutowski.svm import EmbeddingSVM

    return EmbeddingSVM


@_add("transformer-text", "text", "a text transformer fine-tuned for CCC, with regions weighted by topic")
def _transformer_text() -> type:
    from phqlab.papers.stanojevic.transformer import TextTransformer

    return TextTransformer


@_add("transformer-audio", "audio", "a speech transformer fine-tuned for CCC, with regions weighted by topic")
def _transformer_audio() -> type:
    from phqlab.papers.stanojevic.transformer import AudioTransformer

    return AudioTransformer


@_add("transformer-fusion", "text and audio", "the weighted mean of the two transformers")
def _transformer_fusion() -> type:
    from phqlab.papers.stanojevic.fusion import TransformerFusion

    return TransformerFusion


@_add(
    "llm-rater",
    "text",
    "a local language model rates each symptom and points to its passage; needs no labels",
)
def _llm_rater() -> type:
    from phqlab.papers.stanojevic.rater import SymptomRater

    return SymptomRater
