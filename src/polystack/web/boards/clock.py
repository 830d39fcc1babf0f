"""A match's time: pause, single steps, and the beats on which the agents of both boards move."""

import asyncio
import time
from collections.abc import Callable

YOUR_PACE = "you"
FLAT_OUT = "max"
SPEEDS = (YOUR_PACE, "1", "2", "4", "10", "30", "100", "1000", FLAT_OUT)  # the numbers are pieces a second
DEFAULT_SPEED = "2"
FRAME_SECONDS = 1 / 30

_FASTEST_ONE_BY_ONE = 10  # pieces a second


class Clock:
    """At `YOUR_PACE` the beats come from `beat`, for as long as `has_person` holds."""

    def __init__(self, speed: str, has_person: Callable[[], bool]) -> None:
        self.speed = speed
        self.paused = True
        self._has_person = has_person
        self._beats = 0.0
        self._first_owed = 0  # earlier beats are owed by no one
        self._steps = 0
        self._changed = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        self.seconds_before = 0.0  # for which it had run when it was last set
        self._set_at = time.monotonic()

    @property
    def _rate(self) -> float:
        return float(DEFAULT_SPEED if self.speed in (YOUR_PACE, FLAT_OUT) else self.speed)

    @property
    def seconds(self) -> float:
        """For which it has run. A single step counts as one beat's time."""
        return self.seconds_before + (0 if self.paused else time.monotonic() - self._set_at)

    @property
    def flat_out(self) -> bool:
        return self.speed == FLAT_OUT and not self.paused

    @property
    def one_by_one(self) -> bool:
        """Whether moves come slowly enough for each to be shown before it is made."""
        return self.paused or (not self.flat_out and self._rate <= _FASTEST_ONE_BY_ONE)

    @property
    def follows_person(self) -> bool:
        return self.speed == YOUR_PACE and not self.paused and self._has_person()

    @property
    def beat_seconds(self) -> float | None:
        """How long an agent's piece takes to come down, if it is seen to."""
        return 1 / self._rate if self.one_by_one and not self.paused and not self.follows_person else None

    def set(self, *, paused: bool | None = None, speed: str | None = None) -> None:
        self.seconds_before = self.seconds
        self._set_at = time.monotonic()
        self.paused = self.paused if paused is None else paused
        self.speed = speed or self.speed
        self._beats = self._first_owed = int(self._beats)
        if self._timer:
            self._timer.cancel()
        if not self.paused and not self.flat_out:
            self._schedule_beat(asyncio.get_running_loop().time())
        self._announce()

    def _schedule_beat(self, last: float) -> None:
        loop = asyncio.get_running_loop()
        period = max(1 / self._rate, FRAME_SECONDS)
        due = max(last + period, loop.time())

        def tick() -> None:
            self._schedule_beat(due)
            if not self.follows_person:
                self.beat(max(1, self._rate * FRAME_SECONDS))

        self._timer = loop.call_at(due, tick)

    def beat(self, count: float = 1) -> None:
        self._beats += count
        self._announce()

    def step(self) -> None:
        """Pause; or if paused, let each agent place a piece, and each person's piece fall a row."""
        if self.paused:
            self._steps += 1
            self.seconds_before += 1 / self._rate
            self.beat()
        else:
            self.set(paused=True)

    def _announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def change(self) -> None:
        await self._changed.wait()

    async def sleep(self, seconds: float) -> float:
        """Wait so long without a pause, or until a single step. Return the seconds by which it woke late, up to a frame."""
        loop = asyncio.get_running_loop()
        steps = self._steps
        deadline = loop.time() + seconds
        while self._steps == steps:
            if self.paused:
                await self.change()
                deadline = loop.time() + seconds
                continue
            try:
                async with asyncio.timeout_at(deadline):
                    await self.change()
            except TimeoutError:
                return min(loop.time() - deadline, FRAME_SECONDS)
        return 0.0


class Turns:
    """The beats that one board has not used yet. A board that falls far behind does not race to catch up."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._used = int(clock._beats)

    @property
    def owed(self) -> int:
        clock = self._clock
        beats = int(clock._beats)
        most_owed = beats if clock.paused or clock.follows_person else max(2, int(clock._rate) // 2)
        self._used = min(beats, max(self._used, clock._first_owed, beats - most_owed))
        return beats - self._used

    def use(self, beats: int) -> None:
        self._used += min(beats, self.owed)
