"""What YouTube accepts as a video's tags."""

import unicodedata
from collections.abc import Iterable

TAG_BUDGET = 500
LONGEST_TAG = 100


def tag_length(tag: str) -> int:
    """Characters as UTF-16 counts them, the stricter reading of a unit that YouTube does not document."""
    return len(tag.encode("utf-16-le", "surrogatepass")) // 2


def tag_cost(tag: str) -> int:
    """A tag with a space is counted with the quotes that YouTube puts around it."""
    return tag_length(tag) + (2 if " " in tag else 0)


def budget_used(tags: Iterable[str]) -> int:
    costs = [tag_cost(tag) for tag in tags]
    return sum(costs) + max(0, len(costs) - 1)


def tag_identity(tag: str) -> str:
    """Two tags with the same identity are duplicates, of which YouTube keeps one."""
    return " ".join(unicodedata.normalize("NFKC", tag).casefold().split())


def tag_problem(tag: str) -> str | None:
    """Why YouTube would refuse, split or silently drop this tag, if it would."""
    if not tag.strip():
        return "is empty"
    if len(tag) == 1 and ord(tag) < 256:
        return "is a single character"
    if tag_length(tag) > LONGEST_TAG:
        return f"is longer than {LONGEST_TAG} characters"
    if "," in tag or "<" in tag or ">" in tag:
        return "contains a comma or an angle bracket"
    if not tag.isprintable() and any(unicodedata.category(c) in ("Cc", "Cs") for c in tag):
        return "contains a control character"
    return None


def fitting(present: Iterable[str], wanted: Iterable[str]) -> list[str]:
    """Those of `wanted`, in order, that are valid, new and fit into the budget beside `present`."""
    present = list(present)
    seen = set(map(tag_identity, present))
    used = budget_used(present)
    added = []
    for tag in wanted:
        identity = tag_identity(tag)
        needed = used + tag_cost(tag) + bool(seen)
        if identity not in seen and needed <= TAG_BUDGET and not tag_problem(tag):
            seen.add(identity)
            added.append(tag)
            used = needed
    return added
