"""`phqlab serve`."""

from collections.abc import Callable, Sequence
from typing import Annotated

from phqlab.core.extras import require_extra
from phqlab.interface import options
from phqlab.interface.signatures import Option, documented


@documented
def serve(
    model: options.SavedModel = None,
    *,
    host: Annotated[str, Option("Where to listen. Any other needs a token in PHQLAB_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, Option("0 is any free port.")] = 8000,
    names: Annotated[
        Sequence[str] | None, Option("A host name by which others reach it.", flag="--name", repeatable=True)
    ] = None,
    token: Annotated[
        str | None, Option("What callers must send as ``Authorization: Bearer TOKEN``.", python_only=True)
    ] = None,
    tls_cert: Annotated[options.File | None, Option("A PEM certificate, for HTTPS.", "FILE")] = None,
    tls_key: Annotated[options.File | None, Option("The certificate's key.", "FILE")] = None,
    store: Annotated[
        options.File | None, Option("Keep results by a person's code. By default, nothing is kept.", "FILE")
    ] = None,
    collect: Annotated[
        options.File | None,
        Option(
            "Keep the answers and questionnaires of people who consent, as a corpus. Needs --store.", "DIR"
        ),
    ] = None,
    messages: Annotated[
        options.File | None,
        Option(
            "A folder of message files, such as fr.toml, that add to or change the patient's page.", "DIR"
        ),
    ] = None,
    error: options.ErrorSd = None,
    help_text: Annotated[str | None, Option("Where to get help now. The page always shows it.")] = None,
    scale: Annotated[
        str | None, Option("Which of the model's outcomes to give. By default the first.")
    ] = None,
    population: options.Population = None,
    prevalence: options.Prevalence = None,
    max_megabytes: Annotated[float, Option("The largest upload.")] = 128,
    max_minutes: Annotated[float, Option("The longest recording.")] = 20,
    queue: Annotated[int, Option("Requests that may be uploading, waiting or being scored at once.")] = 256,
    recogniser: options.Recogniser = None,
    device: options.Device = "auto",
    on_ready: Annotated[
        Callable[[str], object], Option("Is told the page's address once it answers.", python_only=True)
    ] = print,
) -> None:
    """Serve a page for patients, a page for staff and an HTTP API for a model.

    It runs until it is interrupted. The command takes its token from the variable PHQLAB_TOKEN. With a
    `store` and no token, staff need the one that is made beside the store, in a file that ends in ``.token``.

    Examples
    --------
    >>> serve("results", port=8080)  # doctest: +SKIP
    """
    require_extra("server", "phqlab's serve")
    require_extra("score", "phqlab's serve")
    from phqlab.report.individual.help import HELP
    from phqlab.scoring.observations import with_recogniser
    from phqlab.server.running import run_server
    from phqlab.server.settings import Settings
    from phqlab.zoo.saving import as_model

    network = (host, port, options.as_tuple(names), token, tls_cert, tls_key)
    page = (store, error, HELP if help_text is None else help_text, prevalence)
    limits = (max_megabytes, max_minutes, queue, device)
    if recogniser:
        model = with_recogniser(as_model(model), recogniser)
    run_server(model, Settings(*network, *page, *limits, scale, population, collect, messages), on_ready)
