"""One browser, one clinic's server and one without a store. Each test has its own tabs and its own codes."""

import os
import secrets
import shutil
import wave

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from phqlab.core.corpus import Source
from phqlab.demo_data import RECORDING
from phqlab.server.app import create_app
from phqlab.server.settings import Settings
from phqlab.speech.audio import decode
from tests.server.browser.steps import PHONE, TOKEN
from tests.server.loopback import running

expect.set_options(timeout=40_000)
OFFLINE = (
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("clinic")


@pytest.fixture(scope="session")
def clinic(starter, folder):
    settings = Settings(store=folder / "store", collect=folder / "corpus", token=TOKEN)
    with running(create_app(starter, settings)) as address:
        yield address


@pytest.fixture(scope="session")
def try_it(starter):
    with running(create_app(starter, Settings())) as address:
        yield address


@pytest.fixture
def api(clinic):
    """The staff's API, to see what was really kept."""
    with httpx.Client(
        base_url=f"{clinic}/v1", headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60
    ) as client:
        yield client


@pytest.fixture
def code():
    return f"P-{secrets.token_hex(4)}"


def chromium(playwright, program, spoken):
    """Its microphone plays the demo's recording, and its Back and Forward cache is on, as a user's is."""
    with wave.open(str(spoken), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes(decode(Source(RECORDING)).samples.tobytes())
    microphone = ("--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={spoken}")
    return playwright.chromium.launch(
        executable_path=program,
        args=[*OFFLINE, *microphone, "--use-fake-ui-for-media-stream"],
        ignore_default_args=["--disable-back-forward-cache"],
    )


def firefox(playwright, program):
    """Its microphone plays a tone."""
    microphone = {"media.navigator.streams.fake": True, "media.navigator.permission.disabled": True}
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=program, firefox_user_prefs=microphone
    )


@pytest.fixture(scope="module")
def browser(folder):
    name = os.environ.get("PHQLAB_BROWSER", "chromium")
    if not (program := shutil.which(name)):
        pytest.skip(f"needs {name} on the PATH")
    with sync_playwright() as playwright:
        yield (
            firefox(playwright, program)
            if "firefox" in name
            else chromium(playwright, program, folder / "a.wav")
        )


@pytest.fixture
def page(browser):
    """A tab at a phone's width. It must raise no error, ask nothing of another host, and store nothing."""
    context = browser.new_context(viewport=PHONE)
    page, asked, errors = context.new_page(), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
    yield page
    stored = page.evaluate("[localStorage.length, sessionStorage.length, document.cookie]")
    context.close()
    assert (
        [url for url in asked if not url.startswith(("data:", "blob:", "http://127.0.0.1:"))] == errors == []
    )
    assert stored == [0, 0, ""]
