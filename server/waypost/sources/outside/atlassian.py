"""What Jira and Confluence have in common: Cloud or Data Center, the gateway, and how to sign in."""

import base64
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import ClassVar

from waypost.sources.outside.failures import HttpNotFound, LoginPage
from waypost.sources.outside.item import Item
from waypost.sources.outside.site import host_of, is_loopback, origin, path_below
from waypost.sources.outside.source import Source

_CLOUD_HOSTS = (".atlassian.net", ".jira.com")
_GATEWAY_HOST = "api.atlassian.com"
_GATEWAY = re.compile(r"/ex/(?:jira|confluence)/[^/]+")
_API = re.compile(r"/(?:rest/api(?:/[23]|/latest)?|api/v2)\Z")
_DATA_CENTER_STEP = "Data Center takes a personal access token alone, with no user name."


class Atlassian(Source):
    email_env: ClassVar[tuple[str, ...]]

    @classmethod
    def variables(cls) -> tuple[str, ...]:
        return (*super().variables(), *cls.email_env)

    def base_url(self, configured: str) -> str:
        """The site, whether the config names it or its API."""
        return _API.sub("", configured)

    @property
    def is_cloud(self) -> bool:
        """Whether the URL is Cloud's. A Cloud site with a domain of its own is not recognised."""
        return host_of(self.settings.url).endswith(_CLOUD_HOSTS) or bool(_GATEWAY.search(self.settings.url))

    def page_path(self, url: str) -> str:
        """What follows the site in a browser's URL. A gateway hides the site, so there any Cloud site counts."""
        hidden = (_GATEWAY.search(self.url) or is_loopback(self.url)) and host_of(url).endswith(_CLOUD_HOSTS)
        return path_below(url, origin(url) if hidden else self.url.removesuffix("/wiki")) or ""

    def by_either_api(self, apis: Mapping[str, Callable[[], Item]]) -> Item:
        """Try Cloud's or Data Center's API in the given order, but only the one that answered before, if any did."""
        known = self.known.marks["api"] if self.known else ""
        first, *others = [apis[known]] if known in apis else apis.values()
        # A server that lacks an API may answer with a 404 or with its login page.
        try:
            return first()
        except (HttpNotFound, LoginPage):
            for other in others:
                with suppress(HttpNotFound, LoginPage):
                    return other()
            raise

    def credential(self, token: str) -> dict[str, str]:
        # The address is the user's, so it goes only to Atlassian or where the user's environment says.
        at_atlassian = host_of(self.url).endswith(_CLOUD_HOSTS) or host_of(self.url) == _GATEWAY_HOST
        if ":" not in token and not _is_personal(token) and (at_atlassian or self.site.is_home):
            email = next(filter(None, map(os.environ.get, self.email_env)), "").strip()
            token = f"{email}:{token}" if email else token
        if ":" in token:
            return {"Authorization": f"Basic {base64.b64encode(token.encode()).decode()}"}
        return super().credential(token)

    def advice(self, status: int) -> str:
        if status == 403 and not self.is_cloud and self._is_basic():
            return f"Passwords may be turned off. {_DATA_CENTER_STEP}"
        if status != 401:
            return ""
        email = f"Cloud also needs the account's address in {self.email_env[0]}."
        if _GATEWAY.search(self.url):
            return f"Check the cloud id and the token's scopes. {email}"
        if _is_personal(self.site.token):
            return "A personal access token expires, and works only on the server that made it."
        name = self.settings.name
        scoped = (
            f"On Cloud, a scoped token works only through the gateway: set sources.{name}.url to "
            f"https://{_GATEWAY_HOST}/ex/{name}/CLOUD_ID, with the id from the site's /_edge/tenant_info. {email}"
        )
        return scoped if self.is_cloud else f"{_DATA_CENTER_STEP} {scoped}"

    def _is_basic(self) -> bool:
        return bool(self.site.token) and self.credential(self.site.token)["Authorization"].startswith("Basic ")


def _is_personal(token: str) -> bool:
    """Whether it is a Data Center's personal access token: a number, a colon and a secret, in base64."""
    try:
        return bool(re.match(rb"[0-9]{12}:", base64.b64decode(token, validate=True)))
    except ValueError:
        return False
