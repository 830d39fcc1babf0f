"""A tour of all that the page does with built-in agents. The kernels that it compiles are those that the site gets.

`python -m polystack.web.site.tour PART FOLDER` makes one part of the tour, and writes its kernels there as object files.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from polystack.agents.sources.lookup import source_of
from polystack.errors import InputError
from polystack.game.families.warm_up import warm_up_engine
from polystack.game.game import Game
from polystack.game.rules import RULE_SETS, Rules
from polystack.kernels.wasm import emit
from polystack.web.boards import jobs
from polystack.web.boards.recording import Recording

PARTS = 2  # the usual boards, and those whose rows need wider lanes; they can run side by side

_WIDE = 20
_AGENTS = ("best", "best@1", "ctr1", "ctr2", "dt10", "greedy")  # one of each kind


def _rule_sets(part: int) -> Iterator[Rules]:
    """A kernel's types depend on the family, on the type of a lane, and on whether there is a preview or a score."""
    for usual in map(Rules, RULE_SETS):
        with suppress(InputError):  # from a family that fixes one of these settings
            rules = usual.replace(width=_WIDE) if part else usual
            if not part or rules.family.lane_type(rules) != usual.family.lane_type(usual):
                yield rules
                yield rules.replace(preview=1)
                yield rules.replace(score="nes")


def _visit(name: str, rules: Rules) -> None:
    """The agent plays, gives its reasons, and reviews the replay of a random player."""
    agent = source_of(name).load(rules)
    game = Game(rules, 0)
    jobs.join(agent, game)
    jobs.play(agent, game.copy(), moves=1, seconds=0, logged=1)
    jobs.explain(agent, game.copy(), has_held=False)
    recording = Recording()
    recording.add("ctr1", jobs.play(source_of("ctr1").load(rules), game, moves=1, seconds=0, logged=1).log)
    replay = recording.to_recorded(game, None)
    jobs.price(agent, replay, 0, 1)


def make_tour(part: int) -> None:
    for rules in _rule_sets(part):
        warm_up_engine(rules)
        for name in _AGENTS:
            if source_of(name).can_play(rules.family):
                _visit(name, rules)


def main(part: int, folder: Path) -> None:
    make_tour(part)
    for name, compiled in emit.compiled_entries().items():
        emit.emit_object(name, compiled, folder / f"{name}.o")
        (folder / f"{name}.json").write_text(json.dumps(emit.result_of(compiled)))


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
