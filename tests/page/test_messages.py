"""Every message has its Hungarian, and an error looks like one."""

import ast
import json
import re
from pathlib import Path

from playwright.sync_api import expect

import polystack
from polystack.agents import pricing
from polystack.agents.builtin.catalogue import BUILT_IN
from polystack.game.figures import ENDS
from polystack.game.rules import RULE_SETS, SETTINGS, Rules
from polystack.game.settings.kinds import Number

SOURCE = Path(polystack.__file__).parent
STATIC = SOURCE / "web" / "static"
SAME_IN_BOTH = {"rules.farady", "handling.ms", "fumen", "rules.tetrio", "rules.nes"}
REPLAY = {"format": 1, "rules": {"name": "classic"}, "moves": [["o", 1, 0]]}


def calls_in(paths, *names):
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in names:
                yield path, node


def code_of(call):
    return next((keyword.value.value for keyword in call.keywords if keyword.arg == "code"), None)


def keys_in_use():
    scripts = "".join(path.read_text("utf-8") for path in (STATIC / "js").rglob("*.js"))
    keys = set(re.findall(r'\bt\("([^"]+)"', scripts))
    keys |= set(re.findall(r'data-(?:text|title|label)="([^"]+)"', (STATIC / "index.html").read_text("utf-8")))
    codes = {code_of(call) for _, call in calls_in(SOURCE.rglob("*.py"), "InputError", "ReplayError")}
    keys |= {f"error.{code}" for code in codes if code}
    keys |= {f"field.{name.replace('_', ' ')}" for name, each in SETTINGS.items() if isinstance(each, Number)}
    keys |= {f"end.{end}" for end in ENDS} | {f"agent.{name}" for name in BUILT_IN}
    keys |= {f"rules.{name}{more}" for name in RULE_SETS for more in ("", ".more")}
    keys |= {f"value.{feature}" for name in RULE_SETS for feature in Rules(name).features}
    units = [pricing.WASTE, pricing.RISK, pricing.ATTACK, pricing.SCORE, pricing.RANK]
    return keys | {f"{kind}.{unit}" for kind in ("cost", "unit") for unit in units}


def test_every_message_has_its_hungarian(visit):
    english, hungarian = visit().page.evaluate(
        "async () => [(await import('./js/language/en.js')).en, (await import('./js/language/hu.js')).hu]"
    )
    assert not keys_in_use() - hungarian.keys()
    assert english.keys() == hungarian.keys()
    assert {key for key in english if english[key] == hungarian[key]} == SAME_IN_BOTH
    for key, text in english.items():
        assert set(re.findall(r"\{\w+\}", text)) == set(re.findall(r"\{\w+\}", hungarian[key])), key


def test_every_refusal_of_the_server_has_a_code():
    calls = list(calls_in((SOURCE / "web").rglob("*.py"), "InputError"))
    uncoded = {path.name for path, call in calls if not code_of(call)}
    assert len(calls) > 10 and uncoded == {"startup.py", "roster.py"}  # each also has errors for the terminal
    assert sum(path.name == "roster.py" and not code_of(call) for path, call in calls) == 1


def send_file(tab, name, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    tab.page.set_input_files("#replay-file", {"name": name, "mimeType": "text/plain", "buffer": data})


def test_a_file_that_is_no_replay_is_named_in_an_error_that_stays(visit, no_gravity):
    tab = visit(fake_clock=True)
    others = {"a.png": b"\x89PNG\r\n\x1a\n\0\xff", "<b>.txt": b"hello", "comparison.json": {"ranking": [], "seed": 1}}
    for name, content in others.items():
        tab.start()
        send_file(tab, name, content)
        expect(tab.page.locator("#problem p").first).to_have_text(f"{name} is not a replay.")
        tab.until("frame.paused")
    for _ in range(2):
        tab.sync()  # The page takes a long silence for a lost connection.
        tab.page.clock.fast_forward(5000)
    expect(tab.page.get_by_role("alert").filter(has_text="not a replay")).to_be_visible()
    tab.press("Escape")
    expect(tab.page.locator("#problem")).to_be_hidden()


def test_errors_are_in_hungarian_and_follow_the_language(visit):
    tab = visit("rules=tower&height=5&pieces=x&seed=x&speed=77&a=ctr2&b=who", locale="hu")
    expected = [
        "A link egy részét nem lehetett követni.",
        "A toronynak nem adható meg magasság.",
        "Az elemeket az ojlszit betűivel add meg.",
        re.compile("^A kezdőérték csak egész szám lehet"),
        "Nincs ilyen tempó.",
        "ctr2 nem játszik ilyen szabályokkal.",
        "Ezen a kiszolgálón nincs ilyen ágens: who.",
    ]
    expect(tab.page.locator("#problem p")).to_have_text(expected)
    replays = {
        "Szabálytalan lépés van benne: 1. lépés.": REPLAY | {"moves": [["o", 10, 0]]},
        "A lépései nem azt az eredményt adják, amelyet állít.": REPLAY | {"result": {"lines": 5}},
        "A polystack újabb változata készítette.": REPLAY | {"format": 99},
        "A szélesség csak egész szám lehet, 3 és 32 között.": REPLAY | {"rules": {"name": "classic", "width": 1}},
    }
    for message, replay in replays.items():
        send_file(tab, "x.json", replay)
        expect(tab.page.locator("#problem p")).to_have_text(["x.json nem nyitható meg.", message])
    tab.page.get_by_label("Switch to English").press("Enter")
    expect(tab.page.locator("#problem p").first).to_have_text("x.json cannot be opened.")


def test_set_up_settings_and_a_replays_player_are_in_hungarian(visit):
    tab = visit(locale="hu")
    tab.press("e", "ArrowUp", "ArrowUp", "Space")
    expect(tab.page.locator("#editor-text")).to_have_text("Ez még nem játszható: teli mező alatt nem lehet üres sor.")
    tab.press("g")
    tab.page.fill("[name=pieces]", "oo")
    tab.press("Enter")
    expect(tab.page.locator("#settings-problem")).to_have_text("Ez az elem kétszer szerepel: o.")
    tab.press("Escape")
    send_file(tab, "x.json", REPLAY | {"agent": "manual, ctr2"})
    expect(tab.page.locator(".controller").first).to_have_text("Kézi, ctr2")
