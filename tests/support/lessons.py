"""A till with two faults, and tasks that are played on it through the library."""

import json
import re
import sys
import time
from pathlib import Path

from support.quick import cli
from waypost import Draft

PYTHON = Path(sys.executable).as_posix()
TOTAL, LABEL = "till/total.py#total", "till/label.py#label"
FAULTY = 'def total(order):\n    return order["cents"], order["currency"]\n\n\ndef zero():\n    return 0\n'
MENDED = FAULTY.replace('order["currency"]', 'order.get("currency", "EUR")')
TILL = {
    "till/total.py": FAULTY,
    "till/label.py": 'def label(order):\n    return "Order " + order["number"]\n',
    "old_order.py": 'from till.total import total\n\ntotal({"cents": 5})\n',
    "nightly.py": 'from till.total import total\n\nprint([total(each) for each in [{"cents": 7}]])\n',
    "receipt.py": 'from till.label import label\n\nlabel({"cents": 5})\n',
}
TRIED = "Retrying the checkout did nothing: it crashes on old orders"
CAUSE = "Orders from before the migration have no currency field"
FIX = "Default the currency to EUR in total"


class Play:
    """One task."""

    def __init__(self, project, goal, caller=None, **options):
        self.project = project
        self._caller = caller
        self.started = self.workspace.start_task(goal, **options)
        self.id = self.started.task

    @property
    def workspace(self):
        return self.project.workspace.acting_for(self._caller or self.project.workspace.caller)

    def read(self, *locators, **options):
        return self.workspace.read(locators, task=self.id, **options)

    def note(self, kind, text, *evidence, settles=(), touches=()):
        return self.workspace.record_note(self.id, [Draft(kind, text, evidence, settles=settles, touches=touches)])

    @staticmethod
    def command(script):
        return PYTHON, "-B", script

    def run(self, script):
        """The run's locator."""
        return re.search(r"run:\d+", cli(self.project, "run", "--", *self.command(script)).stderr)[0]

    def check(self, **options):
        return self.workspace.check_stop(self.id, **options)

    def advance(self):
        result = self.check(finish=True)
        assert result.verdict == "advanced", result.text

    def finish(self):
        for _ in range(3):
            result = self.check(finish=True)
            if result.verdict != "advanced":
                break
        assert result.verdict == "done", result.text

    def age(self, days):
        """As if its last call had been that long ago."""
        then = int(time.time()) - days * 24 * 60 * 60
        with self.workspace.store.writing() as db:
            body = json.loads(db.execute("SELECT body FROM tasks WHERE id = ?", (self.id,))[0][0])
            body |= {"started_at": then - 60, "updated_at": then}
            db.execute("UPDATE tasks SET updated_at = ?, body = ? WHERE id = ?", (then, json.dumps(body), self.id))


def mend_the_total(project, caller=None):
    """A whole task: it fails, tries something, finds the cause, and mends it."""
    play = Play(project, "Checkout crashes on old orders", caller)
    play.note("attempt", TRIED, play.run("old_order.py"))
    play.read(TOTAL, "old_order.py", "nightly.py")
    play.note("fact", CAUSE, TOTAL)
    play.note("decision", FIX, TOTAL, touches=("till/total.py",))
    play.advance()
    project.write("till/total.py", MENDED)
    play.run("old_order.py")
    play.finish()
    return play


def learn_a_fact(project, text, locator, caller=None):
    play = Play(project, "What does it do?", caller, kind="question")
    play.read(locator)
    play.note("fact", text, locator)
    play.finish()
    return play
