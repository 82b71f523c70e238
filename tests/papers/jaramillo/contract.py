SETTINGS = {
    "lda-topics": {"topics": 4, "iterations": 5},
    "spectrogram-cnn": {"channels": 4, "epochs": 5, "learning_rate": 0.003},
}
