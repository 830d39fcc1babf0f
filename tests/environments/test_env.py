import copy
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import oracle
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence

import polystack
import polystack.gym
from polystack import IllegalMoveError, InputError

NAMES = ["Tower", "Farady", "Classic"]
PENTOMINOES = Path(__file__).parents[2] / "examples" / "pentominoes.txt"
SETTINGS = [
    ("Classic", {}),
    ("Classic", {"width": 3, "height": 4}),
    ("Classic", {"width": 4, "height": 8}),
    ("Classic", {"width": 16, "height": 6}),
    ("Classic", {"width": 32, "height": 5}),
    ("Classic", {"width": 5, "height": 9, "pieces": PENTOMINOES}),
    ("Farady", {"height": 7}),
    ("Tower", {"width": 3, "max_pieces": 25}),
    ("Tower", {"width": 32, "max_pieces": 25, "pieces": PENTOMINOES}),
]


def make(name="Classic", **settings):
    return gymnasium.make(f"polystack/{name}-v0", **settings)


def grid(position, rows):
    if position.ceiling is not None:
        return [[int((x, y) in position.cells) for x in range(position.width)] for y in range(rows)]
    base = max(0, max(position.heights()) - rows)
    return [[int(base + y < height) for height in position.heights()] for y in range(rows)]


def pieces_dealt(env, seed, count=40):
    env.reset(seed=seed)
    letters = ""
    for _ in range(count):
        letters += env.piece
        env.step(0)
    return letters


@pytest.mark.parametrize("observation", ["board", "afterstates"])
@pytest.mark.parametrize("name", NAMES)
def test_check_env_passes_without_a_warning(name, observation):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(name, observation=observation))


@pytest.mark.parametrize(("name", "settings"), SETTINGS)
def test_boards_masks_and_rewards_agree_with_the_oracle(name, settings):
    env, rng = make(name, **settings), np.random.default_rng(0)
    rules, ended = env.rules, True
    for _ in range(150):
        if ended:
            seen, info = env.reset(seed=int(rng.integers(1000)))
            position = oracle.Position(rules.width, rules.height)
        drawing = rules.pieces[seen["piece"]].drawing()
        legal = [degrees // 90 * rules.width + column - 1 for column, degrees in position.distinct_moves(drawing)]
        assert np.flatnonzero(info["action_mask"]).tolist() == np.flatnonzero(env.action_masks()).tolist() == legal
        action = int(rng.choice(legal))
        landing = position.drop(drawing, (action % rules.width + 1, action // rules.width * 90))
        seen, reward, terminated, truncated, info = env.step(action)
        after = position if landing.overflows else landing.after()
        growth = max(after.heights()) - max(position.heights())
        assert reward == (len(landing.cleared_rows()) if rules.clears else -growth)
        assert (terminated, truncated) == (landing.overflows, info["pieces"] == rules.max_pieces)
        assert seen in env.observation_space
        assert seen["board"].tolist() == grid(after, len(seen["board"]))
        assert (info["height"], env.board.heights.tolist()) == (max(after.heights()), after.heights())
        assert np.count_nonzero(env.board.cells) == len(after.cells)
        position, ended = after, terminated or truncated


@pytest.mark.parametrize(("name", "settings"), SETTINGS)
def test_each_afterstate_tells_what_its_action_does_masked_or_not(name, settings):
    env, rng = make(name, observation="afterstates", **settings), np.random.default_rng(1)
    rules, ended, losers = env.rules, True, 0
    for _ in range(30):
        if ended:
            seen, _ = env.reset(seed=int(rng.integers(1000)))
            position = oracle.Position(rules.width, rules.height)
        assert seen in env.observation_space
        drawing = rules.piece(env.piece).drawing()
        for action in rng.choice(env.action_space.n, 4):
            landing = position.drop(drawing, env.move_of(action))
            assert dict(zip(rules.features, seen["features"][action], strict=True)) == oracle.features(landing)
            assert seen["loses"][action] == landing.overflows
        losers += seen["loses"].sum()
        seen, _, terminated, truncated, _ = env.step(action)
        assert terminated == landing.overflows
        position, ended = landing.after(), terminated or truncated
    assert (losers > 0) == rules.clears


def test_a_masked_action_makes_the_nearest_legal_move():
    env = make(pieces="i")
    env.reset(seed=0)
    assert [env.move_of(action) for action in (6, 9, 29, 39)] == [(7, 0), (7, 0), (7, 0), (10, 90)]
    assert env.step(29)[0]["board"][0].tolist() == [0] * 6 + [1] * 4
    assert env.action_of((10, 270)) == 19
    narrow = make(pieces="i", width=3)
    narrow.reset(seed=0)
    assert narrow.move_of(2) == (3, 90)


@pytest.mark.parametrize("name", NAMES)
def test_an_upright_i_is_legal_at_either_wall(name):
    env = make(name, pieces="i")
    env.reset(seed=0)
    width = env.rules.width
    for action in (width, 2 * width - 1):
        assert env.action_masks()[action]
        seen, *_ = env.step(action)
    assert seen["board"].sum(axis=0).tolist() == [4, *[0] * (width - 2), 4]


@pytest.mark.parametrize("full_rows", [(0,), (0, 1), (0, 2), (0, 3), (1, 2, 3), (0, 1, 3), (0, 1, 2, 3)])
def test_cleared_rows_are_paid_exactly_once(full_rows, tmp_path):
    rows = ["##" if y in full_rows else "#." for y in reversed(range(4))]
    (tmp_path / "pieces.txt").write_text("a   i\n" + "".join(f"{row}  #\n" for row in rows))
    env = make(width=3, pieces=tmp_path / "pieces.txt")
    seed = next(seed for seed in range(100) if pieces_dealt(env, seed, 3) == "aii")
    env.reset(seed=seed)
    steps = [env.step(action) for action in (0, 2, 0)]
    assert [step[1] for step in steps] == [0, len(full_rows), 0]
    assert steps[-1][-1]["lines"] == len(full_rows)


@pytest.mark.parametrize("seed", [0, 1, 2**63 - 1])
def test_a_seed_deals_the_pieces_of_that_game(seed):
    game = polystack.Game("tower", seed)
    for n, letter in enumerate(pieces_dealt(make("Tower"), seed)):
        assert letter == game.piece == "ojlszi"[oracle.draw(seed, 0, n, 6)]
        game.play((1, 0))


@pytest.mark.slow
def test_two_live_games_and_another_process_get_the_same_pieces():
    first, second = make("Tower"), make("Tower")
    first.reset(seed=0), second.reset(seed=0)
    assert all(first.step(0)[0]["piece"] == second.step(5)[0]["piece"] for _ in range(40))
    code = (
        "import gymnasium; env = gymnasium.make('polystack.gym:polystack/Tower-v0'); env.reset(seed=0); env.reset()\n"
        "for _ in range(40): print(env.piece, end=''); env.step(0)"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed == pieces_dealt(first, None)


def test_resets_without_a_seed_give_new_games():
    env = make("Tower")
    games = [pieces_dealt(env, seed) for seed in (0, None, None, 1, None)]
    games += [pieces_dealt(make("Tower"), None) for _ in range(2)]
    assert len(set(games)) == len(games)


@pytest.mark.parametrize("earlier_seed", [0, 1, None])
def test_a_generator_that_is_set_decides_the_next_games_whatever_came_before(earlier_seed):
    fresh, used = make("Tower"), make("Tower")
    used.reset(seed=earlier_seed)
    for env in (fresh, used):
        env.np_random = np.random.default_rng(5)
    assert [pieces_dealt(used, None) for _ in range(2)] == [pieces_dealt(fresh, None) for _ in range(2)]
    assert used.np_random_seed == -1


@pytest.mark.parametrize("observation", ["board", "afterstates"])
def test_nothing_seen_depends_on_the_seed_or_on_coming_pieces(observation):
    env = make("Tower", observation=observation)
    by_start = {}
    for seed in range(80):
        start = pieces_dealt(env, seed, 2)
        seen = env.reset(seed=seed), env.step(3)
        assert data_equivalence(by_start.setdefault(start, seen), seen, exact=True)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("name", NAMES)
def test_a_copy_continues_identically_and_leaves_the_original_alone(name, clone):
    def go_on(env):
        return [(env.step(action), env.render()) for action in (4, 17, 8)], env.reset()

    env = make(name, render_mode="ansi")
    env.reset(seed=5)
    env.step(11)
    before, copied = env.render(), go_on(clone(env))
    assert env.render() == before
    assert data_equivalence(go_on(env), copied, exact=True)


def test_the_librarys_agents_play_the_same_game_in_it():
    env = make(height=8)
    agent, ended, total = polystack.load_agent("ctr4", env.rules), False, 0
    env.reset(seed=3)
    while not ended:
        _, reward, ended, _, _ = env.step(env.action_of(agent.choose(env.board, env.piece)))
        total += reward
    assert total == polystack.play(agent, seed=3).lines[0] > 0


def test_ansi_shows_the_board_and_the_piece():
    env = make(width=4, height=4, pieces="t", render_mode="ansi")
    env.reset(seed=0)
    env.step(1)
    assert env.render() == "piece t; 1 placed, 0 lines, height 2\n....\n....\n..t.\n.ttt\n"


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_record_video_writes_a_frame_for_each_step(name, tmp_path):
    moviepy = pytest.importorskip("moviepy")
    env = gymnasium.wrappers.RecordVideo(make(name, render_mode="rgb_array"), str(tmp_path / "videos"))
    env.reset(seed=0)
    for action in range(4):
        env.step(action)
    last = env.unwrapped.render()
    env.close()
    (video,) = (tmp_path / "videos").glob("*.mp4")
    with moviepy.VideoFileClip(video) as clip:
        frames = list(clip.iter_frames())
    assert len(frames) in (4, 5)  # the length is read back from a rounded duration
    assert np.abs(frames[-1].astype(int) - last).mean() < np.abs(frames[0].astype(int) - last).mean()


@pytest.mark.parametrize("action", [-1, 40, 2**70, 1.0, "1", None, [1]])
def test_an_action_outside_the_space_is_refused_and_changes_nothing(action):
    env = make()
    env.reset(seed=0)
    with pytest.raises(IllegalMoveError, match="from 0 to 39"):
        env.step(action)
    assert env.board.pieces == 0


def test_stepping_needs_a_reset_first_and_after_the_end():
    env = make(max_pieces=1, render_mode="ansi")
    for call in (lambda: env.step(0), env.action_masks, env.render):
        with pytest.raises(ResetNeeded):
            call()
    env.reset()
    assert env.step(0)[3]
    with pytest.raises(ResetNeeded):
        env.step(0)


@pytest.mark.filterwarnings("ignore:.*render_mode")
@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("Classic", {"width": 2}, "width"),
        ("Tower", {"height": 9}, "open top"),
        ("Classic", {"observation": "pixels"}, "afterstates"),
        ("Classic", {"render_mode": "svg"}, "rgb_array"),
    ],
)
def test_a_wrong_setting_is_named(name, settings, cause):
    with pytest.raises(InputError, match=cause):
        make(name, **settings)
