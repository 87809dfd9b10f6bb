"""Where Waypost's own files are kept. Every hook imports this, so it imports little."""

import os


def cache_folder() -> str:
    return _folder("cache")


def data_folder() -> str:
    return _folder("data")


def _folder(name: str) -> str:
    if home := os.environ.get("WAYPOST_HOME"):
        return os.path.join(os.path.abspath(os.path.expanduser(home)), name)
    import platformdirs

    return (platformdirs.user_data_dir if name == "data" else platformdirs.user_cache_dir)("waypost", appauthor=False)
