"""The address of the opt-in TCP listener."""

import ipaddress
from urllib.parse import urlsplit

from ..errors import Code, ForedeckError


def loopback(bind: str) -> tuple[str, int]:
    """The host and port of HOST:PORT. No name is looked up, so none can lead off this machine."""
    try:
        parts = urlsplit(f"//{bind}")
        address = ipaddress.ip_address("127.0.0.1" if parts.hostname == "localhost" else parts.hostname or "")
        if address.is_loopback and parts.port is not None and parts.netloc == bind:
            return str(address), parts.port
    except ValueError:
        pass
    message = "--tcp-bind takes a loopback address and a port, such as 127.0.0.1:7420 or [::1]:0."
    raise ForedeckError(Code.VALIDATION, message, field="tcp_bind")


def written(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
