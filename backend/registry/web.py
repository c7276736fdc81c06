"""Downloads: over TLS or on loopback, through the caller's proxy, and of a bounded size."""

import ipaddress
import ssl
import urllib.request
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import NamedTuple

import httpx

from ..build import VERSION

_TIMEOUT = httpx.Timeout(30, connect=5)
_MOST_REDIRECTS = 10


class Unreachable(Exception):
    """Its text completes "... could not be fetched: ", and holds no part of an address but the host."""


class Download(NamedTuple):
    size: int | None
    chunks: AsyncIterator[bytes]


@asynccontextmanager
async def download(address: str, env: Mapping[str, str], most_bytes: int) -> AsyncGenerator[Download]:
    too_large = Unreachable(f"it is larger than {most_bytes >> 20} MiB")

    async def bounded(response: httpx.Response) -> AsyncIterator[bytes]:
        async for chunk in response.aiter_raw():
            if response.num_bytes_downloaded > most_bytes:
                raise too_large
            yield chunk

    try:
        async with _get(httpx.URL(address), env) as response:
            if not response.is_success:
                raise Unreachable(f"{response.url.host} answered {response.status_code} {response.reason_phrase}")
            length = response.headers.get("content-length", "")
            if (size := int(length) if length.isdecimal() else None) and size > most_bytes:
                raise too_large
            yield Download(size, bounded(response))
    except httpx.InvalidURL:
        raise Unreachable("its address is not valid") from None
    except httpx.TimeoutException:
        raise Unreachable("the server did not answer in time") from None
    except httpx.HTTPError as error:
        raise Unreachable(str(error).rstrip(".") or "the connection was lost") from None


@asynccontextmanager
async def _get(url: httpx.URL, env: Mapping[str, str]) -> AsyncGenerator[httpx.Response]:
    """Each step of a redirect is checked, and chooses its proxy, before anything is sent to it."""
    is_local = _is_loopback(url.host)
    # Never compressed in transit: the limit and the checksum are then about the bytes that arrive.
    headers = {"user-agent": f"foredeck/{VERSION}", "accept-encoding": "identity"}
    for _ in range(_MOST_REDIRECTS):
        if not (url.scheme == "https" or (url.scheme == "http" and is_local and _is_loopback(url.host))):
            raise Unreachable("it is not at an https address")
        async with _client(url, env) as client, client.stream("GET", url, headers=headers) as response:
            if not response.next_request:
                yield response
                return
            url = response.next_request.url
    raise Unreachable("it redirects without end")


def _client(url: httpx.URL, env: Mapping[str, str]) -> httpx.AsyncClient:
    """The daemon's own environment is scrubbed, so the proxy and the certificates are the caller's."""
    said = {name.lower(): value for name, value in env.items() if value}
    exempt = urllib.request.proxy_bypass_environment(url.host, {"no": said.get("no_proxy", "")})  # pyright: ignore
    proxy = None if exempt or _is_loopback(url.host) else said.get("https_proxy") or said.get("all_proxy")
    try:
        if url.scheme == "http":
            trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Unused, and loading certificates is slow.
        elif said.keys() & {"ssl_cert_file", "ssl_cert_dir"}:
            trust = ssl.create_default_context(cafile=said.get("ssl_cert_file"), capath=said.get("ssl_cert_dir"))
        else:
            trust = True
        proxy = proxy and (proxy if "://" in proxy else f"http://{proxy}")
        return httpx.AsyncClient(proxy=proxy, verify=trust, timeout=_TIMEOUT, trust_env=False)
    except (OSError, ValueError, ImportError):
        raise Unreachable("HTTPS_PROXY, ALL_PROXY or SSL_CERT_FILE cannot be used") from None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
