"""What an agent that has a process of its own used."""

from typing import NamedTuple


class Usage(NamedTuple):
    """Of one game."""

    cpu_seconds: float
    memory_mb: float  # the most that was seen

    @staticmethod
    def over(usages: "list[Usage]") -> "Usage":
        """The mean time, and the most memory."""
        seconds, memories = zip(*usages, strict=True)
        return Usage(round(sum(seconds) / len(seconds), 3), max(memories))
