"""Which files are secrets by their name alone."""

import re

from waypost.model.lazy_patterns import lazy_pattern

_SECRET_NAME = lazy_pattern(
    r"""(?:
        \.env(?:rc)?(?:[._~\ -][^/]*)? | [^/]+\.env(?:\.(?:local|bak|old|orig))? | \.flaskenv | \.dev\.vars
      | (?:id_(?:rsa|dsa|ecdsa|ed25519)|ssh_host_[a-z0-9]+_key)(?:[_-][a-z0-9]+)*(?:\.(?:bak|old|orig|txt))?
      | [^/]*\.(?:pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx|keytab|ovpn|tfstate)(?:\.(?:bak|backup|old|orig))?
      | [._]netrc | \.pgpass | \.my\.cnf | \.npmrc | \.pypirc | \.git-credentials | \.htpasswd | \.dockercfg
      | \.s3cfg | \.boto | \.vault-token | \.terraformrc | kubeconfig
      | \.?(?:secrets?|credentials)(?:\.[a-z]+)?\.(?:json|ya?ml|toml|ini) | \.secrets
      | (?:service[_-]?account|client_secret)[^/]*\.json | application_default_credentials\.json
    )~?""",
    re.VERBOSE,
)
# These two are searched for in a path with a slash before it. Every listed path is tried, and a literal start is quick.
_SECRET_PLACE = lazy_pattern(
    r"""/\.(?:
        aws/credentials | docker/config\.json | kube/config | config/gh/hosts\.yml
      | (?:cargo|gem)/credentials(?:\.toml)? | (?:ssh|gnupg)/.*
    )~?\Z""",
    re.VERBOSE | re.DOTALL,
)
_GIT = lazy_pattern(r"/\.(?:git|hg|svn)(?:/|\Z)")
_SAMPLE = lazy_pattern(r"(?:^|[._-])(?:example|sample|template|tmpl|dist|schema)s?(?:[._-]|\Z)")
# Files that describe or translate secrets, and public keys. They are served, masked like any other.
_ABOUT_SECRETS = lazy_pattern(
    r"""(?:^|/)(?:
        (?:templates|\.github|\.circleci|workflows|locales?|i18n|l10n|lang(?:uages)?|translations?|messages|schemas?
          |openapi|crds|roles/[^/]+/(?:tasks|handlers))
        /(?:[^/]+/){0,3}(?:secrets?|credentials|service[_-]?accounts?|client_secrets?)(?:\.[a-z]{2})?\.(?:json|ya?ml)
      | \.env[^/]*\.(?:d\.[cm]?ts|(?:test|spec)\.[cm]?[jt]s|md|rst)
      | (?:[^/]*\.pub|public(?:[_-]?key)?|cacerts?|ca-bundle|ca-certificates)\.pem
    )\Z""",
    re.VERBOSE,
)
_KEY_FOLDER = lazy_pattern(r"(?:^|/)\.(?:ssh|gnupg)/")


def is_secret(path: str) -> bool:
    """Whether a path is an environment file, private key or credential store, and not a sample of one."""
    path = path.lower()
    name = path.rpartition("/")[2]
    if not (_SECRET_NAME.fullmatch(name) or _SECRET_PLACE.search(f"/{path}")):
        return False
    if _ABOUT_SECRETS.search(path) and not _KEY_FOLDER.search(path):
        return False
    # `example.com.key` is a real key, so only settings files can be samples.
    is_settings = name.startswith(".env") or name.endswith((".env", ".json", ".yml", ".yaml", ".toml", ".ini"))
    return not (is_settings and _SAMPLE.search(name))


def is_version_control(path: str) -> bool:
    """Whether a path lies in a repository's own store, which holds old secrets and its remotes' credentials."""
    return _GIT.search(f"/{path.lower()}") is not None
