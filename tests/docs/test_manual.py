import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from waypost.cli.main import build_parser
from waypost.index.parsing.sections import slug

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SHOP = {
    "shop/pay.py": (
        "MAX_DAYS = 30\n\n\ndef refund(order):\n    if order.age > MAX_DAYS:\n"
        '        raise ValueError("too late to refund")\n    return order.total\n'
    ),
    "shop/api.py": 'from shop.pay import refund\n\n\ndef cancel(order):\n    return {"paid_back": refund(order)}\n',
    "tests/test_pay.py": (
        "from shop.pay import refund\n\n\ndef test_refund(order):\n    assert refund(order) == order.total\n"
    ),
}

# The guides to reading and searching use a larger shop.
LARGER_SHOP = {
    "README.md": "# Shop\n",
    "pyproject.toml": '[project]\nname = "shop"\ndescription = "A small web shop"\n',
    "docs/refunds.md": "# Refunds\n\nCall `refund` to pay an order back.\n",
    "shop/__init__.py": '"""Orders, payments and refunds."""\n',
    "shop/api.py": (
        "from shop.orders import Order\n\n\ndef handle_cancel(order: Order):\n    order.cancel()\n    order.save()\n"
    ),
    "shop/orders.py": (
        "from shop.pay import refund\n\n\nclass Order:\n    def cancel(self):\n        if self.paid:\n"
        '            refund(self)\n        self.state = "cancelled"\n'
    ),
    "shop/pay.py": (
        "import requests\n\nMAX_DAYS = 30\n\n\ndef refund(order):\n    if order.age_days >= MAX_DAYS:\n"
        '        raise ValueError("refund window has closed")\n'
        '    requests.post("https://pay.example.com/refunds", json={"id": order.id})\n'
    ),
    "tests/test_pay.py": (
        "import pytest\n\nfrom shop.pay import refund\n\n\ndef test_late_refund(old_order):\n"
        "    with pytest.raises(ValueError):\n        refund(old_order)\n"
    ),
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_to_a_heading_in_it(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in map(slug, titles), f"{path}#{anchor}"


def test_every_command_that_the_manual_shows_is_one_that_waypost_takes():
    shown = "".join(block for page in PAGES for language in ("sh", "console") for block in blocks(page, language))
    commands = re.findall(r"^(?:\$ )?waypost (.+)", shown, re.MULTILINE)
    assert len(commands) > 10
    for command in commands:
        build_parser().parse_args(shlex.split(re.split(r" +[#|>]", command)[0]))


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    pages = [page.relative_to(ROOT).as_posix() for page in PAGES[1:] if page.name != "README.md"]
    assert [page for page in pages if f"({page})" not in readme] == []


def play_examples(project, page):
    """Runs each command that the page shows, and checks its output. `…` stands for any text within a line."""
    examples = [each.partition("\n") for each in re.split(r"(?m)^\$ ", "".join(blocks(page, "console")))[1:]]
    assert examples
    for command, _, shown in examples:
        program, *arguments = shlex.split(command)
        if program == "perl":
            (_, old, new, _), path = arguments[2].split("/"), arguments[3]
            project.write(path, SHOP[path].replace(old, new))
        else:
            printed = project.cli(*arguments).stdout
            assert re.fullmatch(".+".join(map(re.escape, shown.split("…"))), printed), f"{command}\n{printed}"


@pytest.mark.parametrize("page", ["README.md", "docs/getting-started.md"])
def test_the_first_examples_print_what_the_page_shows(repo, page):
    play_examples(repo(SHOP), page)


@pytest.mark.process
def test_the_guides_to_reading_and_searching_print_what_they_show(repo):
    project = repo(LARGER_SHOP)
    for name in ("map", "locators", "languages", "searching", "ranking", "exact-search", "call-graph"):
        play_examples(project, f"docs/{name}.md")
    project.write("shop/pay.py", LARGER_SHOP["shop/pay.py"].replace("refund(order)", "refund(order, reason)"))
    play_examples(project, "docs/impact.md")


def test_the_python_example_runs(repo):
    code = blocks("docs/api.md", "python")[0]
    done = subprocess.run([sys.executable, "-c", code], cwd=repo(SHOP).root, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("shop/pay.py#refund@")
