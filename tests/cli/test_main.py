import pytest


@pytest.mark.parametrize(
    "arguments",
    [
        ("score", "missing.wav"),
        ("score", "a.txt", "--prevalence", "9"),
        ("score", "a.txt", "--model", "nowhere"),
        ("train", "missing.csv", "--out", "results"),
        ("features", "a.txt", "--set", "colour", "--out", "out.csv"),
        ("features", "a.txt", "--set", "text", "--out", "a.txt"),
        ("transcribe", "a.txt", "--out", "words.json"),
        ("transcribe", "a.txt", "--out", "words.doc"),
    ],
    ids=" ".join,
)
def test_bad_input_exits_2_with_one_message_and_writes_nothing(arguments, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("I have been well.")
    result = cli(*arguments)
    assert (result.code, result.out, result.err.count("error: ")) == (2, "", 1)
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_ctrl_c_exits_130_without_a_word(cli, monkeypatch):
    def interrupted(**options):
        raise KeyboardInterrupt

    monkeypatch.setattr("phqlab.score", interrupted)
    result = cli("score", "a.txt")
    assert (result.code, result.out, result.err) == (130, "", "")
