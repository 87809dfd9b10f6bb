"""Run the MCP server, on standard input and output or over HTTP."""

import argparse
import logging
import os
from pathlib import Path

from waypost.model.errors import Invalid


def configure(parser: argparse.ArgumentParser) -> None:
    folders_help = "the first is the root, unless --root is given; the others are served as repo:NAME/"
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER", help=folders_help)
    parser.add_argument("--scope", metavar="NAME", help="show nothing outside this scope from waypost.yaml")
    tools = parser.add_mutually_exclusive_group()
    tools.add_argument("--light", action="store_true", help="offer only the read, search and freshness tools")
    tools.add_argument("--worker", metavar="TOKEN", help="serve this one worker")
    tools.add_argument("--worker-only", action="store_true", help="serve only calls that pass a worker's token")
    http_help = "serve holders of a token over HTTP (default: 127.0.0.1:8765; port 0 picks a free one)"
    parser.add_argument("--http", nargs="?", const="", metavar="HOST:PORT", help=http_help)
    host_help = "with --http, another name that clients reach the server by; may be repeated"
    parser.add_argument("--allow-host", action="append", default=[], metavar="NAME", help=host_help)
    rate_help = "with --http, requests a second for each token (default: %(default)s)"
    parser.add_argument("--rate-limit", type=float, default=20, metavar="N", help=rate_help)
    processes_help = "with --http, the most processes that answer calls (default: one for each core)"
    parser.add_argument("--processes", type=int, metavar="N", help=processes_help)
    store_help = "keep tasks, tokens and memory in this postgresql:// database (default: $WAYPOST_STORE, else SQLite)"
    parser.add_argument("--store", metavar="URL", help=store_help)


def run(args: argparse.Namespace) -> int:
    # An unset variable in a script must not turn a confined server into an open one.
    if any(value is not None and not value.strip() for value in (args.scope, args.worker)):
        raise Invalid("--scope and --worker cannot be empty. Pass a scope's name, or a worker's token.")
    if args.http is not None and args.worker:
        raise Invalid("Over HTTP, a worker sends its token as the bearer token. Leave out --worker.")
    if any(each.as_posix().startswith(("postgresql:", "postgres:")) for each in args.folders):
        raise Invalid("A database is no folder. Put --store before its URL.")
    if args.store is not None:
        if not args.store.strip():
            raise Invalid("--store cannot be empty. Pass a postgresql:// URL, or leave it out.")
        # The processes that this one starts are to use it too.
        os.environ["WAYPOST_STORE"] = args.store

    from waypost.index.builder.allocator import keep_heap_small

    keep_heap_small()
    logging.basicConfig(format="waypost: %(message)s")
    folders = [args.root, *args.folders] if args.root or not args.folders else args.folders
    worker_token = "" if args.worker_only else args.worker and args.worker.strip()
    if args.http is None:
        from waypost.serve.host import Host
        from waypost.serve.stdio import serve_stdio

        serve_stdio(Host(folders[0], folders[1:], light=args.light, scope=args.scope or "", worker_token=worker_token))
    from waypost.access.paths import find_root
    from waypost.serve.frames import Served
    from waypost.serve.http import serve_http

    # A folder that is wrong stops the start. The others keep their spelling, which gives them their names.
    root, *_ = map(find_root, folders)
    served = Served(root, tuple(folders[1:]), args.light, args.scope or "", worker_token)
    serve_http(served, args.http, args.allow_host, args.rate_limit, args.processes)
