"""Downloads: over TLS or on loopback, through the caller's proxy, and of a bounded size."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import NamedTuple

import httpx

from ..build import VERSION
from ..network import client_options, is_loopback, why_unreachable

_TIMEOUT = httpx.Timeout(30, connect=5)
_MOST_REDIRECTS = 10
_CHUNK_BYTES = 1 << 18
"""Each costs the reader a trip to a thread."""


class Unreachable(Exception):
    """Its text is a sentence, with no part of an address but the host."""


class Download(NamedTuple):
    size: int | None
    chunks: AsyncIterator[bytes]


@asynccontextmanager
async def download(address: str, env: Mapping[str, str], most_bytes: int) -> AsyncGenerator[Download]:
    too_large = Unreachable(f"It is larger than {most_bytes >> 20} MiB.")

    async def bounded(response: httpx.Response) -> AsyncIterator[bytes]:
        async for chunk in response.aiter_raw(_CHUNK_BYTES):
            if response.num_bytes_downloaded > most_bytes:
                raise too_large
            yield chunk

    try:
        async with _get(httpx.URL(address), env) as response:
            if not response.is_success:
                raise Unreachable(f"{response.url.host} answered {response.status_code} {response.reason_phrase}.")
            length = response.headers.get("content-length", "")
            if (size := int(length) if length.isdecimal() else None) and size > most_bytes:
                raise too_large
            yield Download(size, bounded(response))
    except httpx.InvalidURL:
        raise Unreachable("Its address is not valid.") from None
    except httpx.TimeoutException:
        raise Unreachable("The server did not answer in time.") from None
    except httpx.RequestError as error:
        raise Unreachable(why_unreachable(error, str(error.request.url))) from None


@asynccontextmanager
async def _get(url: httpx.URL, env: Mapping[str, str]) -> AsyncGenerator[httpx.Response]:
    """Each step of a redirect is checked, and chooses its proxy, before anything is sent to it."""
    is_local = is_loopback(url.host)
    # Never compressed in transit: the limit and the checksum are then about the bytes that arrive.
    headers = {"user-agent": f"foredeck/{VERSION}", "accept-encoding": "identity"}
    for _ in range(_MOST_REDIRECTS):
        if not (url.scheme == "https" or (url.scheme == "http" and is_local and is_loopback(url.host))):
            raise Unreachable("It is not at an https address.")
        client = await asyncio.to_thread(_client, url, env)
        async with client, client.stream("GET", url, headers=headers) as response:
            if not response.next_request:
                yield response
                return
            url = response.next_request.url
    raise Unreachable("It redirects without end.")


def _client(url: httpx.URL, env: Mapping[str, str]) -> httpx.AsyncClient:
    try:
        return httpx.AsyncClient(**client_options(str(url), env), timeout=_TIMEOUT)
    except (OSError, ValueError, ImportError):
        raise Unreachable("The proxy or the certificates that the environment names cannot be used.") from None
