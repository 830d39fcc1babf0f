"""The ends of the scale of skill, for a comparison's pieces."""

from polystack.arena.comparing.plan import Plan
from polystack.arena.comparing.store import Store
from polystack.arena.grading.skill import Anchors, play_anchors

_ANCHORS = "anchors"  # the key under which a store remembers them


def anchors_for(plan: Plan, store: Store) -> dict[int, Anchors]:
    """By width. The store remembers them, so a later release's stronger `best` changes no mark that has been given."""
    known = store.remembered().get(_ANCHORS, {})
    anchors = {}
    for rules in plan.variants:
        key = f"width {rules.width}, {len(plan.seeds)} games"
        if key not in known:
            known[key] = play_anchors(rules, plan.seeds, plan.sequence)
            store.remember({_ANCHORS: known})
        anchors[rules.width] = Anchors(*known[key])
    return anchors
