"""A real `phqlab serve` on loopback: python -m benchmarks.server [speed] [people] [batch] [load] [kill]

All but `kill` want an idle machine. A process remembers the sentences that it has read, so none is given a
text twice, and what is compared gets the same texts in different processes.
"""

import itertools
import os
import random
import secrets
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import psutil

import phqlab
from benchmarks.common import PHQLAB, corpus, joined, print_table, write_wav
from phqlab.demo_data import CORPUS, FOLDER
from phqlab.io.store import Store, keep_result

RUNS, QUICK_RUNS = 3, 5
BATCH = 100
CLIENTS, WITH_RECORDINGS, LOAD_ANSWERS = 20, 2, 200
KILLS = 10


@contextmanager
def server(*options):
    """The process and a client of it, once it is warm."""
    token = secrets.token_urlsafe()
    environment, staff = os.environ | {"PHQLAB_TOKEN": token}, {"Authorization": f"Bearer {token}"}
    command = [*PHQLAB, "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            with httpx.Client(
                base_url=process.stdout.readline().split()[1], headers=staff, timeout=300
            ) as client:
                yield process, client
        finally:
            process.kill()


@contextmanager
def more_clients(client, n):
    """Each keeps its own connection alive. One shared pool would cost more than the server's own work."""
    settings = {"base_url": client.base_url, "headers": client.headers, "timeout": client.timeout}
    settings["verify"] = ssl.create_default_context()
    with ExitStack() as stack:
        yield [stack.enter_context(httpx.Client(**settings)) for _ in range(n)]


def timed(work):
    """The seconds that it took, and what it gave."""
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def typed_answers():
    """People's own answers, each once, in a seeded order."""
    texts = pd.concat(corpus(f"selfreport/{topic}.csv")["text"] for topic in ("depression", "worry"))
    return texts.dropna().drop_duplicates().sample(frac=1, random_state=0).tolist()


def spoken_answers(scratch, duration_s):
    """WAV files of the demo's synthetic speech, which the starter scores and so has to explain."""
    voices = pd.read_csv(CORPUS).groupby("synthetic_voice")["audio"]
    groups = [names[start : start + 6] for _, names in voices for start in range(0, len(names) - 5, 6)]
    samples = (joined(FOLDER / name for name in group) for group in groups)
    return [write_wav(scratch / "a.wav", each, duration_s).read_bytes() for each in samples]


def in_python(model, texts):
    table = pd.DataFrame({"speaker": [f"p{n:03}" for n in range(len(texts))], "text": texts})
    return phqlab.score(table, model=model, cache=False)["predicted"].to_numpy()


def is_same(predicted, expected):
    return np.allclose(np.array(predicted, float), expected, atol=1e-3, equal_nan=True)


def speed(scratch):
    """One request at a time. Each route has a server of its own, and they take turns on each answer."""
    texts = iter(typed_answers())
    answers = {
        "one typed answer": [{"text": next(texts).encode()} for _ in range(5 * QUICK_RUNS)],
        "20 typed answers joined": [
            {"text": " ".join(itertools.islice(texts, 20)).encode()} for _ in range(RUNS)
        ],
        "10 s of speech": [{"audio": each} for each in spoken_answers(scratch, 10)[-RUNS:]],
        "60 s of speech": [{"audio": each} for each in spoken_answers(scratch, 60)[:RUNS]],
    }
    routes, rows = ("/v1/score", "/v1/step", "/v1/explain"), []
    with ExitStack() as stack:
        clients = {route: stack.enter_context(server())[1] for route in routes}

        def seconds_of(route, parts):
            return timed(lambda: clients[route].post(route, files=parts).raise_for_status())[0]

        for name, runs in answers.items():
            seconds = np.median([[seconds_of(route, parts) for route in routes] for parts in runs], axis=0)
            rows.append((name, len(runs), *(f"{each:.2f}" for each in seconds)))
    print_table(("Input", "Runs", *(f"`{route}` (s)" for route in routes)), rows)


def people(scratch):
    """The list of everyone, and one person's page, in stores of invented results."""
    rows, rng = [], np.random.default_rng(0)

    def seconds_of(route):
        return timed(lambda: client.get(route).raise_for_status())[0]

    with server("--store", scratch / "store") as (_, client):
        client.post("/v1/score", json={"text": typed_answers()[0], "speaker": "first"}).raise_for_status()
        store = Store.at(scratch / "store")
        (real,), details = store.results(), client.get("/v1/people/first").json()["results"][0]
        details = {name: details[name] for name in ("model_name", "findings", "items")}
        for n_people, n_visits in ((10, 4), (10, 365), (2_000, 8)):
            with store.transaction() as db:
                db.execute("DELETE FROM results")
                for person, day in itertools.product(range(n_people), range(n_visits)):
                    score, date = person % 10 + rng.uniform(5, 9), str(np.datetime64("2024-01-01") + day)
                    estimate = {"status": "ok", "predicted": score, "low": score - 5, "high": score + 5}
                    keep_result(db, real | estimate | {"speaker": f"p{person}", "date": date}, None, details)
            runs = []
            for _ in range(QUICK_RUNS):
                store.keep(real | {"speaker": "gone"})
                client.delete("/v1/people/gone").raise_for_status()  # which empties the list's memory
                first_s = seconds_of("/v1/people")
                store.keep(real | {"speaker": "p1"})
                runs.append((first_s, seconds_of("/v1/people"), seconds_of("/v1/people/p0")))
            rows.append([f"{n_people:,}", n_visits, *(f"{s:.3f}" for s in np.median(runs, axis=0))])
    header = "`/v1/people`, first (s)", "After one new result (s)", "`/v1/people/CODE` (s)"
    print_table(("People", "Visits each", *header), rows)


def batch(scratch):
    """Each way gets each of three sets of texts once. Each run has a new server, which sees all three."""
    texts, model = typed_answers(), phqlab.load_model()
    sets = [texts[start : start + BATCH] for start in range(0, RUNS * BATCH, BATCH)]
    in_python(model, texts[-20:])

    def score(client, text):
        return client.post("/v1/score", json={"text": text}).raise_for_status().json()["predicted"]

    def as_one(clients, texts):
        reply = clients[0].post("/v1/batch", json={"visits": [{"text": text} for text in texts]})
        return [each["predicted"] for each in reply.raise_for_status().json()["results"]]

    def at_once(clients, texts):
        with ThreadPoolExecutor(BATCH) as pool:
            return list(pool.map(score, clients, texts))

    ways = {
        "one `/v1/batch`": as_one,
        f"{BATCH} of `/v1/score` at once": at_once,
        f"{BATCH} of `/v1/score`, one after another": lambda clients, own: [
            score(clients[0], t) for t in own
        ],
    }
    found = defaultdict(dict)
    for run in range(RUNS):
        found["`phqlab.score`"][run] = timed(partial(in_python, model, sets[run]))
        with server() as (_, client), more_clients(client, BATCH) as clients:
            for at, (name, way) in enumerate(ways.items(), run):
                found[name][at % RUNS] = timed(partial(way, clients, sets[at % RUNS]))
    python, rows = found["`phqlab.score`"], []
    for name, runs in found.items():
        assert all(is_same(predicted, python[at][1]) for at, (_, predicted) in runs.items()), name
        seconds, ratio = np.median([(s, s / python[at][0]) for at, (s, _) in runs.items()], axis=0)
        rows.append((name, f"{seconds:.2f}", f"{ratio:.2f}"))
    print_table((f"{BATCH} typed answers", "Seconds", "Times Python's"), rows)


def load(scratch):
    """Clients send their next answer as soon as they have a reply, until the typed answers run out."""
    texts, minutes = typed_answers()[:LOAD_ANSWERS], spoken_answers(scratch, 60)
    expected = in_python(phqlab.load_model(), texts)
    runs = [_under_load(list(zip(texts, expected, strict=True)), minutes) for _ in range(RUNS)]
    rows = [
        (name, f"{values.median():.3g}", f"{values.min():.3g} to {values.max():.3g}")
        for name, values in pd.DataFrame(runs).items()
    ]
    print_table((f"{CLIENTS} clients, {WITH_RECORDINGS} with recordings", "Median", "Range"), rows)


def _under_load(answers, minutes):
    waiting, recordings, typed_s, audio_s, outcomes = iter(answers), itertools.cycle(minutes), [], [], []
    done = threading.Event()

    def keep_typing(client):
        for text, right in waiting:
            seconds, reply = timed(partial(client.post, "/v1/score", json={"text": text}))
            typed_s.append(seconds)
            is_wrong = reply.is_success and not is_same(reply.json()["predicted"], right)
            outcomes.append("wrong" if is_wrong else reply.status_code)

    def keep_speaking(client):
        while not done.is_set():
            seconds, reply = timed(partial(client.post, "/v1/score", files={"audio": next(recordings)}))
            audio_s.append(seconds)
            outcomes.append(reply.status_code)

    with server() as (process, client), more_clients(client, CLIENTS) as clients:
        started, memory = time.perf_counter(), [0]
        with ThreadPoolExecutor(CLIENTS) as pool:
            speaking = pool.map(keep_speaking, clients[:WITH_RECORDINGS])
            typing = [pool.submit(keep_typing, each) for each in clients[WITH_RECORDINGS:]]
            while wait(typing, timeout=0.1).not_done:
                memory.append(psutil.Process(process.pid).memory_info().rss)
            typing_s = time.perf_counter() - started
            done.set()
            list(itertools.chain(speaking, (each.result() for each in typing)))
    counts = Counter(outcomes)
    return {
        "Refused (%)": 100 * (1 - (counts[200] + counts["wrong"]) / len(outcomes)),
        "Typed estimates unlike Python's": counts["wrong"],
        "Typed answers a second": len(typed_s) / typing_s,
        "Typed, median (s)": np.median(typed_s),
        "Typed, 95th percentile (s)": np.percentile(typed_s, 95),
        "One minute of speech, slowest (s)": max(audio_s),
        "Server's peak memory (GB)": max(memory) / 2**30,
    }


def kill(scratch):
    """Each kill comes when SQLite's journal shows that a result is being written."""
    store, journal = scratch / "store", scratch / "store-journal"
    acknowledged, n_mid_write, rng = set(), 0, random.Random(0)

    def keep_storing(client, speaker, enough):
        with suppress(httpx.TransportError):
            for number in itertools.count():
                reply = client.post("/v1/score", data={"text": "Fine.", "speaker": speaker})
                acknowledged.add((speaker, reply.raise_for_status().json()["visit"]))
                if number == 5:
                    enough.set()

    for round_ in range(KILLS):
        with ThreadPoolExecutor(3) as pool, server("--store", store) as (process, client):
            enough = threading.Event()
            storing = [pool.submit(keep_storing, client, f"p{round_}-{n}", enough) for n in range(3)]
            assert enough.wait(120)
            while not journal.exists():
                time.sleep(0.0001)
            time.sleep(rng.uniform(0, 0.001))
            process.kill()
            process.wait()
            n_mid_write += journal.exists()
            for each in storing:
                each.result()
    kept = {(row["speaker"], row["visit"]) for row in Store.at(store).results()}
    print_table(
        ("Kills", "Of them in mid-write", "Acknowledged results", "Lost"),
        [(KILLS, n_mid_write, len(acknowledged), len(acknowledged - kept))],
    )


if __name__ == "__main__":
    parts = {"speed": speed, "people": people, "batch": batch, "load": load, "kill": kill}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))
