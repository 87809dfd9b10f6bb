"""One GET over HTTP, within limits of time and size. Only this module knows the HTTP library."""

import os
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import httpx2

from waypost.model.errors import Unavailable
from waypost.sources.outside.failures import Oversized

# A service that is silent for this long is not coming back within the call.
SILENCE_SECONDS = 6.0
# For one reply that keeps trickling.
REPLY_SECONDS = 30.0
# After decompression. A hundred files of a diff, or a large Figma frame, are a few megabytes.
MAX_REPLY_BYTES = 16 * 1024 * 1024
# Enough of an error to tell a rate limit by.
_ERROR_BYTES = 4096


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]
    """By their names in lower case."""
    content: bytes
    charset: str | None = None
    next_page: str = ""


class Transport:
    """An HTTP client with no redirects, cookies or retries. Proxies and CAs come from the environment."""

    def __init__(self, title: str, slowness: int = 1) -> None:
        self._title = title
        self._silence = SILENCE_SECONDS * slowness
        try:
            context = _tls(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        except OSError:
            raise Unavailable("SSL_CERT_FILE names no readable PEM file. Ask the user to mend it.") from None
        try:
            self._client = httpx2.Client(verify=context)
        except (ImportError, ValueError, httpx2.InvalidURL):
            raise Unavailable(
                "The proxy setting cannot be used. Ask the user to give HTTPS_PROXY and ALL_PROXY an http:// URL."
            ) from None

    def get(self, url: str, headers: Mapping[str, str]) -> Response:
        # The library's messages may quote a header, so none is passed on.
        try:
            return self._get(url, headers)
        except httpx2.TimeoutException as error:
            waited = self._silence if isinstance(error, httpx2.ReadTimeout) else SILENCE_SECONDS
            cause = f"did not answer within {waited:.0f} s. Go on without it, and try again later."
        except httpx2.ProxyError:
            cause = "was refused by the proxy. Ask the user to check HTTPS_PROXY and NO_PROXY."
        except httpx2.ConnectError as error:
            cause = "cannot be reached. Ask the user to check its URL, the network or VPN, and HTTPS_PROXY."
            if _is_untrusted_certificate(error):
                cause = "has a certificate that is not trusted. For a private CA, ask the user to set SSL_CERT_FILE."
        except (httpx2.HTTPError, httpx2.InvalidURL):
            cause = "broke off, or sent a malformed reply. Try again later."
        raise Unavailable(f"{self._title} {cause}")

    def close(self) -> None:
        self._client.close()

    def _get(self, url: str, headers: Mapping[str, str]) -> Response:
        limits = {"timeout": httpx2.Timeout(SILENCE_SECONDS, read=self._silence).as_dict()}
        request = httpx2.Request("GET", url, headers={"Accept-Encoding": "gzip", **headers}, extensions=limits)
        response = self._client.send(request, stream=True)
        content, deadline = bytearray(), time.monotonic() + REPLY_SECONDS
        try:
            for chunk in response.iter_bytes():
                content += chunk
                if not response.is_success and len(content) > _ERROR_BYTES:
                    break
                if len(content) > MAX_REPLY_BYTES:
                    raise Oversized(
                        f"{self._title} sent more than {MAX_REPLY_BYTES >> 20} MB, which is the limit. "
                        "Name a smaller item, or ask the user for the part that matters."
                    )
                if time.monotonic() > deadline:
                    raise Unavailable(f"{self._title} was still sending after {REPLY_SECONDS:.0f} s. Try again later.")
        finally:
            response.close()
        following = response.links.get("next", {}).get("url", "")
        return Response(
            url, response.status_code, dict(response.headers), bytes(content), response.charset_encoding, following
        )


@lru_cache(maxsize=1)
def _tls(*_settings: str | None) -> ssl.SSLContext:
    """Returns a TLS context, cached by these settings: loading certificates costs more than a request."""
    return httpx2.create_ssl_context()


def _is_untrusted_certificate(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None
