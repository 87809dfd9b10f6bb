"""The page in headless Chromium, which runs with a fresh home and no network."""

import json
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest

from clients.harness.sandbox import Sandbox
from support.lessons import Play
from support.quick import cli
from support.refund_task import findings, play_refund_task
from support.shop import SHOP
from waypost.model.locator import escape

pytestmark = pytest.mark.browser

GOAL = '</title><img src=a.png onerror="document.title=1"> {{ 7 * 7 }}'
PATH = "<video src=b.mp4>'&amp;.py"
CODE = '</pre></details><script>document.title = 2</script><link rel="stylesheet" href="c.css">'
NOTE = '"><iframe src="d.html"></iframe><style>body { display: none }</style>'


def play_with_markup(project):
    play, workspace, place = Play(project, GOAL), project.workspace, escape(PATH)
    play.read(place, why=NOTE)
    workspace.search(NOTE, mode="text", task=play.id)
    token = workspace.dispatch_worker(play.id, NOTE).token
    workspace.read([place], task=token)
    workspace.submit_report(token, findings((NOTE, place)))
    play.note("decision", NOTE + "long" * 200, place, touches=(PATH,))
    project.write(PATH, f"# {CODE}\n# {CODE}\n")
    return play.id


def test_the_page_reads_well_in_each_view_makes_no_request_and_shows_markup_as_text(repo, tmp_path):
    chromium = shutil.which("chromium") or pytest.fail("Put Chromium on PATH, as chromium")
    project = repo(SHOP | {PATH: f"# {CODE}\n# {'wide' * 200}\n"}, name="<u>shop")
    project.workspace.index()
    pages = {"plain.html": [play_refund_task(project)[0]], "markup.html": [play_with_markup(project)], "all.html": []}
    for name, arguments in pages.items():
        assert cli(project, "report", *arguments, "--html", str(tmp_path / name)).returncode == 0
    (tmp_path / "home").mkdir()
    with closing(Sandbox(tmp_path / "home")) as sandbox:
        script = Path(__file__).with_name("looking.py")
        views = json.loads(sandbox.run(sys.executable, script, chromium, *(tmp_path / name for name in pages)))

    assert len(views) == 12
    for view in views:
        assert (view["requests"], view["complaints"]) == ([(tmp_path / view["file"]).as_uri()], [])
        assert (view["background"] < 0.05) == (view["scheme"] == "dark")
        assert view["contrast"] >= 4.5
        assert (view["overflow"], view["dead_links"]) == (0, [])
        assert not {"img", "video", "script", "link", "iframe", "style", "u"} & set(view["tags"])
        assert not [each for each in view["attributes"] if each.startswith(("on", "src"))]
        assert "<u>shop" in view["text"]
        assert view["text"].count("Blind spots.") == 7
    plain, markup, overview = (view["text"] for view in views[::4])
    assert all(each in plain for each in ("who uses it?", "60 if order.member", "stale evidence", "adopted by n1"))
    assert all(each in markup for each in (GOAL, PATH, CODE, NOTE))
    assert views[4]["title"].startswith(GOAL)
    assert GOAL in overview
