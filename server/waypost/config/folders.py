"""Where Waypost's own files are kept. Every hook imports this, so it imports little."""

import os
import sys


def cache_folder() -> str:
    return _folder("cache")


def data_folder() -> str:
    return _folder("data")


def _folder(name: str) -> str:
    if home := os.environ.get("WAYPOST_HOME"):
        return os.path.join(os.path.abspath(os.path.expanduser(home)), name)
    import platformdirs

    return (platformdirs.user_data_dir if name == "data" else platformdirs.user_cache_dir)("waypost", appauthor=False)


def is_users_alone(status: os.stat_result) -> bool:
    """Whether this user owns a file or folder that nobody else may use. On Windows a status cannot show that."""
    return sys.platform != "win32" and status.st_uid == os.getuid() and not status.st_mode & 0o077
