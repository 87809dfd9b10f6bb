"""Steers a running build to the files that a query needs, so that an early answer is much like a later one."""

import math
import os
import re
from collections import Counter
from collections.abc import Sequence
from time import monotonic, sleep, thread_time

from waypost.access.loading import read_bytes
from waypost.index.builder.backlog import build_order
from waypost.index.postings.terms import STOP_WORDS, parts_of, stem
from waypost.index.snapshot import Snapshot
from waypost.model.call import checkpoint
from waypost.model.errors import WaypostError
from waypost.model.scope import Scope
from waypost.sources.repo import Repo

# A build of fewer files is over within the usual wait.
LARGE_BUILD = 500
# A large build is waited for this long, and beyond that only until the likeliest files are indexed.
USUAL_SECONDS = 2.5
LIKELIEST_FILES = 20
POLL_SECONDS = 0.1
# Processor time for reading files. Source is read first, so a large tree loses its tests and docs.
SCAN_SECONDS = 0.8
# About 4 MB, which is more than two cores index during the wait.
WANTED_FILES = 200
MAX_PROBES = 16
# The files are read unmasked, so a probe is only letters, and too few of them to test a guess at a credential.
PROBE_LENGTH = 8
MAX_SCANNED_BYTES = 1 << 20
# By `build_order`: source, then tests and docs. Data and copies keep their place.
_WEIGHTS = (1.0, 0.6)
_TYPICAL_BYTES = 10_000


def steer_builds(repos: Sequence[Repo], text: str, scope: Scope, seconds: float) -> float:
    """Waits up to `seconds` for what the query needs of any large build. Returns how long to wait for small ones."""
    began = monotonic()
    wanted = {repo: paths for repo in repos if (paths := hasten_build(repo, text, scope)) is not None}
    # On a busy machine the listing alone may have taken that long.
    latest = monotonic() + seconds
    for repo, paths in wanted.items():
        pending = repo.index.snapshot(wait=began + USUAL_SECONDS - monotonic()).pending
        while pending.intersection(paths[:LIKELIEST_FILES]) and monotonic() < latest:
            sleep(POLL_SECONDS)
            checkpoint()
            pending = repo.index.snapshot().pending
    return 0 if wanted else seconds


def hasten_build(repo: Repo, text: str, scope: Scope) -> list[str] | None:
    """Has the pending files that hold the query's words indexed next, and returns them. None if no large build runs."""
    # The last snapshot spares a warm search a second look at the disk.
    latest = repo.index.latest()
    snapshot = latest if latest and len(latest.pending) < LARGE_BUILD else repo.index.snapshot()
    if len(snapshot.pending) < LARGE_BUILD:
        return None
    probes = _probes(text)
    paths = sorted(
        build_order(path, snapshot.entries[path]) for path in snapshot.select(scope) if path in snapshot.pending
    )
    counts: dict[tuple[int, str], list[float]] = {}
    due = thread_time() + SCAN_SECONDS
    for tier, path in paths:
        if tier >= len(_WEIGHTS) or thread_time() > due:
            break
        checkpoint()
        counts[tier, path] = _presence(repo, snapshot, path, probes)
    rarity = [
        math.log((1 + len(counts)) / (1 + sum(map(bool, column)))) for column in zip(*counts.values(), strict=True)
    ]
    scores = Counter(
        {path: _WEIGHTS[tier] * sum(map(float.__mul__, row, rarity)) for (tier, path), row in counts.items()}
    )
    wanted = [path for path, score in scores.most_common(WANTED_FILES) if score]
    repo.index.hasten(wanted)
    return wanted


def _probes(text: str) -> list[bytes]:
    """The stems of the query's most frequent words, with earlier words first among equals."""
    words = (part for part in parts_of(re.sub(r"[^A-Za-z]+", " ", text)) if len(part) > 2 and part not in STOP_WORDS)
    return [probe.encode() for probe, _ in Counter(map(_probe, words)).most_common(MAX_PROBES)]


def _probe(word: str) -> str:
    """What the word's forms share. A stem may end otherwise than its word: `query` gives `queri`."""
    root = stem(word)
    return (root if word.startswith(root) else root[:-1])[:PROBE_LENGTH]


def _presence(repo: Repo, snapshot: Snapshot, path: str, probes: Sequence[bytes]) -> list[float]:
    """For each probe, its count in the file, saturated as in BM25, and 1 more if the path holds it."""
    try:
        small = snapshot.entries[path].size <= MAX_SCANNED_BYTES
        data = read_bytes(os.path.join(repo.root, path)).lower() if small else b""
    except WaypostError:
        data = b""
    name, damping = os.fsencode(path).lower(), 0.6 + 0.6 * len(data) / _TYPICAL_BYTES
    return [(count := data.count(probe)) / (count + damping) + (probe in name) for probe in probes]
