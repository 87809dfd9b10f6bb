"""One pass of indexing: hands files to the workers and writes what they send back."""

import queue
import threading
import time
from collections.abc import Callable, Generator, Sequence
from functools import partial
from pathlib import Path

from waypost.index.builder.analysis import Reading
from waypost.index.builder.pool import ParserPool, builders
from waypost.index.files.entry import Record
from waypost.index.generated import generated_path
from waypost.index.store import tables
from waypost.index.store.database import Store

# Enough to keep a worker busy between messages; fewer files than this do not repay starting a second one.
JOB_FILES = 32
# Large transactions are cheaper, but nothing in one can be searched, or survives a kill, until it ends.
BATCH_BYTES = 6 << 20
BATCH_SECONDS = 1.0
# How far the workers may run ahead of the writer.
WAITING_JOBS = 16

_Results = queue.Queue[list[Reading] | Exception | None]
"""What a feeding thread sends: a job's files, an error, or None when it ends."""


def read_in_batches(
    pool: ParserPool, store: Store, root: Path, paths: Sequence[str]
) -> Generator[list[Reading], None, None]:
    jobs = [list(paths[start : start + JOB_FILES]) for start in range(0, len(paths), JOB_FILES)][::-1]
    results: _Results = queue.Queue(WAITING_JOBS)
    lanes = min(builders(), len(jobs))
    examine = partial(pool.examine, root, store=store.file)
    for _ in range(lanes):
        threading.Thread(target=_feed, args=(examine, jobs, results), name="waypost-feed", daemon=True).start()
    try:
        while lanes:
            batch: list[Reading] = []
            size, due = 0, time.monotonic() + BATCH_SECONDS
            while lanes and size < BATCH_BYTES and (left := due - time.monotonic()) > 0:
                try:
                    result = results.get(timeout=left)
                except queue.Empty:
                    break
                if isinstance(result, Exception):
                    raise result
                if result is None:
                    lanes -= 1
                else:
                    batch += result
                    size += sum(reading.record.entry.size for reading in result if reading.content)
            if batch:
                yield batch
    finally:
        jobs.clear()
        while lanes:
            lanes -= results.get() is None


def _feed(examine: Callable[[list[str]], list[Reading]], jobs: list[list[str]], results: _Results) -> None:
    try:
        while job := _next(jobs):
            results.put(examine(job))
    except Exception as error:
        results.put(error)
    finally:
        results.put(None)


def _next(jobs: list[list[str]]) -> list[str]:
    try:
        return jobs.pop()
    except IndexError:
        return []


def write(store: Store, root: Path, readings: Sequence[Reading]) -> dict[str, Record]:
    """Store the readings in one transaction, and return each file's finished record."""
    # Not at the top: numpy would cost a command that only reads a file a tenth of its time.
    from waypost.index.postings import writer

    records, fresh = {}, []
    with store.writing() as db:
        for path, record, key, content in readings:
            found = tables.find_blob(db, key) if key else None
            if found is None and content:
                found = tables.add_blob(db, key, record.entry.size, content), content.generated
                if content.postings is not None:
                    fresh.append((found[0], content.postings))
            if found:
                entry = record.entry._replace(blob=found[0], generated=found[1] or generated_path(path))
                records[path] = record._replace(entry=entry)
            elif not key:
                records[path] = record
        if fresh:
            writer.store(db, fresh)
        tables.write_files(db, str(root), records)
    return records


def tidy(store: Store) -> None:
    from waypost.index.postings import writer

    with store.writing() as db:
        tables.collect_garbage(db)
        writer.compact(db, tables.all_blobs(db))
