"""The words and tables of a comparison, which the terminal, the report and the feedback pages share."""

import math
from collections.abc import Iterable
from itertools import groupby

from polystack.agents.usage import Usage
from polystack.arena.comparing.duels import Duel
from polystack.arena.comparing.lifetimes import shortest_sound_cap
from polystack.arena.comparing.plan import TRIAL_GAMES
from polystack.arena.comparing.ranking import Pair, Standing, Table, count_comparisons
from polystack.arena.comparing.sequential import BOUND
from polystack.arena.grading.marks import mean_name
from polystack.arena.reporting.findings import Findings
from polystack.arena.running.extras import ExtraMean
from polystack.arena.statistics import fewest_games_to_settle
from polystack.game.rules import describe_options
from polystack.translation import ENGLISH, Translator

Grid = tuple[list[str], list[list[str]]]  # headings, and rows of plain text

INTERIM = "This is an interim result: the run was stopped, and only the games that every entrant had played count."
_INFINITIES = {math.inf: "∞", -math.inf: "-∞"}
TIED_WITH = "tied with"
TEXT_COLUMNS = ("agent", "pair", "faults", TIED_WITH, "verdict", "file")  # the others hold numbers
_MEANINGS = {
    "95% interval": "where the mean of very many games probably lies.",
    "excess": "the height above a tower with no gaps, in the games without a fault.",
    "attack a piece": "the lines of attack for each piece placed.",
    "faults": "the games that ended in a crash, a timeout, or an illegal or malformed answer.",
    TIED_WITH: "the places (#) of the agents that these games cannot tell apart from this one; any gap may be luck.",
    "CPU s": "the seconds of CPU time in a game, on average.",
    "MB": "the most memory that it used.",
}


def title(findings: Findings, tells_seed: bool = True) -> str:
    rules = findings.rules
    seeds = findings.plan.seeds
    widths = ", ".join(str(each.width) for each in findings.plan.variants)
    dealt = f"from seed {seeds.start}" if tells_seed else "the same for every entrant"
    if findings.plan.sequence is not None:
        dealt = "on a fixed sequence"
    board = {"width": widths, "height": rules.height, "pieces": rules.letters}
    chosen = [f"{name} {value}" for name, value in board.items() if name not in rules.family.fixed]
    settings = ", ".join([rules.name, *chosen, *describe_options(rules)])
    return f"{settings}: {rules.family.describe_games(rules, len(seeds))}, {dealt}"


def _numbers(*values: float) -> list[str]:
    """A mean and its interval, with the decimals that the interval's width calls for."""
    known = [value for value in values if math.isfinite(value)]
    spread = round(max(known) - min(known), 12) or abs(known[0]) / 10 or 10
    decimals = min(6, max(0, 1 - math.floor(math.log10(spread))))
    return [f"{value:z,.{decimals}f}" if math.isfinite(value) else _INFINITIES[value] for value in values]


def marks_grid(findings: Findings) -> Grid:
    rows = [
        [str(mark.place or ""), mark.agent, f"{mark.points:.1f}", findings.files[mark.agent].name]
        for mark in findings.marks
    ]
    return ["place", "agent", "points", "file"], rows


def choices_of_files(findings: Findings) -> list[str]:
    return [f"{name}: graded {file.name}. {file.reason}" for name, file in findings.files.items() if file.others]


def ranking_grid(table: Table, score: str, whole: Findings | None = None) -> Grid:
    """The table of the `whole` comparison also has what entrants used, and a row for each that could not play."""
    places = {standing.agent: standing.place for standing in table.ranking if standing.place}
    headings = [
        "#",
        "agent",
        mean_name(score),
        "95% interval",
        "excess",
        "attack a piece",
        "games",
        "censored",
        "faults",
        TIED_WITH,
        "CPU s",
        "MB",
    ]
    usage = whole.usage if whole else {}
    unplayed = whole.unplayed if whole else {}
    rows = [_ranking_row(standing, places, usage.get(standing.agent)) for standing in table.ranking]
    rows += [
        [{"agent": name, "faults": "could not play"}.get(heading, "") for heading in headings] for name in unplayed
    ]
    used = [column for column in range(len(headings)) if any(row[column] for row in rows)]
    return [headings[column] for column in used], [[row[column] for column in used] for row in rows]


def legend(findings: Findings) -> dict[str, str]:
    """What the columns of the rankings mean, by heading. It has only those that some ranking shows."""
    shown = set(ranking_grid(findings, findings.score, findings)[0])
    shown.update(*(ranking_grid(table, findings.score)[0] for table in findings.by_width.values()))
    meanings = {heading: meaning for heading, meaning in _MEANINGS.items() if heading in shown}
    if findings.is_class and TIED_WITH in meanings:
        meanings[TIED_WITH] += " Places and points still follow the scores."
    return meanings


def _ranking_row(standing: Standing, places: dict[str, int], usage: Usage | None) -> list[str]:
    return [
        str(standing.place or ""),
        standing.agent,
        *mean_and_interval(standing),
        excess_of(standing),
        "" if standing.attack is None or standing.elo is not None else f"{standing.attack:.3f}",
        f"{standing.games:,}",
        f"{standing.censored:,}" if standing.censored else "",
        faults_of(standing),
        _runs({places[name] for name in standing.tied_with if name in places}, sorted(set(places.values()))),
        *([f"{usage.cpu_seconds:,.2f}", f"{usage.memory_mb:,.0f}"] if usage else ["", ""]),
    ]


def mean_and_interval(standing: Standing, words: Translator = ENGLISH) -> tuple[str, str]:
    if not math.isfinite(standing.high) and not standing.lower_bound:
        return words.numbers(_numbers(standing.mean)[0]), ""
    mean, low, high = map(words.numbers, _numbers(standing.mean, standing.low, standing.high))
    interval = words.gettext("all equal") if standing.low == standing.high else words.gettext("{low} to {high}")
    return f"≥ {low}" if standing.lower_bound else mean, interval.format(low=low, high=high)


def lead_and_interval(pair: Pair) -> tuple[str, str]:
    lead, low, high = _numbers(pair.lead, pair.low, pair.high)
    return lead, f"{low} to {high}" if math.isfinite(pair.high) else "too few games"


def excess_of(standing: Standing) -> str:
    return "" if standing.excess is None else f"{standing.excess:,.1f}"


def faults_of(standing: Standing, words: Translator = ENGLISH) -> str:
    return ", ".join(
        f"{words.numbers(f'{count:,}')} {words.message(verdict)}" for verdict, count in standing.faults.items()
    )


def _runs(chosen: set[int], places: list[int]) -> str:
    """The chosen places, written as in "#2-5, #7". `places` are all that there are, in order."""
    runs = [list(run) for is_chosen, run in groupby(places, chosen.__contains__) if is_chosen]
    return ", ".join(f"#{run[0]}-{run[-1]}" if len(run) > 1 else f"#{run[0]}" for run in runs)


def pairs_grid(pairs: Iterable[Pair]) -> Grid:
    rows = [[f"{pair.first} vs {pair.second}", *lead_and_interval(pair), verdict(pair)] for pair in pairs]
    return ["pair", "lead", "corrected interval", "verdict"], rows


def extras_grid(table: Table) -> Grid:
    """The means beside the score, with their 95% intervals. One that not every game has says how many did."""
    headings = ["agent", *(mean.extra.heading for mean in table.ranking[0].extras)]
    return headings, [[row.agent, *(_extra_cell(mean, row.games) for mean in row.extras)] for row in table.ranking]


def _extra_cell(mean: ExtraMean, games: int) -> str:
    return f"{mean} in {mean.games:,}" if 0 < mean.games < games else str(mean)


def fighters_grid(table: Table) -> Grid:
    """Each entrant's rating, and the figures that players of fights go by."""
    headings = [
        "agent",
        "Elo",
        "95% interval",
        "attack a piece",
        "attack a minute",
        "pieces a second",
        "garbage cleared",
    ]
    return headings, [_fighters_row(standing) for standing in table.ranking]


def _fighters_row(standing: Standing) -> list[str]:
    rates = standing.attack, standing.attack_per_minute, standing.pieces_per_second, standing.garbage_cleared
    texts = [
        "" if rate is None else f"{rate:,.{decimals}f}" for rate, decimals in zip(rates, (3, 1, 2, 1), strict=True)
    ]
    return [
        standing.agent,
        f"{standing.elo:+z,.0f}",
        f"{standing.elo_low:+z,.0f} to {standing.elo_high:+z,.0f}",
        *texts,
    ]


def sequential_verdict(findings: Findings) -> list[str]:
    if not (test := findings.sprt):
        return []
    first, second = findings.entrants
    lead = f"the lead of {first} over {second} is"
    verdicts = {
        "h1": f"H1 is accepted: {lead} more than {test.elo0:g} Elo.",
        "h0": f"H0 is accepted: {lead} less than {test.elo1:g} Elo.",
        None: "The games have not decided; allow more with --games.",
    }
    return [
        f"Sequential test of {test.elo0:g} against {test.elo1:g} Elo: {test.won:,} won, {test.drawn:,} drawn and "
        f"{test.lost:,} lost; log-likelihood ratio {test.llr:.2f}, with bounds of {-BOUND:.2f} and {BOUND:.2f}.",
        verdicts[test.verdict],
    ]


def duel_matrix(names: list[str], duels: Iterable[Duel]) -> Grid:
    shares = {(duel.first, duel.second): duel.share for duel in duels}
    shares |= {(second, first): 1 - share for (first, second), share in shares.items()}
    rows = [
        [f"{number}. {row}", *(f"{shares[row, column]:.1%}" if row != column else "" for column in names)]
        for number, row in enumerate(names, 1)
    ]
    return ["agent", *(f"{number}." for number in range(1, len(names) + 1))], rows


def duels_grid(duels: Iterable[Duel]) -> Grid:
    rows = [
        [
            f"{duel.first} vs {duel.second}",
            *(f"{count:,}" for count in (duel.won, duel.drawn, duel.lost)),
            f"{duel.share:.1%}",
            f"{duel.low:.1%} to {duel.high:.1%}",
            f"{duel.first_attack:.2f} : {duel.second_attack:.2f}",
        ]
        for duel in duels
    ]
    return ["pair", "won", "drawn", "lost", "share", "95% interval", "attack a piece"], rows


def verdict(pair: Pair) -> str:
    if not pair.tie:
        return "better"
    if pair.more_games is None:
        return "not settled" if pair.lead else "tie: no lead at all"
    return f"tie: about {pair.more_games:,} more games to settle"


def notes(findings: Findings) -> list[str]:
    """What a reader must know to read these figures rightly."""
    ranking = findings.ranking
    rules = findings.rules
    found = [INTERIM] if findings.is_interim else []
    if note := rules.scoring.note:
        found.append(note.format(limit=rules.max_pieces))
    if findings.duels:
        found.append(
            "Elo ratings have a mean of 0. Minutes and seconds are the game's own, and the garbage cleared is rows a game."
        )
    if findings.sprt:
        found.append("The games stopped when the test did, so the intervals lean a little towards its verdict.")
    if any(standing.censored for standing in ranking):
        found.append(
            f"A censored game was still going at the cap of {rules.max_pieces:,} pieces. Means allow for the life it "
            "had left; places and leads count only lines within the cap."
        )
        if (rules.max_pieces or 0) < (sound := max(map(shortest_sound_cap, findings.plan.variants))):
            found.append(f"This cap is too short to tell the life left well; set --max-pieces to {sound:,} or more.")
    if any(standing.lower_bound for standing in ranking):
        found.append(
            "≥ marks a lower bound: that agent died too seldom to give a mean. To tell such agents apart, make the "
            "game harder (--height 10) or longer (--max-pieces)."
        )
    if any(standing.place is None for standing in ranking):
        found.append("polystack's own agents are yardsticks: they take no place, and have no effect on the marks.")
    if findings.first_faults:
        found.append(rules.scoring.fault_rule)
    if any(standing.faults.get("timeout", 0) > TRIAL_GAMES for standing in ranking):
        found.append(
            f"An agent that times out in each of its first {TRIAL_GAMES} games forfeits the rest, as timeouts."
        )
    return found + _why_all_are_tied(findings)


def _why_all_are_tied(findings: Findings) -> list[str]:
    plan = findings.plan
    agents = len(findings.ranking)
    if plan.sequence is not None:
        return [
            "One sequence tells nothing of other pieces, so there are places, but no intervals and no settled pairs."
        ]
    least = fewest_games_to_settle(count_comparisons(agents, len(plan.variants)))
    if agents > 1 and len(plan.seeds) < least:
        return [
            f"All are tied because no lead can be settled in so few games: among {agents} agents it takes at least {least}."
        ]
    return []
