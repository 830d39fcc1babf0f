"""When the time for an answer is up.

The limit is on CPU time, so a busy machine changes no verdict. A program that waits uses none, so the wall clock is a
backstop, which moves out for as long as the program is seen to work:

    CPU time so far     wall time allowed
    none                the limit + 1 s          it sleeps, or waits for input because it has not flushed
    a little            50 x its CPU time
    more                10 x the limit + 1 s     it works, on a machine that is very busy
"""

from dataclasses import dataclass

from polystack.text import phrase

_GRACE_SECONDS = 1.0
_LEAST_SHARE = 1 / 50  # of a core, that a program at work is taken to get
_BACKSTOP_FACTOR = 10
_RESOLUTION = 0.02  # seconds, of the system's count of CPU time


@dataclass
class MoveClock:
    limit: float
    threads_add_up: bool = True  # or else no more is charged than the wall time
    cpu: float = 0.0
    wall: float = 0.0

    @property
    def has_overworked(self) -> bool:
        charged = self.cpu if self.threads_add_up else min(self.cpu, self.wall)
        return charged > self.limit + _RESOLUTION

    @property
    def is_idle(self) -> bool:
        return self.cpu < _LEAST_SHARE * self.wall

    @property
    def is_up(self) -> bool:
        backstop = self.limit if self.is_idle else _BACKSTOP_FACTOR * self.limit
        return self.has_overworked or self.wall > backstop + _GRACE_SECONDS

    def describe(self) -> str:
        """Why the time is up, in words that follow "the program"."""
        if self.has_overworked:
            return phrase("gave no answer within {seconds:g} s of CPU time", seconds=self.limit)
        if self.is_idle:
            return phrase("gave no answer within {seconds:g} s, and was not computing", seconds=self.limit)
        return phrase(
            "gave no answer within {wall:.1f} s, of which {cpu:.1f} s was CPU time. Is the machine overloaded?",
            wall=self.wall,
            cpu=self.cpu,
        )
