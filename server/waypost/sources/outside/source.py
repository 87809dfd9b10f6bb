"""The protocol behind every outside source, and the look-up of a source's class, built in or plugged in."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import ClassVar

from waypost.config.settings import SourceSpec
from waypost.model.errors import Unavailable
from waypost.sources.outside.item import Item
from waypost.sources.outside.service import Service
from waypost.sources.outside.site import Site, is_under, urls_in

ENTRY_POINTS = "waypost.sources"
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
_NETWORK = (*_PROXIES, *map(str.lower, _PROXIES), "SSL_CERT_FILE", "SSL_CERT_DIR")


@dataclass(frozen=True)
class Mentions:
    """Where a task may name its requirement."""

    goal: str
    branch: str = ""
    remote: str = ""
    """The repository's `origin`, as the URL of its web page."""


class Source(ABC):
    """A read-only service. Only `locate` and `fetch` are required.

    An instance serves one look-up on one thread. Waypost does the rest: trust, scopes, caching, masking, sections
    and versions.
    """

    title: ClassVar[str] = "The service"
    """Its name in messages."""
    example: ClassVar[str] = ""
    """A locator to show when one is malformed."""
    default_url: ClassVar[str] = ""
    token_env: ClassVar[tuple[str, ...]] = ()
    """The usual variables for its credential. They go only to `default_url`, or to a host that `url_env` names."""
    url_env: ClassVar[tuple[str, ...]] = ()
    headers: ClassVar[tuple[tuple[str, str], ...]] = ()
    """Sent with every request."""
    slowness: ClassVar[int] = 1
    """How many times longer than other services it may take to begin an answer."""

    def __init__(self, settings: SourceSpec) -> None:
        self.settings = settings
        self.url = self.base_url((settings.url or self.default_url).rstrip("/"))
        self.site = Site.of(self.title, self.url, settings, self.usual_variables())
        self.service = Service(self.site, dict(self.headers), self.credential, self.reaches, self.advice, self.slowness)
        self.known: Item | None = None
        """The cached copy of what is being looked up."""

    @classmethod
    def variables(cls) -> tuple[str, ...]:
        return (*cls.token_env, *cls.url_env)

    def usual_variables(self) -> tuple[str, ...] | None:
        """The credential's variables that belong at `url`; None if neither the vendor nor the user names that host."""
        # Where the user names a host, the token is that host's, and is kept even from the vendor.
        homes = [home for name in self.url_env for home in urls_in(name)] or [self.default_url]
        return self.token_env if any(is_under(self.url, home) for home in homes) else None

    @abstractmethod
    def locate(self, text: str) -> str | None:
        """The one spelling of the text after the colon, as `TARGET` or `TARGET#PART`; None if it is malformed.

        Like `from_url` and `mentioned`, it makes no request.
        """

    @abstractmethod
    def fetch(self, target: str) -> Item:
        """Today's item, through `self.service`."""

    def unchanged(self, target: str, known: Item) -> bool:
        """Whether the cached copy still holds. By default, the requests that fetched it are repeated conditionally."""
        return self.service.not_modified()

    def from_url(self, url: str) -> str | None:
        """What a browser's URL names, in a form that `locate` takes."""
        return None

    def mentioned(self, mentions: Mentions) -> Iterable[str]:
        """Short references such as `PAY-12`, in a form that `locate` takes. Locators and URLs are found already."""
        return ()

    def base_url(self, configured: str) -> str:
        """What the paths of requests are added to."""
        return configured

    def allows(self, target: str) -> bool:
        """Whether `allow` in the config lets this be read."""
        allow = [each.lower().rstrip("/") for each in self.settings.allow]
        return not allow or any(f"{target.lower()}/".startswith((f"{a}/", f"{a}#", f"{a}!")) for a in allow)

    def reaches(self, url: str) -> bool:
        """Whether a request, a redirect or a next page may go to this URL."""
        return is_under(url, self.url)

    def credential(self, token: str) -> dict[str, str]:
        """The headers that carry the credential."""
        return {"Authorization": f"Bearer {token}"}

    def advice(self, status: int) -> str:
        """A sentence on what this status tends to mean with this service."""
        return ""


@cache
def built_in() -> tuple[str, ...]:
    return tuple(sorted(module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name("services"))])))


def variables() -> list[str]:
    """What the built-in sources read from the environment, for a client that passes on only what is named."""
    return [*dict.fromkeys(each for name in built_in() for each in source_class(name).variables()), *_NETWORK]


@cache
def source_class(name: str) -> type[Source]:
    found = import_module(f"{__package__}.services.{name}").SOURCE if name in built_in() else _plug_in(name)
    if not (isinstance(found, type) and issubclass(found, Source)):
        raise Unavailable("That source's entry point is no subclass of waypost.Source. Ask the user to update it.")
    return found


def _plug_in(name: str) -> object:
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINTS, name=name):
        try:
            return entry.load()
        except Exception as error:
            raise Unavailable(
                f"That source's plug-in failed to load ({type(error).__name__}). Ask the user to install it again."
            ) from None
    raise Unavailable("No plug-in provides that source. Ask the user to install it in Waypost's Python environment.")
