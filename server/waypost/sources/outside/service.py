"""A source's only way to the network: it guards the address and the credential, and handles pages and limits."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urljoin

from waypost.model.errors import Unavailable
from waypost.model.text import MASK
from waypost.sources.outside import cache, failures
from waypost.sources.outside.failures import LoginPage, Oversized, Refused
from waypost.sources.outside.site import Site, is_loopback, is_under, normalised, origin

if TYPE_CHECKING:
    from waypost.sources.outside.transport import Response, Transport

# At a hundred to a page, as many files as GitHub lists for a pull request.
MAX_PAGES = 30
MAX_REDIRECTS = 5
# Blanking a shorter one would garble ordinary words.
_MIN_SECRET_LENGTH = 8
_REDIRECTS = (301, 302, 303, 307, 308)
_CONDITIONS = (("etag", "If-None-Match"), ("last-modified", "If-Modified-Since"))

Query = Mapping[str, str | int] | None


class Service:
    """Makes one source's requests. Every failure is raised as a `WaypostError` that names the next step."""

    def __init__(
        self,
        site: Site,
        headers: Mapping[str, str],
        credential: Callable[[str], Mapping[str, str]],
        reaches: Callable[[str], bool],
        advice: Callable[[int], str],
        slowness: int = 1,
    ) -> None:
        self.earlier: cache.Conditions = {}
        """The requests that fetched the cached copy."""
        self.conditions: cache.Conditions = {}
        self.waiting_since: float | None = None
        """When the request that is still unanswered was sent."""
        self._site = site
        self._headers = {"Accept": "application/json", "User-Agent": "waypost", **headers}
        self._credential = credential
        self._reaches = reaches
        self._advice = advice
        self._slowness = slowness
        self._answers: dict[str, Response] = {}
        self._transport: Transport | None = None
        self._cancelled = False

    def get(self, path: str, query: Query = None, *, quota: str = "") -> "Response":
        """A successful reply. `path` is below the base URL, or a whole URL. Each `quota` is rate-limited apart."""
        url = path if path.startswith(("http://", "https://")) else f"{self._site.url}{path}"
        url += f"?{urlencode(query, safe=',:*')}" if query else ""
        if url not in self._answers:
            self._answers[url] = self._request(url, {}, quota)
        response = self._answers[url]
        validators = {ask: response.headers[given] for given, ask in _CONDITIONS if given in response.headers}
        # A date is exact only to the second, so it is the second choice.
        self.conditions[url] = {ask: value for ask, value in list(validators.items())[:1] if value.isascii()}
        return response

    def json(self, path: str, query: Query = None, *, quota: str = "") -> Any:
        return self._parsed(self.get(path, query, quota=quota))

    def pages(self, path: str, query: Query = None, *, key: str = "") -> list[Any]:
        """Every entry of a list that pages by the `Link` header. `key` names the list within each page."""
        entries: list[Any] = []
        for _ in range(MAX_PAGES):
            response = self.get(path, query)
            page = self._parsed(response)
            entries += page[key] if key else page
            if not response.next_page:
                return entries
            path, query = urljoin(response.url, response.next_page), None
        raise self.too_many_pages()

    def too_many_pages(self) -> Oversized:
        return Oversized(
            f"{self._site.title} lists more than {MAX_PAGES} pages for it, which is the limit. "
            "Ask the user for the part that matters."
        )

    def not_modified(self) -> bool:
        """Whether every request that fetched the cached copy now answers 304."""
        if not self.earlier or not all(self.earlier.values()):
            return False
        for url, condition in self.earlier.items():
            try:
                response = self._request(url, condition, "")
            except failures.HttpNotFound:
                return False  # It may be only a page or a part that is gone.
            if response.status != 304:
                self._answers[url] = response
                return False
        return True

    def cancel(self) -> None:
        """Stops the requests, from any thread: no other is sent, and the reply to the one under way is dropped."""
        self._cancelled = True

    def close(self) -> None:
        if self._transport:
            self._transport.close()

    def _request(self, url: str, condition: Mapping[str, str], quota: str) -> "Response":
        site = self._site
        if not self._reaches(url):
            raise Refused(
                f"{site.title} pointed to an address outside what is trusted, so it was not asked. "
                f"Check sources.{site.name} in waypost.yaml."
            )
        limit = f"{origin(url)} {quota} {hashlib.sha256(site.token.encode(errors='replace')).hexdigest()}"
        if (wait := cache.paused_until(limit) - time.time()) > 0:
            raise failures.rate_limited(site, wait, self._advice(429))
        response = self._follow(url, condition)
        status = response.status
        pause = failures.pause_asked(status, response.headers, response.content[:2000].decode(errors="replace"))
        if pause is not None:
            cache.pause(limit, time.time() + pause)
            raise failures.rate_limited(site, pause, self._advice(429))
        # Atlassian's servers treat a bad token as no token, even in a 200, and own up only in these headers.
        login = response.headers.get("x-seraph-loginreason", "")
        if status >= 400 and "AUTHENTICATION_DENIED" in login:
            raise failures.locked_out(site)
        anonymous = "AUTHENTICATED_FAILED" in login or response.headers.get("x-ausername") == "anonymous"
        if (status >= 400 and "FAILED" in login) or (anonymous and self._credential_for(response.url)):
            status = 401
        if not (200 <= status < 300 or (status == 304 and condition)):
            raise failures.status_error(site, status, self._advice(status))
        return response

    def _follow(self, url: str, condition: Mapping[str, str]) -> "Response":
        site = self._site
        for _ in range(MAX_REDIRECTS + 1):
            response = self._send(normalised(url), condition)
            if response.status not in _REDIRECTS or "location" not in response.headers:
                return response
            url = urljoin(response.url, response.headers["location"])
            if not self._reaches(url):
                raise LoginPage(
                    f"{site.title} redirects to an address that is not trusted, so it was not followed. If the item "
                    f"has moved, ask the user to put its new place in sources.{site.name} and to run waypost trust. "
                    f"If that is a login page: {site.credential_step}"
                )
        raise Unavailable(f"{site.title} redirects in a circle, as a login may. {site.credential_step}")

    def _send(self, url: str, condition: Mapping[str, str]) -> "Response":
        from waypost.sources.outside.transport import Transport

        credential = self._credential_for(url)
        self._transport = self._transport or Transport(self._site.title, self._slowness)
        self._stop_if_cancelled()
        self.waiting_since = time.monotonic()
        response = self._transport.get(url, {**self._headers, **condition, **credential})
        self.waiting_since = None
        self._stop_if_cancelled()
        return _without(response, [self._site.token, *(value.split()[-1] for value in credential.values() if value)])

    def _stop_if_cancelled(self) -> None:
        if self._cancelled:
            raise Unavailable(f"Waypost closed this repository before {self._site.title} had answered. Try again.")

    def _credential_for(self, url: str) -> Mapping[str, str]:
        site = self._site
        if not site.token or not is_under(url, site.url):
            return {}
        if not (site.token.isascii() and site.token.isprintable()):
            raise Refused(f"{site.variable} holds characters that no token has. Ask the user to set it again.")
        if not url.startswith("https://") and not is_loopback(url):
            raise Refused(f"A credential is never sent unencrypted. Use https:// in sources.{site.name}.url.")
        return self._credential(site.token)

    def _parsed(self, response: "Response") -> Any:
        if response.content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            raise failures.login_page(self._site)
        try:
            value = json.loads(response.content) if response.content.strip() else None
        except (ValueError, RecursionError):
            raise failures.unreadable(self._site, "a reply that is not JSON") from None
        if value is None:
            raise failures.unreadable(self._site, "an empty reply")
        return value


def _without(response: "Response", secrets: list[str]) -> "Response":
    """Masks the credential in a reply, since a service may echo it in any shape."""
    for secret in secrets:
        if len(secret) >= _MIN_SECRET_LENGTH and secret.isascii():
            plain, escaped = secret.encode(), secret.replace("/", "\\/").encode()
            response = replace(
                response,
                content=response.content.replace(plain, MASK.encode()).replace(escaped, MASK.encode()),
                headers={name: value.replace(secret, MASK) for name, value in response.headers.items()},
                next_page=response.next_page.replace(secret, MASK),
            )
    return response
