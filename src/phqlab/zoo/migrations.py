"""Manifests of older formats, brought up to date. No other code knows those formats.

A migration reads the manifest alone and never today's classes, so that changing those cannot change its
result. Format 1's fingerprints of encoders stay as they are, since converting one takes the encoder's files:
`are_same_weights` accepts them.
"""

import json
from typing import Any

import numpy as np

from phqlab.core.scale import get_scale
from phqlab.io.digest import text_digest
from phqlab.io.model_files import FORMAT_VERSION

Manifest = dict[str, Any]

_RETIRED = {  # parameters that format 1 lists, and that never had an effect on these models
    "elmo-bilstm": ("vggish", "audio_hidden", "audio_layers", "audio_dense"),
    "vggish-bigru": ("elmo", "text_hidden", "text_layers", "text_dense"),
}


def migrate(manifest: Manifest) -> None:
    """Bring a manifest to the current format, in place."""
    for version in range(manifest["format_version"], FORMAT_VERSION):
        _MIGRATIONS[version](manifest)


def _from_format_1(manifest: Manifest) -> None:
    manifest["model_id"] = _format_1_id(manifest)
    manifest.setdefault("fewer_answers", {})
    manifest.setdefault("training_digest", "")
    manifest["inputs"]["exact"] = True
    for calibrations in (manifest["calibrations"], *manifest["fewer_answers"].values()):
        for each in calibrations.values():
            each["thresholds"] = {name: each.pop(name) for name in ("unlikely_below", "likely_above")}
    manifest |= {"population": None, "training_population": None, "prompts": {}, "agreement": None}
    manifest |= {"population_is_stated": False, "default_prompt": "", "outcome": "", "other_outcomes": []}
    for name in _RETIRED.get(manifest["name"], ()):
        manifest["params"].pop(name, None)
    if manifest["name"] == "default":
        for name, branch in manifest["state"]["learned"]["branches"].items():
            branch.pop("name", None)
            if name == "symptoms" and "axis" not in branch["columns"]:  # its second sum counts as 0
                branch["coef"] = np.pad(branch["coef"], (0, 1))
                branch["columns"] = {key: np.pad(each, (0, 1)) for key, each in branch["columns"].items()}
                branch["columns"]["axis"] = np.zeros_like(manifest["guard"]["centre"])


def _format_1_id(manifest: Manifest) -> str:
    """The id that result stores hold for this model, which format 1 derived each time it was needed."""
    calibrations, params = manifest["calibrations"], manifest["params"]
    own = calibrations or params
    if calibrations and not any(any(each.values()) for each in calibrations.values()):  # too few people
        own = manifest["state"]
    text = json.dumps(own, default=lambda array: array.tolist())
    return "m" + text_digest(manifest["name"], get_scale(params["scale"], params["cutoff"]).name, text)[:12]


_MIGRATIONS = {1: _from_format_1}
