import random

import pytest

from support.quick import sized
from waypost import WaypostError
from waypost.model.modes import MODES
from waypost.render.failure import failure_text
from waypost.render.tokens import count_tokens

DEEP = "/".join(["a-rather-long-folder-name"] * 5)
FILES = {
    "classes.py": "".join(
        f"class Thing{c}:\n"
        + "".join(f"    def work_{m}(self, item):\n        return shared(item)\n" for m in range(30))
        for c in range(20)
    ),
    "flat.py": "".join(f"def shared(item):\n    return {n}\nx{n} = 0\n" for n in range(400)),
    "one_line.js": "var shared=1;" * 4000,
    "spaces.txt": " " * 1_000_000 + "shared",
    "dense.md": "".join(f"## 返金 {n} 🧾\n" + "共有された処理 shared 𠮷" * 20 + "\n" for n in range(80)),
    "long.py": "def run(step):\n" + "".join(f"    if step == {n}:\n        step_{n}(shared)\n" for n in range(600)),
    "AGENTS.md": "Always think of the shared state.\n" * 400,
    **{f"{DEEP}/module_{n}.py": f"def use_{n}():\n    return shared({n})\n" for n in range(40)},
}
LOCATORS = [
    *list(FILES)[:12], ".", f"{DEEP}/", "flat.py#shared", "classes.py#Thing3", "classes.py#work_1", "flat.py#L1-900",
    "git:HEAD", "git:log", "git:diff", "query:text/shared", "waypost://map", "missing/" * 60,
    f"{DEEP}/module.py", ".env", "long.py#run?around=shared", "long.py#run?skeleton", "classes.py?skeleton",
    "flat.py?around=return", "one_line.js?around=shared", "spaces.txt?skeleton", "text:shared", "callers:shared",
    "regex:step_1[0-2]", "ranked:run the step", "regex:(", "references:run", "long.py#run", "long.py#L5-80", "work_1",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(sized(1, 8)))
def test_no_reply_passes_its_budget(repo, seed):
    project, rng = repo(FILES), random.Random(seed)
    project.workspace.index()
    for step in range(70):
        budget = rng.choice([200, 200, rng.randint(200, 600), rng.randint(200, 10_000), None])
        if step % 7 == 0:
            project.write(f"{DEEP}/module_{rng.randrange(6)}.py", f"def use():\n    return shared({step})\n")
        try:
            if rng.random() < 0.6:
                text = project.read(*rng.sample(LOCATORS, rng.choice([1, 1, 2, 5, 25])), budget=budget).text
            else:
                query, limit = rng.choice(["shared", "module", "work item 共有", "absent"]), rng.choice([None, 500])
                also = rng.sample([*LOCATORS, "step 17", "work item"], rng.choice([0, 0, 1, 3, 12]))
                mode, domain = rng.choice(MODES), rng.choice([None, "*.py,nowhere"])
                options = {"also": also, "mode": mode, "domain": domain, "limit": limit, "budget": budget}
                text = project.workspace.search(query, **options).text
        except WaypostError as error:
            text = failure_text(error)
        assert 0 < count_tokens(text) <= (budget or 2000), text
    assert count_tokens(project.workspace.check_freshness().text) <= 2000


def test_every_locator_of_a_crowded_batch_is_served_or_named_as_left_out(repo):
    project = repo({f"f{n}.txt": "some text\n" * 50 for n in range(50)})
    result = project.read(*(f"f{n}.txt" for n in range(50)), budget=200)
    assert result.evidence and len(result.evidence) + len(result.errors) == 50
    assert "No room for" in result.text
