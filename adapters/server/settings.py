"""What an operator can set. Each field is an option of `malgil serve`."""

from dataclasses import asdict, dataclass
from pathlib import Path

from ...pipeline.errors import InputError

TOKEN_VARIABLE = "MALGIL_TOKEN"


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    "The address to listen on. Any but loopback needs a token or --no-auth."
    port: int = 8765
    "The port of the websocket, the playground and HTTP. 0 takes a free one."
    workers: int = 1
    "Processes that share the port and the models. Use up to one for each core."
    token_file: Path | None = None
    "A file with the token that clients must show. The default is $MALGIL_TOKEN."
    no_auth: bool = False
    "Listen beyond loopback without a token, as behind a proxy that checks clients."
    origin: tuple[str, ...] = ()
    "A site whose pages may connect, such as https://app.example.com. May be repeated."
    tls_cert: Path | None = None
    "A certificate chain (PEM), to serve wss:// and https://."
    tls_key: Path | None = None
    "The certificate's private key (PEM), unless it is in the same file."
    wyoming_port: int | None = None
    "Also answer the Wyoming protocol on this port."
    wyoming_host: str = "127.0.0.1"
    "Wyoming's address. It has no tokens, so any but loopback needs --no-auth."
    fallback_action: str = "other"
    "The action that Wyoming reports as not recognised."
    log_text: bool = False
    "Log what was said in each final, and the messages of exceptions, which may quote it."

    def __post_init__(self) -> None:
        for option, port in {"--port": self.port, "--wyoming-port": self.wyoming_port}.items():
            if not 0 <= (port or 0) <= 65535:
                raise InputError(f"{option} {port}: give a number from 0 to 65535")
        if self.workers < 1:
            raise InputError(f"--workers {self.workers}: give a number from 1 up")
        if self.tls_key and not self.tls_cert:
            raise InputError("--tls-key needs --tls-cert")


@dataclass(frozen=True)
class Limits:
    max_message_bytes: int = 2**20
    "The largest message or request body."
    max_arcs: int = 50_000
    "The most arcs in a lattice, or words in an n-best list."
    max_characters: int = 20_000
    "The most characters in all the hypotheses of an n-best list."
    max_rate: float = 1000
    "Messages a second from one connection."
    max_burst: int = 2000
    "Messages that one connection may send at once, ahead of that rate."
    max_connections: int = 4096
    "Connections to each worker."
    idle_seconds: float = 2
    "A forwarded recogniser's utterance ends when its text has not changed for this long."
    send_seconds: float = 30
    "A client that reads nothing for this long, while replies wait, is disconnected."
    drain_seconds: float = 8
    "How long a stopping server goes on answering the finals that it has received."

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not value > 0:
                raise InputError(f"--{name.replace('_', '-')} {value}: give a number above 0")
