"""Whatever is done to the worktree, the very next answer agrees with the disk."""

import os
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from waypost.model import stamps

STEPS = 30
FOLDERS = ["", "a/", "a/b/", "c d/"]


class Changes:
    """Each function in the project has a name of its own, and returns a mark of a fixed width."""

    def __init__(self, project, seed):
        self.project, self.chance, self.count = project, random.Random(seed), 1000

    def files(self):
        return sorted(file for file in self.project.root.rglob("*.py") if file.is_file())

    def function(self):
        self.count += 1
        return f"def job{self.count}():\n    return 'mark{self.count}'\n"

    def place(self):
        self.count += 1
        file = self.project.root / f"{self.chance.choice(FOLDERS)}m{self.count}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def create(self, _=None):
        self.place().write_bytes((self.function() + self.function()).encode())

    def edit(self, file):
        file.write_bytes(self.function().encode() + file.read_bytes())

    def save_as_editors_do(self, file):
        file.with_suffix(".tmp").write_bytes(file.read_bytes() + self.function().encode())
        file.with_suffix(".tmp").replace(file)

    def rewrite_in_disguise(self, file):
        before = file.stat()
        self.count += 1
        file.write_bytes(re.sub(rb"mark\d+", b"mark%d" % self.count, file.read_bytes(), count=1))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def rename(self, file):
        file.rename(self.place())

    def swap(self, file):
        other, spare = self.chance.choice(self.files()), self.project.root / "spare"
        if other != file:
            for old, new in [(file, spare), (other, file), (spare, other)]:
                old.rename(new)

    def rename_folder(self, file):
        if file.parent != self.project.root:
            self.count += 1
            file.parent.rename(self.project.root / f"f{self.count}")

    def delete(self, file):
        file.unlink()

    def delete_folder(self, file):
        if file.parent != self.project.root:
            shutil.rmtree(file.parent)

    def switch_branch(self, _):
        self.project.commit()
        self.project.git("switch", "-q", "main" if self.project.git("branch", "--show-current") != "main" else "other")

    def restart(self, file):
        self.project.close()
        self.rewrite_in_disguise(file)

    def step(self):
        kinds = [self.create, self.edit, self.save_as_editors_do, self.rewrite_in_disguise, self.rename, self.swap]
        kinds += [self.rename_folder, self.delete, self.delete_folder, self.switch_branch, self.restart]
        change = self.chance.choice(kinds)
        change(self.chance.choice(self.files()))
        while len(self.files()) < 3:
            self.create()

    def functions(self):
        """By path and name: each function's text, and the line of its mark."""
        return {
            (file.relative_to(self.project.root).as_posix(), found[1]): (found[0], 2 * place)
            for file in self.files()
            for place, found in enumerate(re.finditer(r"def (\w+).*\n.*\n", file.read_text()), 1)
        }


@pytest.mark.parametrize(("seed", "racy_window"), [(1, stamps.RACY_NS), (2, 20_000_000)])
def test_every_answer_agrees_with_the_disk(repo, either_way, monkeypatch, seed, racy_window):
    # With the usual window every file here stays racy, which would hide a fault in the use of stamps.
    monkeypatch.setattr(stamps, "RACY_NS", racy_window)
    project = repo({})
    changes = Changes(project, seed)
    for _ in range(6):
        changes.create()
    project.commit()
    project.git("branch", "other")
    earlier = None
    for _ in range(STEPS):
        changes.step()
        truth, workspace = changes.functions(), project.workspace
        path, name = changes.chance.choice([max(truth, key=lambda each: truth[each][0][-8:]), *sorted(truth)[:1]])
        text = truth[path, name][0]

        by_mark = workspace.search(text.split("'")[1], mode="text")
        assert [(hit.path, hit.symbol) for hit in by_mark.hits] == [(path, name)]
        everything = workspace.search(r"mark\d", mode="regex", limit=500, budget=10_000)
        assert {(hit.path, hit.symbol): hit.start_line for hit in everything.hits} == {
            key: line for key, (_, line) in truth.items()
        }
        assert {hit.path for hit in workspace.search("*.py", mode="files").hits} == {path for path, _ in truth}
        best = workspace.search(name).hits[0]
        assert (best.path, best.symbol) == (path, name)
        assert project.read_one(best.locator).text == text

        printed = re.findall(r"\S+@[0-9a-f]{8}", everything.text)
        one_a_file = {hit.path: hit.locator for hit in everything.hits}.values()
        assert len(one_a_file) == len(changes.files())
        for locator in [*printed, *one_a_file, by_mark.hits[0].locator, by_mark.query]:
            assert project.status(locator) == "fresh"
            assert not project.read(locator).errors

        if earlier:
            unchanged = truth.get(earlier[:2], [None])[0] == earlier[2]
            assert (project.status(earlier[3]) == "fresh") == unchanged
        earlier = path, name, text, best.locator


def test_threads_that_edit_and_search_at_once_each_see_their_own_edit(repo, either_way):
    project = repo({"a.py": ""})
    workspace = project.workspace

    def edit_and_search(lane):
        for step in range(12):
            path, name = f"lane{lane}/step{step // 3}/job.py", f"job_{lane}_{step:02}"
            project.write(path, f"def {name}(): ...\n")
            assert [(hit.path, hit.symbol) for hit in workspace.search(name, mode="text").hits] == [(path, name)]
            assert workspace.repos.main.index.snapshot().defining(name) == [path]

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(edit_and_search, range(4)))
