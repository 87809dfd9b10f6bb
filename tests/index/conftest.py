from support.indexing import either_way, opened, opened_folders  # noqa: F401
