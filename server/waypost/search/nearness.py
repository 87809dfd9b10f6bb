"""How near two places in a tree are."""


def shared_depth(one: str, other: str) -> int:
    """How many names two paths have in common, from the root on."""
    depth = 0
    for mine, theirs in zip(one.split("/"), other.split("/"), strict=False):
        if mine != theirs:
            break
        depth += 1
    return depth
