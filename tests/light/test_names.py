"""What reading a name without its path, or without its true owner, gives."""

import pytest

from support.project import reader_in
from waypost.model.errors import Ambiguous, NotFound
from waypost.model.scope import EVERYTHING, Scope

METHOD = "    def {}(self):\n        return {!r}\n".format
AGENTS = {
    "ai/agent/abstract.py": "class AbstractAgent(Generic[T]):\n" + METHOD("run_sync", "base"),
    "ai/agent/__init__.py": "from .abstract import AbstractAgent as Base\nclass Agent(Base[T]):\n" + METHOD("go", 1),
    "ai/models.py": "from pydantic import BaseModel\nclass Model(BaseModel):\n    pass\n",
    "other/abstract.py": "class AbstractAgent:\n" + METHOD("run_sync", "other"),
    "other/base.py": "class BaseModel:\n" + METHOD("dump", "other"),
}
RUN_SYNC = "ai/agent/abstract.py#AbstractAgent.run_sync"


def place(project, text, scope=EVERYTHING):
    return str(reader_in(project, scope).read(text)[0].locator)


def test_a_member_is_found_without_its_full_name(repo):
    project = repo(AGENTS, git=False)
    for text in ("Agent.go", "ai.Agent.go", "ai.agent.Agent.go", "`Agent.go()`", "ai/agent/__init__.py#go"):
        assert place(project, text) == "ai/agent/__init__.py#Agent.go"


def test_an_inherited_member_reads_its_definition(repo):
    project = repo(AGENTS, git=False)
    for text in ("Agent.run_sync", "ai/agent/__init__.py#Agent.run_sync", "ai/agent/__init__.py#run_sync"):
        assert place(project, text) == RUN_SYNC


def test_a_base_from_a_library_is_not_taken_for_its_namesake(repo):
    with pytest.raises(NotFound):
        place(repo(AGENTS, git=False), "Model.dump")


def test_an_override_hides_the_shared_base_and_a_cycle_ends(repo):
    text = f"class A:\n{METHOD('m', 'a')}class B(A): ...\nclass C(A):\n{METHOD('m', 'c')}class D(B, C): ...\n"
    project = repo({"a.py": text + "class X(Y): ...\nclass Y(X): ...\n"}, git=False)
    assert place(project, "D.m") == "a.py#C.m"
    with pytest.raises(NotFound):
        place(project, "X.m")


def test_members_are_inherited_in_other_languages(repo):
    files = {
        "web/base.ts": "export class Base<T> {\n  save() {}\n}\n",
        "web/cart.ts": "import { Base } from './base.js'\nexport class Cart extends Base<number> {}\n",
        "shop/Entity.java": "package shop;\nclass Entity {\n  void save() {}\n}\n",
        "shop/Order.java": "package shop;\nclass Order extends Entity {}\n",
    }
    project = repo(files, git=False)
    assert place(project, "Cart.save") == "web/base.ts#Base.save"
    assert place(project, "Order.save") == "shop/Entity.java#Entity.save"


def test_a_method_that_was_removed_is_gone_although_its_class_inherits_another(repo):
    base = "class A:\n" + METHOD("m", "a")
    project = repo({"a.py": base, "b.py": "from a import A\nclass B(A):\n" + METHOD("m", "b")}, git=False)
    served = project.read_one("b.py#B.m").locator
    project.write("b.py", "from a import A\nclass B(A): ...\n")
    assert project.status(served) == "gone"


def test_namesakes_are_exact_locators_with_source_first_and_a_scope_picks_among_them(repo):
    two = f"class A:\n{METHOD('run', 1)}class B:\n{METHOD('run', 2)}"
    project = repo({"test_a.py": "def run(): ...\n", "src/deep/a.py": two}, git=False)
    for text, count in (("run", 3), ("src/deep/a.py#run", 2)):
        with pytest.raises(Ambiguous) as raised:
            place(project, text)
        assert raised.value.candidates == ("src/deep/a.py#A.run", "src/deep/a.py#B.run", "test_a.py#run")[:count]
        assert all(place(project, each) == each for each in raised.value.candidates)
    assert place(project, "run", EVERYTHING.narrow(["test_*"])) == "test_a.py#run"


@pytest.mark.parametrize("text", ["run_snyc", "runSync", "rn_sync", "Agent.run_sinc", "Agnt.run_sync"])
def test_a_near_miss_gets_the_near_name_from_within_the_scope(repo, text):
    with pytest.raises(NotFound) as raised:
        place(repo(AGENTS, git=False), text, Scope(confined=True).narrow(["ai/"]))
    assert raised.value.candidates == (RUN_SYNC,)


@pytest.mark.parametrize("name", ["add", "#add", "Router.add", "Router.#add"])
def test_a_private_member_is_found_with_or_without_its_mark(repo, name):
    project = repo({"router.ts": "class Router {\n  #add() {\n    return 1\n  }\n}\n"})
    assert project.read_one(f"router.ts#{name}").locator.startswith("router.ts#Router.%23add@")
