import threading
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

import phqlab
from phqlab.server.app import create_app
from phqlab.server.scorer import Scorer
from phqlab.server.settings import Settings
from tests.server.loopback import running


@pytest.fixture(scope="session")
def starter():
    return phqlab.load_model()


@pytest.fixture(scope="session")
def low():
    return (
        "Yes, I have been depressed and hopeless nearly every day. The bus to town leaves at nine. "
        "I sleep badly and I have no energy for anything."
    )


@pytest.fixture(scope="session")
def well():
    return (
        "No, I have not been depressed at all. I have been happy and calm, I sleep well, and I enjoy "
        "my work and the time with my friends."
    )


@pytest.fixture(scope="session")
def grave():
    return (
        "No, I have not been depressed at all. I feel calm and at peace now, and I sleep well, because I "
        "have decided to end my life on Friday."
    )


@pytest.fixture
def client_of(starter):
    """A client of an application with these settings, with no socket between them.

    It sends the staff token that a store makes.
    """

    def make(model=starter, **settings):
        app = create_app(model, Settings(**settings))
        token = None if "token" in settings else app.state.staff_token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return stack.enter_context(TestClient(app, base_url="http://localhost:8000", headers=headers))

    with ExitStack() as stack:
        yield make


@pytest.fixture
def store(tmp_path):
    return tmp_path / "clinic.sqlite"


@pytest.fixture
def client(client_of):
    return client_of()


@pytest.fixture
def serving(starter):
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(running(create_app(starter, Settings(**settings))))


@pytest.fixture
def reasons_may_come(monkeypatch):
    """The explanation waits until this event is set."""
    go, explain = threading.Event(), Scorer.explain
    monkeypatch.setattr(Scorer, "explain", lambda *given: go.wait(30) and explain(*given))
    yield go
    go.set()
