"""What a person's keys do to a piece in the air."""

from polystack.game.movement import Falling

_STEPS = {"left": (-1, 0), "right": (1, 0), "down": (0, -1)}
_SLIDES = {"left_wall": "left", "right_wall": "right", "floor": "down"}  # each repeats a step for as long as it can


def steer(falling: Falling, key: str) -> bool:
    """Return whether the wait for gravity or for the lock begins afresh."""
    before, was_resting = falling.spot, falling.resting
    step = _SLIDES.get(key, key)
    if step not in _STEPS:
        falling.rotate(clockwise=key == "rotate_clockwise")
    else:
        while falling.shift(*_STEPS[step]) and key in _SLIDES:
            pass
    return falling.spot != before and (falling.restarts_delay(was_resting) or step == "down")
