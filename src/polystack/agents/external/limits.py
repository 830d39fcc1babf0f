"""What a program may use. Importing this is quick, so the command line's help can show the defaults."""

from dataclasses import dataclass, fields

from polystack.errors import InputError

_LARGEST = 10**9


@dataclass(frozen=True)
class Limits:
    """Times are by the wall clock."""

    startup_seconds: float = 30.0  # added to the first move's time
    move_seconds: float = 2.0
    memory_mb: int = 1024  # resident, of the program and its children together; shared pages count once
    output_bytes: int = 4096  # on standard output, for one answer

    def __post_init__(self) -> None:
        for field in fields(self):
            value, may_be_zero = getattr(self, field.name), field.name == "startup_seconds"
            if not (0 < value <= _LARGEST or (may_be_zero and value == 0)):
                least = "at least 0" if may_be_zero else "above 0"
                raise InputError(f"the limit {field.name} must be {least} and at most {_LARGEST:,}, not {value}")


DEFAULT_LIMITS = Limits()
NO_LIMITS = Limits(_LARGEST, _LARGEST, _LARGEST, _LARGEST)
