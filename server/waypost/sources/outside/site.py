"""Where a source's requests may go, and which credential may go with them."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urljoin, urlsplit

from waypost.config.settings import SourceSpec

_PORTS = {"http": 80, "https": 443}
# Servers differ on whether these climb out of a folder, so no URL with one counts as being under a prefix.
_CLIMB = re.compile(r"(?:^|[/\\])\.\.(?:[/\\;]|\Z)")
_URL_SAFE = "/%:@!$&'()*+,;=?[]"


@dataclass(frozen=True)
class Site:
    name: str
    """The key under `sources`."""
    title: str
    url: str
    is_home: bool = False
    """The vendor, or the user's own environment, names this host."""
    variable: str = ""
    """The environment variable whose value may be sent to `url`, whether or not it is set."""
    token: str = field(default="", repr=False)

    @classmethod
    def of(cls, title: str, url: str, spec: SourceSpec, usual: tuple[str, ...] | None) -> "Site":
        """Returns the site with the credential that may go to it.

        A repository chooses `url`, so a credential follows it there only if the trust prompt named the variable.
        `usual` are the variables that belong at `url`; None if neither the vendor nor the user names that host.
        """
        at_home = usual is not None
        names = (spec.token_env,) if spec.token_env else usual or ()
        variable = next((name for name in names if os.environ.get(name, "").strip()), names[0] if names else "")
        return cls(spec.name, title, url, at_home, variable, os.environ.get(variable, "").strip() if variable else "")

    @property
    def credential_step(self) -> str:
        """What to do about a missing or refused credential."""
        if self.token:
            return f"Ask the user to check that the token in {self.variable} is current and may read this."
        if self.variable:
            return f"No credential was sent: ask the user to set {self.variable} in the server's environment."
        return (
            f"No credential was sent: ask the user to name its variable in sources.{self.name}.token_env, "
            "and to run `waypost trust`."
        )


def urls_in(variable: str) -> list[str]:
    """The URLs that an environment variable stands for, whether it holds a URL or a host."""
    place = os.environ.get(variable, "").strip()
    return [place] if "://" in place else [f"https://{place}", f"https://api.{place}"] if place else []


def normalised(url: str) -> str:
    """The one spelling of a URL, without its fragment; empty if it is no plain HTTP URL."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
        host = f"[{ipaddress.IPv6Address(host)}]" if ":" in host else host.encode("idna").decode()
        path = urljoin("http://host/", quote(f"/.{parts.path or '/'}", _URL_SAFE)).removeprefix("http://host")
        query = quote(parts.query, _URL_SAFE)
    except ValueError:
        return ""
    if parts.scheme not in _PORTS or "@" in parts.netloc or not re.fullmatch(r"[\w.-]+|\[[\w:.]+\]", host):
        return ""
    place = host if port in (None, _PORTS[parts.scheme]) else f"{host}:{port}"
    return f"{parts.scheme}://{place}{path}" + (f"?{query}" if query else "")


def origin(url: str) -> str:
    return "/".join(normalised(url).split("/")[:3])


def host_of(url: str) -> str:
    return urlsplit(normalised(url)).hostname or ""


def is_under(url: str, prefix: str) -> bool:
    """Whether the URL is the prefix or lies below it. A prefix ends at a whole segment of the path."""
    url, prefix = normalised(url), normalised(prefix).rstrip("/")
    if not url or not prefix or _CLIMB.search(unquote(unquote(urlsplit(url).path))):
        return False
    return url == prefix or url.startswith((f"{prefix}/", f"{prefix}?"))


def path_below(url: str, *prefixes: str) -> str | None:
    """The rest of the URL after the first prefix that it lies under, with its query and fragment."""
    for prefix in prefixes:
        if is_under(url, prefix):
            _, mark, fragment = url.partition("#")
            return normalised(url).removeprefix(normalised(prefix).rstrip("/")) + mark + fragment
    return None


def is_loopback(url: str) -> bool:
    host = host_of(url)
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
