"""The static site: its command, its games, its size, and its life with no connection."""

import json
import os
import shutil
from pathlib import Path

import pytest
from page.hosting import SUB_PATH, hosting

from polystack.game.rules import RULE_SETS, family_named, option_name

# Between them, they need each kernel for each type of argument that the page can give it.
GAMES = [
    ("ctr4", "ctr1", {"rules": "farady"}),
    ("best", "dt10", {"rules": "classic", "height": 10}),
    ("best", "bcts", {"rules": "classic", "preview": 2, "hold": True, "randomizer": "bag"}),
    ("best", "bcts", {"rules": "classic", "preview": 2, "hold": True, "randomizer": "bag", "score": "nes"}),
    ("best", "ctr2", {"rules": "classic", "width": 18, "height": 12, "score": "nes"}),
    ("best", "ctr2", {"rules": "classic", "width": 23, "height": 8}),
    ("best", "dt20", {"rules": "classic", "width": 32, "height": 6, "preview": 1}),
    ("ctr1", "dellacherie", {"rules": "classic", "width": 17, "height": 6, "pieces": "szt"}),
    ("best", "greedy", {"rules": "tower"}),
    ("best", "ctr1", {"rules": "tower", "width": 4, "randomizer": "bag"}),
    ("best", "greedy", {"rules": "tower", "width": 25, "preview": 1, "hold": True}),
    ("best", "greedy", {"rules": "tower", "width": 7, "pieces": "ijl"}),
    ("best@300", "dt10", {"rules": "guideline"}),
    ("best@300", "best@1", {"rules": "versus"}),
    ("best@1", "best@300", {"rules": "tetrio"}),
    ("best@300", "dt10", {"rules": "nes", "tap_rate": 15}),
]
FIRST_GAMES = {game[2]["rules"]: game for game in reversed(GAMES)}
PIECES = 60
SEED = 2**62 + 5

PLAY = """async setup => {
    const { getFile, send } = await import('./js/server/connection.js');
    const until = async test => { while (!test()) await new Promise(resolve => setTimeout(resolve, 20)) };
    const { state } = store, before = state.match.id;
    send('start', { setup, paused: false });
    await until(() => state.match.id !== before && state.frame?.boards.every(board => board.end));
    const faults = state.frame.boards.map(board => board.fault);
    const replays = await Promise.all([0, 1].map(async side => (await getFile(`boards/${side}`)).text()));
    const agent = state.adviser = setup.controllers[0];
    send('open_game', { board: 0 });
    await until(() => state.match.replay && state.frame);
    send('review', { board: 0, agent });
    send('advise', { board: 0, agent });
    await until(() => state.reviews[0]?.findings || state.reviews[0]?.problem);
    return { faults, replays, review: state.reviews[0] };
}"""


def options_for(settings):
    return [word for name, value in settings.items() for word in (option_name(name), value) if word is not True]


def play_on_both(tab, cli, first, second, settings):
    setup = settings | {"controllers": [first, second], "max_pieces": PIECES, "seed": str(SEED), "speed": "max"}
    there = tab.get(f"({PLAY})({json.dumps(setup)})")
    assert there["faults"] == [None, None], settings
    is_versus = family_named(settings["rules"]).has_opponent
    for side, agent in enumerate([first] if is_versus else [first, second]):
        options = [*options_for(settings), "--max-pieces", PIECES, "--seed", SEED, *["--opponent", second] * is_versus]
        Path("native.json").unlink(missing_ok=True)
        assert cli("play", "--agent", agent, *options, "--record", "native.json").status == 0
        native = json.loads(Path("native.json").read_text())
        assert json.loads(there["replays"][side])["moves"] == native["moves"], (agent, settings)
    if first != "ctr1":  # which gives no scores
        assert there["review"]["findings"]["worse"] == 0, settings


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.server_only
def test_every_rule_set_gives_the_command_lines_moves(visit, hosted, cli):
    assert FIRST_GAMES.keys() == RULE_SETS.keys()
    tab = visit(server=hosted)
    for game in FIRST_GAMES.values():
        play_on_both(tab, cli, *game)


@pytest.mark.server_only
@pytest.mark.costly
def test_every_other_kernel_gives_them_too(visit, hosted, cli):
    tab = visit(server=hosted)
    for game in GAMES:
        if game not in FIRST_GAMES.values():
            play_on_both(tab, cli, *game)


@pytest.mark.skipif(not os.environ.get("POLYSTACK_ALL_ON_SITE"), reason="it is for `make test-site`")
def test_firefox_on_the_hosted_site_gives_those_moves_too(firefox, hosted, cli):
    tab = firefox.open(hosted.address)
    for game in GAMES:
        play_on_both(tab, cli, *game)
    assert not tab.leave()


@pytest.mark.server_only
@pytest.mark.costly
def test_a_first_visit_is_small_and_the_second_needs_no_host(visit, site_root, tmp_path):
    with hosting(site_root, tmp_path / "log") as host:
        tab = visit("a=ctr2&b=ctr4&speed=max", server=host)
        tab.start()
        tab.until("a.pieces && b.pieces")
        tab.page.wait_for_function("navigator.serviceWorker.controller")
        paths = host.paths_served()
        assert sum((host.folder / (path or "index.html")).stat().st_size for path in paths) < 15e6
        assert len([path for path in paths if path.endswith(".bin")]) == 6  # no model, and nothing twice
        tab.send("start", paused=False, setup={"controllers": ["best", "ctr4"], "speed": "max"})
        tab.until("a.controller === 'best' && a.pieces > 2000")
        assert host.paths_served()[len(paths) :] == ["engine/classic-15-15x25-60.zip.bin"]
    tab = visit("a=best&b=ctr4&speed=max&seed=1", server=host)
    tab.start()
    tab.until("a.pieces > 2000")
    tab.send("start", paused=False, setup={"rules": "tower", "controllers": ["best", "greedy"], "speed": "max"})
    tab.until("match.rules === 'tower' && a.fault?.includes('needs a connection') && b.end === 'limit'")


@pytest.mark.costly
def test_the_command_sets_the_first_rules_and_keeps_the_users_files(cli, site_root):
    shutil.copytree(site_root / SUB_PATH, "site")
    Path("site/CNAME").write_text("mine")
    assert cli("site", "--out", "site", "--rules", "tower", "--width", 7).status == 0
    page = Path("site/index.html")
    assert "&quot;name&quot;: &quot;tower&quot;, &quot;width&quot;: 7" in page.read_text(encoding="utf-8")
    assert Path("site/CNAME").read_text() == "mine"
    for edited in (Path("site/css/theme.css"), page):
        edited.write_text("edited")
        run = cli("site", "--out", "site")
        assert run.status == 2 and edited.name in run.err and edited.read_text() == "edited"


def test_wrong_rules_are_refused_before_any_work(cli):
    run = cli("site", "--out", "site", "--width", 99)
    assert run.status == 2 and "width" in run.err and not Path("site").exists()
