"""`phqlab serve`: listening, warming up and running."""

import gc
import logging
import socket
import ssl
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import uvicorn

from phqlab.core.errors import InputError, PhqlabWarning
from phqlab.core.parallel import one_blas_thread
from phqlab.estimators.model import Model
from phqlab.server.app import create_app
from phqlab.server.settings import Settings, is_loopback
from phqlab.zoo.saving import load_model

_SWITCH_S = 0.0005


def run_server(
    model: str | Path | Model | None, settings: Settings, on_ready: Callable[[str], object]
) -> None:
    """Serve until interrupted. `on_ready` is told the page's address once the model is warm."""
    if not settings.tls_cert and not is_loopback(settings.host):
        warnings.warn(
            "Without --tls-cert, answers and the token cross the network unencrypted, and browsers will not "
            "record. Use it only behind a proxy that adds HTTPS.",
            PhqlabWarning,
            stacklevel=3,
        )
    with _listen(settings) as listener:
        app = create_app(model if isinstance(model, Model) else load_model(model), settings)
        server = uvicorn.Server(_configured(app, settings))
        queue, scorer = app.state.queue, app.state.scorer
        queue.short.workers.submit(scorer.warm_up_words).result()
        queue.recordings.workers.submit(scorer.warm_up_speech).result()
        gc.freeze()  # or each full collection walks every library's objects, and stalls all requests
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        on_ready(f"{'https' if settings.tls_cert else 'http'}://{host}:{listener.getsockname()[1]}")
        with one_blas_thread(), _switching_quickly():
            server.run([listener])


@contextmanager
def _switching_quickly() -> Iterator[None]:
    """A short answer gives up the GIL many times, so it must get it back from a long job quickly."""
    usual_s = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_S)
    try:
        yield
    finally:
        sys.setswitchinterval(usual_s)


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise InputError(f"Cannot listen: {error.strerror}. Choose another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an ACK
    return listener


def _configured(app: Callable[..., Any], settings: Settings) -> uvicorn.Config:
    """An access log would hold people's codes, and the form parser's warnings quote bytes of the upload."""
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        workers=1,
        ssl_certfile=settings.tls_cert,
        ssl_keyfile=settings.tls_key,
    )
    try:
        config.load()
    except (ssl.SSLError, FileNotFoundError):
        raise InputError("--tls-cert and --tls-key must name a matching pair of PEM files.") from None
    return config
