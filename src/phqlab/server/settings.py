"""What an operator decides. The defaults are safe, and making the record refuses what is not."""

from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path

from phqlab.core.errors import InputError
from phqlab.corpora.options import TableSource
from phqlab.evaluation.change.error import check_error
from phqlab.evaluation.options import check_share
from phqlab.report.individual.help import HELP
from phqlab.speech.audio import MAX_HOURS

MIN_TOKEN_CHARACTERS = 16
MAX_TEXT_BYTES = 200_000


@dataclass(frozen=True, slots=True)
class Settings:
    """How to serve a model: the options of `phqlab.serve`."""

    host: str = "127.0.0.1"
    port: int = 8000
    names: tuple[str, ...] = ()
    token: str | None = field(default=None, repr=False)
    tls_cert: str | Path | None = None
    tls_key: str | Path | None = None
    store: str | Path | None = None
    error: float | None = None
    help_text: str = HELP
    prevalence: float | None = None
    max_megabytes: float = 128
    max_minutes: float = 20
    queue: int = 256
    device: str = "auto"
    scale: str | None = None
    population: TableSource | None = None
    collect: str | Path | None = None
    messages: str | Path | None = None

    def __post_init__(self) -> None:
        self._check_access()
        check_share("prevalence", self.prevalence)
        if self.error is not None:
            check_error(self.error)
        if self.collect and not self.store:
            raise InputError("--collect needs --store, which records each person's consent.")
        if not self.help_text.strip():
            raise InputError("--help-text is empty, but the page must say where to get help.")
        for option, value, lowest, highest in (
            ("port", self.port, 0, 65_535),
            ("max-megabytes", self.max_megabytes, 0.01, 4096),
            ("max-minutes", self.max_minutes, 0.1, 60 * MAX_HOURS),
            ("queue", self.queue, 1, 1024),
        ):
            if not lowest <= value <= highest:
                raise InputError(f"--{option} must be from {lowest:g} to {highest:g}.")

    @property
    def max_bytes(self) -> int:
        """The largest upload."""
        return int(self.max_megabytes * 2**20)

    def answers_to(self, name: str) -> bool:
        """Whether to serve this Host. Another site can point its name here, but cannot own an address."""
        if is_loopback(name) or name in (known.lower() for known in (self.host, *self.names)):
            return True
        return _is_address(name) and not is_loopback(self.host)

    def _check_access(self) -> None:
        if self.token is None and (self.names or not is_loopback(self.host)):
            raise InputError(
                "Other machines could reach this server, so it needs a token. Set PHQLAB_TOKEN to one, "
                'such as the output of: python -c "import secrets; print(secrets.token_urlsafe())"'
            )
        if self.token is not None:
            check_token(self.token)
        if self.tls_key and not self.tls_cert:
            raise InputError("--tls-key needs --tls-cert.")


def check_token(token: str, what: str = "The token") -> None:
    """Refuse a token that could be guessed, or that a header cannot carry."""
    if len(token) < MIN_TOKEN_CHARACTERS or not all("!" <= letter <= "~" for letter in token):
        raise InputError(f"{what} needs {MIN_TOKEN_CHARACTERS} or more ASCII characters, and no space.")


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def is_loopback(host: str) -> bool:
    """Whether `host` can be reached from this machine only."""
    return host == "localhost" or (_is_address(host) and ip_address(host).is_loopback)
