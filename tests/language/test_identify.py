import py3langid
import pytest

from phqlab.language import identify

TEXTS = ["so tired", "ich schlafe schlecht", "我睡不着", "no puedo dormir", ""]


@pytest.fixture
def weights(tmp_path, monkeypatch):
    monkeypatch.setenv("PHQLAB_WEIGHTS", str(tmp_path))
    return tmp_path


def test_the_unpacked_model_ranks_as_the_librarys_own_and_is_made_again_if_cut_short(weights):
    made, read = identify._identifier.__wrapped__(), identify._identifier.__wrapped__()
    (largest := max(weights.rglob("*.npy"), key=lambda path: path.stat().st_size)).unlink()
    largest.write_bytes(b"")
    for identifier in (made, read, identify._identifier.__wrapped__()):
        assert list(map(identifier.rank, TEXTS)) == list(map(py3langid.rank, TEXTS))
    assert largest.stat().st_size
