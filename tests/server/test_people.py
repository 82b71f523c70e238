import datetime
import io
import shutil
from dataclasses import replace

import pandas as pd
import pytest

import phqlab
from phqlab.core.errors import InputError
from phqlab.server.clinic import listing
from tests.api.test_serve_store import VERSION_1
from tests.server.callers import TOKEN, keep


def test_history_export_and_track_agree(client_of, store, low, well):
    client = client_of(store=store, error=2)
    first, second = keep(client, well, date="2025-01-06"), keep(client, low, "ward-77")
    keep(client, "Hello.", date="2025-02-03")
    history = client.get("/v1/people/WARD-77").json()
    assert [row["predicted"] for row in history["results"]] == [first["predicted"], second["predicted"], None]
    assert second["date"] == datetime.date.today().isoformat()
    assert history["change"]["result"] == "reliably worse"
    assert history["change"]["change"] == pytest.approx(second["predicted"] - first["predicted"], abs=1e-3)
    exported = pd.read_csv(io.StringIO(client.get("/v1/people/Ward-77/export").text))
    for given in (exported, store):
        assert phqlab.track(given, error=2).changes["change"].tolist() == [history["change"]["change"]]


def test_words_are_not_kept_and_erasure_leaves_nothing(client_of, store, low):
    client = client_of(store=store)
    number = str(keep(client, low)["predicted"]).encode()
    assert not client.post("/v1/score", data={"text": low}).json()["kept"]
    assert number in store.read_bytes()
    assert b"hopeless" not in store.read_bytes()
    assert client.delete("/v1/people/ward-77").json() == {"erased": 1}
    assert {path.name for path in store.parent.iterdir()} == {store.name, f"{store.name}.token"}
    assert b"ward-77" not in store.read_bytes().lower()
    assert number not in store.read_bytes()
    assert client.get("/v1/people/Ward-77").status_code == 404


def test_a_correction_replaces_its_visit(client_of, store, low, well):
    client = client_of(store=store)
    corrected = keep(client, well, replaces=keep(client, low, date="2025-01-06")["visit"])
    results = client.get("/v1/people/Ward-77").json()["results"]
    assert [(row["visit"], row["predicted"]) for row in results] == [("1", corrected["predicted"])]
    assert results[0]["date"] == corrected["date"] == "2025-01-06"
    assert "no visit 2" in keep(client, well, replaces="2")["detail"]


def test_a_history_of_declined_answers_is_listed(client_of, store):
    client = client_of(store=store)
    keep(client, "Hello.")
    history = client.get("/v1/people/Ward-77").json()
    assert (history["change"], "too few words" in history["html"]) == (None, True)


def test_a_new_model_is_no_change_in_the_person(client_of, starter, store, low, well):
    keep(client_of(store=store), well, date="2025-01-06")
    client = client_of(replace(starter, model_id="m000000000000"), store=store)
    keep(client, low)
    history = client.get("/v1/people/Ward-77").json()
    assert (len(history["results"]), history["change"]["result"]) == (2, "too few visits")


def test_a_result_that_cannot_be_kept_is_not_acknowledged(client_of, store, low):
    client = client_of(store=store)
    store.unlink()
    assert client.post("/v1/score", data={"text": low, "speaker": "a"}).status_code == 503


def listed(client):
    return client.get("/v1/people").json()["people"]


def test_people_and_writes_need_the_staff_token_even_on_loopback(client_of, store, low, grave):
    client, file = client_of(store=store), store.with_name(f"{store.name}.token")
    keep(client, low)
    assert file.stat().st_mode & 0o077 == 0
    assert client.headers.pop("Authorization") == f"Bearer {file.read_text().strip()}"
    paths = client.get("/openapi.json").json()["paths"]
    guarded = [
        (how, path) for path in paths for how in paths[path] if path.startswith(("/v1/people", "/v1/log"))
    ]
    assert len(guarded) == 10
    for how, path in guarded:
        assert client.request(how, path.format(speaker="Ward-77", visit=1)).status_code == 401
    refused = client.post("/v1/score", data={"text": grave, "speaker": "Ward-77"})
    assert (refused.status_code, refused.json()["self_harm"]) == (401, 1)
    assert client.post("/v1/batch", json={"visits": [{"text": low, "speaker": "B"}]}).status_code == 401
    assert client.post("/v1/score", data={"text": low}).status_code == 200
    again = client_of(store=store)
    assert again.headers["Authorization"] == f"Bearer {file.read_text().strip()}"
    assert [(person["speaker"], person["n_results"]) for person in listed(again)] == [("Ward-77", 1)]
    file.write_text("")
    with pytest.raises(InputError, match="16 or more"):
        client_of(store=store)


def test_an_operators_token_leaves_no_file(client_of, store):
    client_of(store=store, token=TOKEN)
    assert list(store.parent.iterdir()) == [store]


def test_unseen_flags_come_first_and_then_those_who_got_worse(client_of, store, low, well, grave):
    client = client_of(store=store, error=2)
    keep(client, grave, "flagged", date="2024-01-01")
    keep(client, well, "worse", date="2024-02-01")
    keep(client, low, "worse", date="2024-03-01")
    keep(client, well, "recent")
    assert [person["speaker"] for person in listed(client)] == ["flagged", "worse", "recent"]
    history = client.get("/v1/people/worse").json()
    assert history["headline"] == listed(client)[1]["headline"]
    assert f"Reliably worse: from {history['change']['before']:.1f} to" in history["headline"]
    assert history["results"][1]["findings"]["sleep"] == "reported"
    shown = [flag["id"] for flag in client.get("/v1/people/flagged").json()["flags"]]
    keep(client, grave, "flagged", date="2024-01-02")
    assert client.post("/v1/people/worse/seen", json={"flags": shown}).json() == {"seen": 0}
    name = {"X-Staff-Name": "Zo%C3%AB"}
    assert client.post("/v1/people/flagged/seen", json={"flags": shown}, headers=name).json() == {"seen": 1}
    flags = client.get("/v1/people/flagged").json()["flags"]
    assert [flag["seen_by"] for flag in flags] == ["staff: Zoë", None]
    assert listed(client)[0]["unseen_flags"] == 1
    client.post("/v1/people/flagged/seen", json={"flags": [flags[1]["id"]]})
    assert [person["speaker"] for person in listed(client)] == ["worse", "recent", "flagged"]


def test_a_declined_correction_leaves_the_result_but_raises_its_flag(client_of, store, well):
    client = client_of(store=store)
    good = keep(client, well)
    declined = keep(client, "我不想活了，我想自杀。", replaces=1)
    assert (declined["kept"], declined["visit"], "stays as it is" in declined["notes"][0]) == (
        False,
        None,
        True,
    )
    (result,) = client.get("/v1/people/Ward-77").json()["results"]
    assert (result["predicted"], result["self_harm"]) == (good["predicted"], 1)
    keep(client, well, replaces=1)
    client.delete("/v1/people/Ward-77/results/1")
    assert [(person["n_results"], person["unseen_flags"]) for person in listed(client)] == [(0, 1)]
    assert len(client.get("/v1/people/Ward-77").json()["flags"]) == 1


def test_one_result_is_moved_or_deleted_and_its_number_is_never_given_again(client_of, store, low, well):
    client, tomorrow = client_of(store=store), str(datetime.date.today() + datetime.timedelta(1))
    keep(client, low), keep(client, well)
    first, second = "/v1/people/ward-77/results/1", "/v1/people/ward-77/results/2"
    assert client.patch(first, json={"date": "2024-05-06"}).json()["date"] == "2024-05-06"
    assert "future" in client.patch(first, json={"date": tomorrow}).json()["detail"]
    assert "future" in keep(client, low, date=tomorrow)["detail"]
    assert [client.delete(second).status_code for _ in range(2)] == [200, 404]
    assert "no visit 2" in keep(client, low, replaces=2)["detail"]
    assert keep(client, low)["visit"] == "3"
    results = client.get("/v1/people/Ward-77").json()["results"]
    assert [(row["visit"], row["date"][:4] == "2024") for row in results] == [("1", True), ("3", False)]


def test_a_retry_keeps_one_result_even_after_a_restart(client_of, store, low, well):
    client, key = client_of(store=store), {"Idempotency-Key": "5d1c"}
    first = keep(client, low, headers=key)
    assert keep(client, low, headers=key) == keep(client_of(store=store), low, headers=key) == first
    for other in ({"text": well, "speaker": "Ward-77"}, {"text": low, "speaker": "B"}):
        assert client.post("/v1/score", data=other, headers=key).status_code == 409
    assert [person["n_results"] for person in listed(client)] == [1]
    client.delete("/v1/people/Ward-77/results/1")
    assert (keep(client, low, headers=key)["kept"], listed(client)) == (False, [])


def test_the_participant_can_be_changed(client_of, store, low, well):
    client, text = client_of(store=store), f"Ana: {low}\nBen: {well}\nAna: Yes.\nBen: No."
    ana = keep(client, text, participant="Ana")
    assert (ana["participant"], ana["participants"]) == ("Ana", ["Ana", "Ben"])
    ben = keep(client, text, participant="Ben", replaces=ana["visit"])
    assert [person["latest"]["predicted"] for person in listed(client)] == [ben["predicted"]]
    assert ben["predicted"] < ana["predicted"] and b"Ben" not in store.read_bytes()


def test_who_got_worse_stays_in_view_under_a_new_model(client_of, starter, store, low, well):
    old = client_of(store=store, error=2)
    keep(old, well, date="2024-02-01"), keep(old, low, date="2024-03-01")
    client = client_of(replace(starter, model_id="m000000000000"), store=store, error=2)
    assert [(p["change"], p["earlier_model"]) for p in listed(client)] == [("reliably worse", True)]
    keep(client, low, date="2024-04-01")
    history = client.get("/v1/people/Ward-77").json()
    assert (history["change"]["result"], "earlier model" in history["headline"]) == ("reliably worse", True)
    keep(client, low, date="2024-05-01")
    assert listed(client)[0]["change"] == "no change detected"


def test_whole_questionnaires_are_compared_by_their_own_error(client_of, store):
    client = client_of(store=store)
    for speaker, date, n_items in (("a", "01", 2), ("a", "02", 3), ("b", "01", 0), ("b", "02", 8)):
        items = {number: 2 * (number <= n_items) for number in range(1, 10)}
        client.post("/v1/score", json={"items": items, "speaker": speaker, "date": f"2024-01-{date}"})
    changes = {person["speaker"]: person["change"] for person in listed(client)}
    assert changes == {"a": "no change detected", "b": "reliably worse"}
    assert dict(phqlab.track(store).changes[["speaker", "result"]].to_numpy()) == changes
    exported = pd.read_csv(io.StringIO(client.get("/v1/people/b/export").text))
    assert (exported["answered_1"].tolist(), phqlab.track(exported).changes["change"][0]) == ([0, 2], 16)


def test_a_store_of_version_1_is_served_whole(client_of, store):
    client = client_of(store=shutil.copy(VERSION_1, store))
    assert [person["change"] for person in listed(client)] == ["reliably worse", "too few visits"]
    assert len(client.get("/v1/people/A-01").json()["results"]) == 3
    assert client.get("/v1/people/A-01/results/3/fhir").status_code == 200


def test_the_log_says_who_did_what_and_forgets_whoever_is_erased(client_of, store, low):
    client = client_of(store=store)
    keep(client, low, headers={"X-Staff-Name": "Ana"})
    client.get("/v1/people/Ward-77/export")
    client.get("/v1/people")
    entries = client.get("/v1/log", params={"speaker": "ward-77"}).json()["entries"]
    assert [(each["who"], each["action"], each["visit"]) for each in entries] == [
        ("staff", "exported a person", None),
        ("staff: Ana", "added a result", 1),
    ]
    client.delete("/v1/people/Ward-77")
    entries = client.get("/v1/log").json()["entries"]
    assert (entries[0]["action"], len(entries)) == ("erased a person", 5)
    assert {each["speaker"] for each in entries} == {None}


def test_the_list_follows_every_change_and_judges_only_who_changed(client_of, store, monkeypatch):
    client, judged, stored_course = client_of(store=store, error=2), [], listing.stored_course
    monkeypatch.setattr(
        listing,
        "stored_course",
        lambda rows, sd: judged.append(rows[0]["speaker"]) or stored_course(rows, sd),
    )

    def answer(speaker, points, **fields):
        items = dict.fromkeys(range(1, 10), points)
        return client.post("/v1/score", json={"speaker": speaker, "items": items, **fields})

    answer("a", 0, date="2025-01-06"), answer("b", 0)
    before = client.get("/v1/people").json()
    for change, expected in (
        (lambda: answer("A", 3, date="2025-02-03"), ["a"]),
        (lambda: client.post("/v1/people/a/seen", json={"flags": [1]}), ["a"]),
        (lambda: client.patch("/v1/people/a/results/2", json={"date": "2024-01-01"}), ["a"]),
        (lambda: answer("b", 1, replaces=1), ["b"]),
        (lambda: client.delete("/v1/people/a/results/1"), ["a", "b"]),
        (lambda: client.delete("/v1/people/a"), ["b"]),
    ):
        change().raise_for_status()
        judged.clear()
        found = client.get("/v1/people").json()
        assert (sorted(judged), found != before) == (expected, True)
        assert found == client_of(store=store, error=2).get("/v1/people").json()
        before = found


def test_a_store_of_version_2_opens_whole(client_of, tmp_path):
    """`serve` made it from invented items. It is never made again: later releases must open this file."""
    client = client_of(store=shutil.copy(VERSION_1.with_name("store-version-2.sqlite"), tmp_path))
    assert len(client.get("/v1/log").json()["entries"]) == 12
    first, second = (client.get(f"/v1/people/{code}").json() for code in ("a-01", "b-02"))
    assert [(row["visit"], row["date"], row["predicted"], row["items"]["9"]) for row in first["results"]] == [
        ("1", "2025-01-06", 0, 0),
        ("2", "2025-02-03", 18, 2),
    ]
    assert first["change"]["result"] == "reliably worse"
    assert [(flag["visit"], flag["seen_by"]) for flag in first["flags"]] == [(2, "staff: nurse"), (3, None)]
    assert [(each["language"], each["visit"]) for each in second["consents"]] == [("en", 1)]
    body = {"speaker": "A-01", "date": "2025-01-06", "items": dict.fromkeys(range(1, 10), 0)}
    replies = [client.post("/v1/score", json=body, headers={"Idempotency-Key": k}) for k in ("first", "new")]
    assert [each.json()["visit"] for each in replies] == ["1", "4"]
