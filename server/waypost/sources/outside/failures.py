"""Words each way in which a service can fail, with the next step. A service's own words are never quoted."""

import time
from collections.abc import Mapping
from datetime import datetime

from waypost.model.errors import NotFound, Unavailable, WaypostError
from waypost.sources.outside.site import Site

# What GitHub asks for when a limit comes with no time.
DEFAULT_PAUSE = 60.0
# Figma's longest limit is monthly.
_MAX_PAUSE = 31 * 86400.0
_UNITS = (("d", 86400), ("h", 3600), ("min", 60))


class Refused(Unavailable):
    """Access is wanting. That says nothing of the text, so a check answers `unknown`; no cached copy is served."""

    code = "denied"  # type: ignore[assignment]


class LoginPage(Refused):
    """A web page came in place of data, or a redirect to another site, as a sign-in or a missing API gives."""


class Oversized(Unavailable):
    """The reply is past a limit. The item has not gone, so a check answers `unknown`."""

    code = "too_large"  # type: ignore[assignment]


class HttpNotFound(NotFound):
    """The service answered 404, which may also mean that the caller may not see it."""


def status_error(site: Site, status: int, advice: str) -> WaypostError:
    def message(cause: str, step: str) -> str:
        return " ".join(filter(None, (f"{site.title} {cause} ({status}).", step, advice)))

    if status == 401:
        return Refused(message("did not accept the request's credentials", site.credential_step))
    if status == 403:
        return Refused(message("refused access", site.credential_step))
    if status == 404:
        return HttpNotFound(message("has no such item, or hides it", f"Check the locator. {site.credential_step}"))
    if status == 410:
        return deleted(site)
    if status == 407:
        return Unavailable("The proxy wants a sign-in (407). Ask the user to put it in HTTPS_PROXY.")
    if status >= 500:
        return Unavailable(message("is failing", "Go on without it, and try again in a few minutes."))
    return Unavailable(message("rejected the request", f"Check the locator, and sources.{site.name}.url."))


def deleted(site: Site) -> NotFound:
    return NotFound(f"{site.title} says that it was deleted. Do not rely on it; ask the user what replaces it.")


def login_page(site: Site) -> LoginPage:
    return LoginPage(
        f"{site.title} answered with a login page or another web page. {site.credential_step} "
        f"Check too that sources.{site.name}.url is right."
    )


def locked_out(site: Site) -> Refused:
    return Refused(
        f"{site.title} turned the account away without checking its credentials, as it does after failed sign-ins. "
        "Ask the user to sign in once in a browser, and answer its CAPTCHA."
    )


def unreadable(site: Site, what: str) -> Unavailable:
    return Unavailable(f"{site.title} sent {what}. Check that sources.{site.name}.url is its API base, and try again.")


def rate_limited(site: Site, seconds: float, advice: str) -> Unavailable:
    step = f"Go on without it: Waypost will not ask again for {duration(seconds)}."
    return Unavailable(" ".join(filter(None, (f"{site.title} has reached its rate limit.", step, advice))))


def pause_asked(status: int, headers: Mapping[str, str], text: str) -> float | None:
    """How many seconds to stay away, if this reply is a rate limit. GitHub sends some as 403."""
    spent = headers.get("x-ratelimit-remaining") == "0" or "rate limit" in text[:2000].lower()
    retry = _seconds_until(headers.get("retry-after", ""))
    # Atlassian's Data Center puts its counts on every reply, never limits with 403, and often asks for 0 seconds.
    if interval := _seconds_until(headers.get("x-ratelimit-interval-seconds", "")):
        if status == 403:
            return None
        retry = retry or None
    if status != 429 and not (status == 403 and (spent or retry)) and not (status == 503 and retry):
        return None
    reset = headers.get("x-ratelimit-reset") or headers.get("ratelimit-reset", "")
    # With requests left, this is another limit than the one whose end the header gives.
    if headers.get("x-ratelimit-remaining", "0") != "0":
        reset = ""
    seconds = retry if retry is not None else _seconds_until(reset)
    return min((interval or DEFAULT_PAUSE) if seconds is None else seconds, _MAX_PAUSE)


def duration(seconds: float) -> str:
    unit, size = next((each for each in _UNITS if seconds >= 2 * each[1]), ("s", 1))
    return f"{max(0, round(seconds / size))} {unit}"


def _seconds_until(value: str) -> float | None:
    """Parses a wait, given as a count of seconds, seconds since 1970, an ISO time or an HTTP date."""
    from email.utils import parsedate_to_datetime

    if value.isdecimal():
        number = float(value)
        return max(0.0, number - time.time()) if number > 1e9 else number
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            return max(0.0, parse(value).timestamp() - time.time())
        except (ValueError, OverflowError, OSError):
            continue
    return None
