"""How a request reaches the outside: by the proxy and certificates that a given environment names, never our own."""

import ipaddress
import socket
import ssl
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit
from urllib.request import proxy_bypass_environment  # pyright: ignore[reportAttributeAccessIssue, reportUnknownVariableType]

from .caller import Caller


def trusted_environment(caller: Caller) -> Mapping[str, str]:
    """An agent that chose the proxy or the certificates could read the secrets in a request."""
    return {} if caller.is_agent else caller.env


def client_options(url: str, env: Mapping[str, str]) -> dict[str, Any]:
    """Arguments for an HTTP client. It reads certificates, so it blocks."""
    options: dict[str, Any] = {"trust_env": False, "follow_redirects": False, "proxy": _proxy(url, env)}
    if (file := env.get("SSL_CERT_FILE") or None) or env.get("SSL_CERT_DIR"):
        options["verify"] = ssl.create_default_context(cafile=file, capath=env.get("SSL_CERT_DIR") or None)
    return options


def host_of(url: str) -> str:
    """With its port, and without a user or password."""
    return urlsplit(url).netloc.rpartition("@")[2].lower()


def why_unreachable(error: BaseException, url: str) -> str:
    """In our own words, since those of an HTTP library can repeat a header or the whole address."""
    cause: BaseException | None = error
    while cause:
        match cause:
            case ssl.SSLCertVerificationError():
                return f"The certificate of {host_of(url)} is not trusted: {cause.verify_message}."
            case ssl.SSLError():
                return f"{host_of(url)} did not complete a TLS handshake. Does it speak plain http?"
            case socket.gaierror():
                return f"The name {urlsplit(url).hostname} could not be resolved."
            case ConnectionRefusedError():
                return f"Nothing listens at {host_of(url)}."
            case BaseExceptionGroup():
                cause = cause.exceptions[0]  # pyright: ignore[reportUnknownMemberType, reportUnknownVariableType]
            case _:
                cause = cause.__cause__ or cause.__context__
    return f"The connection to {host_of(url)} failed ({type(error).__name__})."


def _proxy(url: str, env: Mapping[str, str]) -> str | None:
    def setting(name: str) -> str:
        return env.get(f"{name}_proxy") or env.get(f"{name.upper()}_PROXY", "")

    parts = urlsplit(url)
    proxy = setting(parts.scheme) or setting("all")
    if not proxy or is_loopback(parts.hostname or "") or proxy_bypass_environment(host_of(url), {"no": setting("no")}):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
