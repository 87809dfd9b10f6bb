"""Measures what rules cost a read, and how often the built-in risk lenses fire.

python benchmarks/rules.py cost DJANGO
python benchmarks/rules.py lenses REPOSITORY...
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from waypost import Workspace
from waypost.guide.risks.built_in import BUILT_IN, FAMILY_OF_LANGUAGE
from waypost.guide.risks.match import hits, ships
from waypost.model.evidence import Passage
from waypost.model.file_class import classify
from waypost.model.locator import Lines, Locator
from waypost.model.stamps import RACY_NS
from waypost.render.tokens import count_tokens

CODE = "django/middleware/csrf.py"
DOC = "docs/ref/csrf.txt"
SPAN = Lines(100, 160)
REPEATS = 100


def typical(root: Path) -> dict[str, str]:
    """A root and a nested AGENTS.md, ten Cursor rules, a domain's rule and rules for all six lenses."""
    risks = "".join(f"  {name}: {{rules: [rules/{name}.md]}}\n" for name in BUILT_IN)
    return {
        "waypost.yaml": f"domains:\n  middleware: {{rules: [rules/middleware.md]}}\nrisks:\n{risks}",
        "AGENTS.md": "For everything.\n",
        "django/middleware/AGENTS.md": "For middleware.\n",
        **{f"rules/{name}.md": f"About {name}.\n" for name in (*BUILT_IN, "middleware")},
        **{f".cursor/rules/{n}.mdc": f"---\nglobs: *.{n or 'py'}\n---\nGlob {n}.\n" for n in range(10)},
    }


def crowded(root: Path) -> dict[str, str]:
    """200 domains with a rule each, and 300 Cursor rules at the root, where every read has to check them."""
    folders = sorted({file.parent.relative_to(root).as_posix() for file in root.glob("*/*/__init__.py")})
    domains = "".join(f"  d{n}: {{paths: [{path}], rules: [rules/{n}.md]}}\n" for n, path in enumerate(folders[:200]))
    return {
        "waypost.yaml": f"domains:\n{domains}",
        **{f"rules/{n}.md": f"Domain {n}.\n" for n in range(200)},
        **{f".cursor/rules/{n}.mdc": f"---\nglobs: {folders[n % 200]}/{n}*\n---\nGlob {n}.\n" for n in range(300)},
    }


def cost(django: Path) -> None:
    print("| Rules | Code read, ms | Doc read, ms | First code read, ms | Rules brought | Map, tokens |")
    for name, make in (("none", lambda _: {}), ("typical", typical), ("crowded", crowded)):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["WAYPOST_HOME"] = str(Path(scratch, "home"))
            root = Path(shutil.copytree(django, Path(scratch, "repo"), symlinks=True))
            for path, text in make(root).items():
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_text(text, encoding="utf-8")
            # Nothing is kept of files that were written just now.
            time.sleep(RACY_NS / 1e9)
            workspace = Workspace(root)
            try:
                (first, code, brought), (_, doc, _) = (_time_rules(workspace, each) for each in (CODE, DOC))
                tokens = count_tokens(workspace.map().text)
            finally:
                workspace.close()
        print(f"| {name} | {code:.1f} | {doc:.1f} | {first:.0f} | {brought} | {tokens} |")


def _time_rules(workspace: Workspace, path: str) -> tuple[float, float, int]:
    """The first and the median CPU time of labelling a span and finding its rules, and how many there are."""
    text = workspace.repos.main.gate.read(path).span(SPAN.start, SPAN.end)
    passage = Passage(Locator(path, lines=SPAN), text, "code", "source", ranges=(SPAN,))
    times = []
    for _ in range(REPEATS):
        start = time.thread_time()
        rules = workspace.rules.applying([workspace.rules.label(passage)])
        times.append(1000 * (time.thread_time() - start))
    return times[0], statistics.median(times), len(rules)


def lenses(roots: list[Path]) -> None:
    print(f"| Repository | Files | {' | '.join(BUILT_IN)} | any |")
    total: Counter[str] = Counter()
    for root in roots:
        counts: Counter[str] = Counter()
        for file in root.rglob("*.*"):
            path = file.relative_to(root).as_posix()
            if classify(path).language in FAMILY_OF_LANGUAGE and ships(path) and file.is_file():
                names = [hit.name for hit in hits(path, file.read_text("utf-8", "replace"), (), BUILT_IN)]
                counts.update(["files", *names, *["any"] * bool(names)])
        total += counts
        _print_shares(root.name, counts)
    _print_shares("all", total)


def _print_shares(name: str, counts: Counter[str]) -> None:
    shares = (f"{100 * counts[each] / max(1, counts['files']):.1f}" for each in (*BUILT_IN, "any"))
    print(f"| {name} | {counts['files']} | {' | '.join(shares)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("cost", "lenses"))
    parser.add_argument("roots", nargs="+", type=Path)
    args = parser.parse_args()
    if args.what == "cost":
        cost(args.roots[0])
    else:
        lenses(args.roots)
