"""How quickly the page answers: from a key to the frame that shows it, and with 20 matches at once.

With --cold, the kernel cache starts empty, and keys are also timed while an agent compiles.
"""

import asyncio
import json
import os
import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from page_driver import browser, open_page, server, wait_until
from websockets.asyncio.client import connect

KEYS = 200
MATCHES, CROWD_SECONDS = 20, 10
KEY_TARGET_MS, STALL_MS = 50, 1000
TALL = "height=60&seed=1&a=manual&b=best"  # a person's piece takes over half a minute to come down
VERSUS = "rules=versus&seed=1&a=manual&b=best"  # here it takes 20 s, and garbage rises only when it locks

# Renderers run in the order of their arrival, so this one runs after the board is drawn. The message that it posts
# is delivered when the browser has finished the frame.
STOPWATCH = """() => {
    window.delays = [];
    let pressed, column;
    addEventListener("keydown", (event) => {
        [pressed, column] = [event.timeStamp, store.state.frame.boards[0].falling.column];
    }, true);
    store.onRender((match, frame) => {
        if (!pressed || frame.boards[0].falling.column === column) return;
        const [start, channel] = [pressed, new MessageChannel()];
        pressed = null;
        channel.port1.onmessage = () => window.done(delays.push(performance.now() - start));
        channel.port2.postMessage(null);
    });
    window.done = () => {};
}"""
SHOWN = "count => new Promise(resolve => { window.done = resolve; if (delays.length >= count) resolve() })"


def report(name, delays):
    cuts = statistics.quantiles(delays, n=20, method="inclusive")
    print(f"{name:<44}{len(delays):>7}{cuts[9]:>9.1f}{cuts[18]:>9.1f}{max(delays):>9.1f}")
    return cuts[18]


def time_keys(chromium, address, speed, status, link=TALL):
    """Milliseconds from each key to its frame, for as long as the other board has this status."""
    page = open_page(chromium, f"{address}?{link}&speed={speed}")
    wait_until(page, f"frame.boards[1].status === '{status}'")
    page.keyboard.press("Enter")
    wait_until(page, "!frame.paused")
    page.evaluate(STOPWATCH)
    pauses = random.Random(0)
    for count in range(1, KEYS + 1):
        time.sleep(pauses.uniform(0, 0.02))  # so that keys fall anywhere between two frames
        page.keyboard.press("ArrowLeft" if count % 2 else "ArrowRight")
        page.evaluate(SHOWN, count)
        other = page.evaluate("store.state.frame.boards[1]")
        if other["status"] != status:
            break
    delays = page.evaluate("delays")
    page.goto("about:blank")
    return delays, other["rate"]


async def one_of_a_crowd(address, seed):
    """Press five keys a second beside a board that runs flat out. Return the keys' delays, and that board's waits."""
    setup = {"height": 60, "seed": str(seed), "controllers": ["manual", "best"], "speed": "max"}
    async with connect(address.replace("http", "ws") + "ws", origin=address.rstrip("/"), proxy=None) as socket:
        await socket.send(json.dumps({"type": "hello", "setup": setup}))
        await socket.send(json.dumps({"type": "pause", "paused": False}))
        delays, advances, pieces, pressed, column = [], [time.perf_counter()], 0, None, None
        next_key = advances[0] + seed / MATCHES / 5
        async for text in socket:
            message, now = json.loads(text), time.perf_counter()
            if message["type"] != "frame" or message["paused"]:
                continue
            person, agent = message["boards"]
            if agent["pieces"] != pieces:
                pieces = agent["pieces"]
                advances.append(now)
            if pressed and person["falling"]["column"] != column:
                delays.append(1000 * (now - pressed))
                pressed = None
            if not pressed and now > advances[0] + CROWD_SECONDS:
                return delays, [1000 * (later - earlier) for earlier, later in pairwise([*advances, now])]
            if not pressed and now >= next_key:
                pressed, column, next_key = now, person["falling"]["column"], now + 0.2
                await socket.send(
                    json.dumps({"type": "key", "board": 0, "key": "left" if len(delays) % 2 else "right"})
                )
    raise SystemExit("the server closed a connection")


async def crowd(address):
    results = await asyncio.gather(*(one_of_a_crowd(address, seed) for seed in range(MATCHES)))
    return [[value for result in results for value in result[part]] for part in (0, 1)]


def main():
    cold = "--cold" in sys.argv
    with (
        tempfile.TemporaryDirectory() as cache,
        browser() as chromium,
        server(env=os.environ | {"POLYSTACK_CACHE": cache} if cold else None) as address,
    ):
        print(f"{'milliseconds':<44}{'count':>7}{'median':>9}{'95%':>9}{'most':>9}")
        if cold:
            report("key to frame, other agent compiling", time_keys(chromium, address, "1", "loading")[0])
        calm = report("key to frame, other board at your pace", time_keys(chromium, address, "you", "playing")[0])
        delays, rate = time_keys(chromium, address, "max", "playing")
        busy = report("key to frame, other board flat out", delays)
        fight = report(
            "key to frame, versus, best at 30 pieces/s", time_keys(chromium, address, "30", "playing", VERSUS)[0]
        )
        with ThreadPoolExecutor(1) as pool:  # Playwright has this thread's event loop
            keys, waits = pool.submit(asyncio.run, crowd(address)).result()
        report(f"{MATCHES} matches: key to the server's answer", keys)
        report(f"{MATCHES} matches: wait of a flat-out board", waits)
    print(f"\nFlat out ({rate:,.0f} pieces a second), the 95th percentile is {busy / calm:.2f} times the calm one.")
    print(f"Under {KEY_TARGET_MS} ms at the 95th percentile: {'yes' if max(busy, fight) < KEY_TARGET_MS else 'NO'}")
    print(f"No wait over {STALL_MS} ms with {MATCHES} matches: {'yes' if max(keys + waits) < STALL_MS else 'NO'}")


if __name__ == "__main__":
    main()
