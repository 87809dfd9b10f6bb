"""Words a failure for a reader that may see nothing but the text."""

from collections.abc import Callable, Sequence

from waypost.model.errors import WaypostError
from waypost.model.text import and_more, clip, plural
from waypost.render.budget import MIN_BUDGET, Budget
from waypost.render.fence import inline

# Enough to show what kind of mistake it is. The others are mostly the same one.
FAULTS_SHOWN = 5


def failure_text(error: WaypostError) -> str:
    """Some clients do not pass the error flag on, so the text itself says that the call failed."""
    opening = f"Failed ({error.code}): {error.message}"
    return with_names(lambda names: f"{opening} {names}", error.candidates, Budget(MIN_BUDGET)) or opening


def failure_fields(error: WaypostError) -> dict[str, object]:
    return {"error": {"code": error.code, "message": explanation(error)}, **error.fields}


def explanation(error: WaypostError) -> str:
    """The message with its candidates, for result fields."""
    return " ".join((error.message, *([inline(error.candidates)] if error.candidates else [])))


def subject(locator: str) -> str:
    """A caller's locator, to say which of several a line is about."""
    return inline([clip(locator, 120)])


def about(locator: str, error: WaypostError) -> WaypostError:
    """The same failure, saying which locator it is about."""
    return type(error)(f"{subject(locator)}: {explanation(error)}")


def numbered(noun: str, faults: Sequence[tuple[int, WaypostError]]) -> str:
    """A line for each of the first refused items of a batch, and a count of the others."""
    lines = [f"{noun.title()} {number}: {explanation(error)}" for number, error in faults[:FAULTS_SHOWN]]
    others = len(faults) - FAULTS_SHOWN
    if others > 0:
        lines.append(f"And {plural(others, f'more {noun}')}.")
    return "\n".join(lines)


def with_names(sentence: Callable[[str], str], names: Sequence[str], budget: Budget) -> str:
    """The sentence around as many fenced names as fit, the others counted; empty if there are none, or none fits."""

    def line(count: int) -> str:
        return sentence(inline(names[:count]) + and_more(len(names) - count))

    count = budget.most(len(names), line)
    return line(count) if count else ""
