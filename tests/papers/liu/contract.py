_TEXT = {"text_hidden": 16, "epochs": 4, "learning_rate": 0.005}
_AUDIO = {"audio_hidden": 16, "epochs": 4, "learning_rate": 0.005}
SETTINGS = {"elmo-bilstm": _TEXT, "vggish-bigru": _AUDIO, "liu-fusion": _TEXT | _AUDIO}
