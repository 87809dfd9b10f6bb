"""Asks a project's rules directly, where a test is about which rules apply and not about the reply."""

from support.project import reader_in
from waypost.model.scope import EVERYTHING, Scope


def confined(*globs):
    return Scope(confined=True).narrow(globs)


def labelled(project, locator, scope=EVERYTHING):
    return reader_in(project, scope).read(locator)[0]


def applying(project, *locators, client="", scope=EVERYTHING):
    return project.workspace.rules.applying([labelled(project, each, scope) for each in locators], scope, client)


def rule_paths(project, *locators, **options):
    return [rule.passage.locator.path for rule in applying(project, *locators, **options)]


def standing(project, path, scope=EVERYTHING):
    return project.workspace.rules.standing(path, scope)


def problems(project):
    return project.workspace.rules.problems()


def doc(body="Text.\n", **keys):
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in keys.items()) + "---\n" + body
