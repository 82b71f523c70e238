"""Requests that are scored together stay their callers' own, and slow ones hold up no short answer."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from phqlab.server.clinic.keeping import Clinic
from phqlab.server.lanes import Batches
from phqlab.server.queue import SHORT_BYTES
from phqlab.server.scorer import Scorer
from tests.server.callers import Patient


@pytest.fixture
def hold(monkeypatch):
    """`hold(owner, name)` stops the next call of a method. It gives the events `reached` and `go`."""
    go = threading.Event()

    def stop(owner, name):
        reached, method = threading.Event(), getattr(owner, name)

        def held(*given):
            if not reached.is_set():
                reached.set()
                assert go.wait(120)
            return method(*given)

        monkeypatch.setattr(owner, name, held)
        return reached, go

    yield stop
    go.set()


@pytest.fixture
def together(hold, monkeypatch):
    """Make the calls wait side by side. It gives their replies, and how many visits each pass read."""

    def send(client, calls):
        sizes, arrived, run, read = [], threading.Semaphore(0), Batches.run, Scorer.read
        monkeypatch.setattr(
            Scorer, "read", lambda own, visits: sizes.append(len(visits)) or read(own, visits)
        )
        reached, go = hold(Scorer, "read")
        with ThreadPoolExecutor(1 + len(calls)) as pool:
            pool.submit(client.post, "/v1/score", json={"items": {1: 0}})
            assert reached.wait(120)
            monkeypatch.setattr(Batches, "run", lambda *given: arrived.release() or run(*given))
            replies = [pool.submit(call) for call in calls]
            assert all(arrived.acquire(timeout=120) for _ in calls)
            client.get("/healthz")  # the last of them has now joined the others
            go.set()
        return [each.result() for each in replies], sizes[1:]

    return send


def first_line(reply):
    def rounded(text):
        return pytest.approx(float(text), abs=1e-3)

    found = json.loads(reply.text.splitlines()[0], parse_float=rounded)
    return reply.status_code, found


def test_each_caller_gets_what_it_would_alone(client_of, store, together, low, well, grave):
    client = client_of(store=store)
    sent = [
        ("score", {"text": low}, {}),
        ("score", {"text": well, "items": {1: 3, 2: 3}, "date": "2025-01-02"}, {}),
        ("score", {"text": grave, "date": "soon"}, {}),
        ("score", {"text": well, "date": "soon"}, {}),
        ("score", {"text": low, "speaker": "stranger"}, {"Authorization": "Bearer wrong"}),
        ("score", {"text": low, "speaker": "a", "date": "2025-01-02"}, {"Idempotency-Key": "k"}),
        ("explain", {"text": low, "items": {1: 1}}, {}),
        ("score", {}, {}),
    ]
    calls = [lambda r=r, b=b, h=h: client.post(f"/v1/{r}", json=b, headers=h) for r, b, h in sent]
    replies, sizes = together(client, calls)
    assert sizes == [len(sent)]
    assert [each.status_code for each in replies] == [200, 200, 422, 422, 401, 200, 422, 422]
    assert [each.json().get("self_harm") for each in replies] == [0, 0, 1, None, None, 0, None, None]
    assert [(each.status_code, each.json()) for each in replies] == [first_line(call()) for call in calls]
    assert [(p["speaker"], p["n_results"]) for p in client.get("/v1/people").json()["people"]] == [("a", 1)]


def test_steps_go_together_too(client, together, low, well):
    bodies = [{"text": low, "skipped": [9]}, {"text": well}, {"items": {1: 7}}, {"max_prompts": 0}]
    calls = [lambda body=body: client.post("/v1/step", json=body) for body in bodies]
    replies, sizes = together(client, calls)
    assert (sizes, [each.status_code for each in replies]) == ([4], [200, 200, 422, 200])
    assert [(each.status_code, each.json()) for each in replies] == [first_line(call()) for call in calls]


def test_a_crash_fails_one_caller_and_keeps_the_others_once(
    client_of, store, together, monkeypatch, low, grave, caplog
):
    client, predict = client_of(store=store), Scorer.predict

    def fragile(own, X, items):
        if any("Friday" in each.text for each in X):
            raise KeyError(grave)
        return predict(own, X, items)

    monkeypatch.setattr(Scorer, "predict", fragile)
    bodies = [{"text": low, "speaker": "a"}, {"text": grave, "speaker": "b"}, {"text": low}]
    replies, _ = together(client, [lambda body=body: client.post("/v1/score", json=body) for body in bodies])
    assert [(each.status_code, each.json()["self_harm"]) for each in replies] == [
        (200, 0),
        (500, 1),
        (200, 0),
    ]
    assert [(p["speaker"], p["n_results"]) for p in client.get("/v1/people").json()["people"]] == [("a", 1)]
    assert "Friday" not in caplog.text


@pytest.mark.parametrize("slow", ["batch", "long text", "long step", "long reply", "reasons", "store"])
def test_a_short_answer_passes_slow_work(client_of, store, hold, low, slow):
    client, n_copies = client_of(store=store), SHORT_BYTES // len(low) + 1
    patient, padded = Patient(client), low + " " * SHORT_BYTES
    prompt = patient.begin(None)["question"]["name"]
    call, method = {
        "batch": (lambda: client.post("/v1/batch", json={"visits": [{"text": low}] * n_copies}), "read"),
        "long text": (lambda: client.post("/v1/score", json={"text": padded}), "read"),
        "long step": (lambda: client.post("/v1/step", json={"text": padded}), "read"),
        "long reply": (lambda: patient.post("answers", prompt=prompt, text=f"{low} " * n_copies), "read"),
        "reasons": (lambda: client.post("/v1/explain", json={"text": low}), "explain"),
        "store": (lambda: client.post("/v1/score", json={"text": low, "speaker": "a"}), "keep"),
    }[slow]
    reached, go = hold(Clinic if slow == "store" else Scorer, method)
    with ThreadPoolExecutor(1) as pool:
        held = pool.submit(call)
        assert reached.wait(120)
        assert client.post("/v1/score", json={"text": low}).json()["status"] == "ok"
        assert not held.done()
        go.set()
    assert held.result().status_code == 200
