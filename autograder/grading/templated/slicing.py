"""Which of a notebook's statements a value depends on, so that it can be computed again without the others."""

from collections.abc import Iterable, Sequence

from autograder.dialects.step import ANY_NAME, Step


def needed_for(names: Iterable[str], steps: Sequence[Step], keeping: Iterable[int] = ()) -> list[int]:
    """The indices, in order, of the steps that give these names the values that they have after the last.

    The steps in `keeping` are among them in any case, with all that they need.
    """
    setting: dict[str, set[int]] = {}  # by name, the steps that made its present value

    def behind(wanted: Iterable[str]) -> set[int]:
        found: set[int] = set()
        pending = [*wanted, ANY_NAME]
        while pending:
            fresh = setting.get(pending.pop(), set()) - found
            found |= fresh
            # A function reads the notebook's variables as they are when it is called.
            pending += (name for index in fresh for name in steps[index].needs_later)
        return found

    uses = []
    for index, step in enumerate(steps):
        uses.append(behind(step.needs | (step.changes - step.replaces)))
        for name in step.changes:
            setting[name] = {index} if name in step.replaces else setting.get(name, set()) | {index}
    needed = behind(names) | set(keeping)
    for index in reversed(range(len(steps))):
        if index in needed:
            needed |= uses[index]
    return sorted(needed)
