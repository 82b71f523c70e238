import numpy as np
import pytest

import phqlab
from phqlab.core.corpus import Source
from phqlab.extraction import cache as module
from phqlab.extraction.cache import Cache
from tests.full_disk import full_disk

KEY, ARRAYS = ("words", 1), {"vector": np.arange(3.0)}


def test_erasing_a_person_leaves_the_others(tmp_path):
    cache = Cache.at(tmp_path)
    for content, speaker in (("a1", "p007"), ("a2", "P007"), ("b1", "p7")):
        cache.shelf(content, speaker).put(KEY, ARRAYS)
    assert cache.erase("p007") == 2
    assert [path.parent.name for path in tmp_path.rglob("*.safetensors")] == ["b1"]


def test_erasing_a_mistyped_id_does_not_pass_for_done(tmp_path):
    Cache.at(tmp_path).shelf("a1", "008").put(KEY, ARRAYS)
    with pytest.warns(phqlab.PhqlabWarning, match="held nothing of '8'"):
        assert phqlab.erase_cache("8", cache=tmp_path) == 0


def test_erasing_everyone_spares_the_users_own_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    Cache.at(tmp_path).shelf("a1", "007").put(KEY, ARRAYS)
    assert Cache.at(tmp_path).erase() == 1
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_only_the_owner_can_read_it(tmp_path):
    Cache.at(tmp_path).shelf("a1", "007").put(KEY, ARRAYS)
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}


def test_an_entry_that_was_cut_short_is_made_again(tmp_path):
    shelf = Cache.at(tmp_path).shelf("a1", "007")
    shelf.put(KEY, {"vector": np.zeros(3)})
    [entry] = tmp_path.rglob("*.safetensors")
    entry.write_bytes(entry.read_bytes()[:-4])
    assert shelf.arrays(KEY, lambda: ARRAYS)["vector"].tolist() == [0, 1, 2]


def test_a_full_disk_leaves_no_entry(tmp_path):
    shelf = Cache.at(tmp_path).shelf("a1", "007")
    with full_disk(1000), pytest.raises(OSError, match="too large"):
        shelf.put(KEY, {"vector": np.zeros(10_000)})
    assert list(tmp_path.rglob("entries/*/*")) == []


def test_a_remembered_digest_follows_the_files_content(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "_SETTLED_S", -1)
    cache, path = Cache.at(tmp_path), tmp_path / "a.wav"
    digests = []
    for content in (b"a" * 2**21, b"b" * (2**21 + 1), b"a" * 2**21):
        path.write_bytes(content)
        digests.append(cache.digest(Source(path)))
    assert digests[0] == digests[2] != digests[1]
