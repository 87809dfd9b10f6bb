"""Whatever an agent and the people around it do, a task can still be finished, and never on stale evidence."""

from contextlib import suppress
from itertools import count

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from support.agent import Lead
from support.quick import sized
from waypost import Draft, WaypostError
from waypost.calls.run import run_and_record

NAMES = ("a", "b", "c")
names = st.sampled_from(NAMES)
CHECK = ["git", "--version"]
FAILING_TEST = ["echo FAILED t.py::test_a&& echo 1 failed, 1 passed in 0.1s"]
NO_TEST = ["echo no tests ran in 0.1s"]
CONFIG = "stop: {tokens: 500, barren_reads: 2, extensions: 1}\nrisks: {audit: {paths: [c.py], approve: true}}\n"


def source(name, value):
    return f"def {name}():\n    return {value}\n"


class Work(RuleBasedStateMachine):
    """The model: `relied` has the file that each conclusion cites, and `outdated` those that a merge has undercut."""

    def __init__(self, project):
        super().__init__()
        self.project = project
        self.values = count(1)
        self.relied = {}
        self.outdated = set()
        self.seen = set()
        self.ended = False

    @initialize(
        freshness=st.sampled_from(["precise", "strict"]),
        kind=st.sampled_from(["change", "question"]),
        stage=st.sampled_from([1, 2, 0, None]),
        hurries=st.booleans(),
    )
    def start(self, freshness, kind, stage, hurries=False):
        """Most sequences are too short to reach a later stage by chance, so some begin there."""
        self.hurries = hurries
        files = {f"{name}.py": source(name, 0) for name in NAMES}
        for path, text in (files | {"waypost.yaml": f"{CONFIG}freshness: {freshness}\n"}).items():
            self.project.write(path, text)
        self.project.commit()
        self.lead = Lead(self.project, "Look at a.py", kind=kind, accept=["It works"])
        if stage is not None:
            self.conclude("decision", "a")
        for _ in range(stage or 0):
            self.lead.finish()
            self.edit("a", commit=False)

    @rule(name=names, why=st.sampled_from(["", "to decide"]), times=st.integers(1, 5))
    def read(self, name, why, times):
        for _ in range(times):
            with suppress(WaypostError):
                self.seen.add(self.lead.read(f"{name}.py#{name}", why=why).evidence[0].text)

    @precondition(lambda self: not self.ended)
    @rule(kind=st.sampled_from(["fact", "decision"]), name=names)
    def conclude(self, kind, name):
        with suppress(WaypostError):
            touches = [f"{name}.py"] * (kind == "decision")
            (note,) = self.lead.note(kind, "So", f"{name}.py", quote=f"def {name}():", touches=touches).ids
            self.relied[note] = name

    @precondition(lambda self: not self.ended)
    @rule(kind=st.sampled_from(["unknown", "choice", "requirement", "inference"]))
    def wonder(self, kind):
        self.lead.note(kind, f"Thought {next(self.values)}")

    @precondition(lambda self: self.outdated and not self.ended)
    @rule()
    def confirm_unseen(self):
        """It is accepted only if today's text happens to have been read."""
        note = min(self.outdated)
        with suppress(WaypostError):
            self.lead.note("observation", "Still true", settles=[note])
            assert (self.project.root / f"{self.relied[note]}.py").read_text() in self.seen
            self.outdated.remove(note)

    @rule(name=names, commit=st.booleans())
    def edit(self, name, commit):
        self.project.write(f"{name}.py", source(name, next(self.values)))
        if commit:
            self.project.commit()

    @rule(name=names)
    def undo(self, name):
        self.project.git("checkout", "-q", "--", f"{name}.py")

    @rule(command=st.sampled_from([CHECK, ["git", "no-such-command"], FAILING_TEST, NO_TEST]))
    def run(self, command):
        run_and_record(self.project.root, command)

    @rule(name=names)
    def merge_a_colleagues_change(self, name):
        self.project.commit()
        self.project.git("checkout", "-q", "--detach")
        self.project.write(f"{name}.py", source(name, next(self.values)))
        theirs = self.project.commit()
        self.project.git("checkout", "-q", "main")
        self.project.git("merge", "-q", "--ff-only", theirs)
        self.outdated |= {note for note, cited in self.relied.items() if cited == name}

    @rule()
    def resume(self):
        self.lead.resume()

    @precondition(lambda self: not self.ended)
    @rule(kind=st.sampled_from(["fact", "decision"]), cites=st.lists(names, max_size=2))
    def close_with_a_note(self, kind, cites):
        """It cites no quote, so it is refused unless the files were read or written."""
        note = Draft(kind, f"Did {next(self.values)}", tuple(f"{name}.py" for name in cites))
        with suppress(WaypostError):
            self.check(finish=False, done=True, notes=[note])

    @precondition(lambda self: not self.ended)
    @rule(finish=st.booleans(), done=st.booleans())
    def check(self, finish, done=False, notes=()):
        result = self.lead.check(finish=finish, done=done, notes=notes)
        if self.outdated:
            assert result.verdict == "stale", result.text
            assert self.outdated <= {each.id for each in result.missing}
        self.ended = result.verdict == "done"

    def teardown(self):
        """Doing just what `missing` says must end in `done`."""
        if not hasattr(self, "lead"):
            return
        if not self.ended:
            self.check(finish=True)
        for _ in range(12):
            result = self.lead.check(finish=True, done=self.hurries)
            if result.verdict == "done":
                return
            for item in result.missing:
                self.do(item)
        raise AssertionError(f"A dead end:\n{result.text}")

    def do(self, item):
        lead = self.lead
        for locator in item.locators:
            if refusal := lead.refusal(locator):
                # An earlier item of the same verdict may have made this one needless.
                assert item.id not in lead.missing(), refusal.message
        if item.question:
            lead.note("answer", "Yes", settles=[item.id])
        elif item.id.startswith("diff:"):
            self.edit(next(name for name in NAMES if f"{name}.py" in item.text), commit=False)
        elif item.id == "check":
            run_and_record(self.project.root, CHECK)
        elif item.id == "edits":
            lead.note("decision", "These belong to it", *item.locators)
        elif item.id != "pulled":
            lead.note("fact", "So", "waypost.yaml", quote="barren_reads", settles=[item.id])


def test_no_sequence_of_calls_ends_in_a_dead_end_or_finishes_on_stale_evidence(repo):
    size = settings(
        max_examples=sized(8, 150), stateful_step_count=sized(12, 25), suppress_health_check=list(HealthCheck)
    )
    # One repository for all sequences, since starting its index would cost more than any of them.
    project = repo({})
    run_state_machine_as_test(lambda: Work(project), settings=size)


def test_a_side_branch_that_is_merged_while_the_task_edits_is_drift(repo):
    work = Work(repo({}))
    work.start(freshness="precise", kind="change", stage=1)
    work.merge_a_colleagues_change("a")
    assert work.lead.check(finish=True).verdict == "stale"
