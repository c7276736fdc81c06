"""The connection to a database: made again when it is lost, and never naming its password."""

import re
import threading
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import Conninfo

from ...errors import Code, ForedeckError
from ...redaction import remember

T = TypeVar("T")
Connection = psycopg.Connection[tuple[Any, ...]]

_USUAL = {
    "application_name": "foredeck",
    "connect_timeout": "5",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "tcp_user_timeout": "30000",
}
# A client that is paused inside a transaction would keep its task locked. And a queue's statistics are always out of
# date, which must not talk the planner out of its index.
_SESSION = "SET idle_in_transaction_session_timeout = '5s'; SET enable_bitmapscan = off; SET jit = off"


class Link:
    def __init__(self, address: str, env: Mapping[str, str]) -> None:
        """`env` is the caller's: the daemon has no PGPASSWORD or PGHOST of its own."""
        variables = {o.keyword.decode(): o.envvar.decode() for o in Conninfo.get_defaults() if o.envvar}
        inherited = {keyword: env[name] for keyword, name in variables.items() if env.get(name)}
        self._options: dict[str, Any] = _USUAL | inherited | _parse(address) | {"client_encoding": "UTF8"}
        self._secrets = [secret for key in ("password", "sslpassword") if (secret := self._options.get(key))]
        remember([*self._secrets, *re.findall(r"(?:://[^:/@]*:|password=)([^@&]+)", address)])
        user, host, port, database = (self._options.get(key, "") for key in ("user", "host", "port", "dbname"))
        where = f"/{database}?host={host}" + f"&port={port}" * bool(port)
        where = where if host.startswith("/") else f"{host}{f':{port}' * bool(port)}/{database}"
        self.name = f"postgresql://{f'{user}@' * bool(user)}{where}"
        self._connection: Connection | None = None
        self._lock = threading.Lock()

    def connect(self) -> Connection:
        return psycopg.connect(autocommit=True, **self._options)

    def read(self, work: Callable[[Connection], T]) -> T:
        return self._run(work, is_transaction=False)

    def write(self, work: Callable[[Connection], T]) -> T:
        return self._run(work, is_transaction=True)

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()

    def _run(self, work: Callable[[Connection], T], *, is_transaction: bool) -> T:
        """A connection that has died is replaced once. A commit is never repeated, for it may have gone through."""
        with self._lock:
            while True:
                may_repeat = self._connection is not None and not self._connection.closed
                try:
                    if not self._connection or not may_repeat:
                        self._connection = self.connect()
                        self._connection.execute(_SESSION)
                    if not is_transaction:
                        return work(self._connection)
                    with self._connection.transaction():
                        result, may_repeat = work(self._connection), False
                    return result
                except psycopg.Error as error:
                    if not (may_repeat and self._connection and self._connection.closed):
                        raise self._named(error) from None

    def _named(self, error: psycopg.Error) -> ForedeckError:
        if isinstance(error, psycopg.errors.UndefinedTable | psycopg.errors.InvalidSchemaName):
            message = f"There is no board in {self.name}. Run `foredeck init` with the same --vault."
            return ForedeckError(Code.BOARD_UNAVAILABLE, message, field="vault")
        said = str(error).strip().partition("\n")[0]
        for secret in self._secrets:
            said = said if secret in self.name else said.replace(secret, "***")
        code = Code.VALIDATION if isinstance(error, psycopg.DataError) else Code.BOARD_UNAVAILABLE
        return ForedeckError(code, f"{self.name}: {' '.join(said.split())}", field="vault")


def _parse(address: str) -> dict[str, str]:
    """With a bare @ or / in it, part of a password would pass for the host or the database, and so be shown."""
    try:
        options = {key: str(value) for key, value in conninfo_to_dict(address).items()}
    except (psycopg.Error, ValueError):
        options = None
    host, port, database = ((options or {}).get(key, "") for key in ("host", "port", "dbname"))
    if options is None or "@" in host + database or not re.fullmatch(r"[\d,]*", port):
        message = "That is not a PostgreSQL address. In a password, write @ as %40, / as %2F and % as %25."
        raise ForedeckError(Code.VALIDATION, message, field="vault")
    return options
