"""Files of named weights: `{"format": 1, "weights": {"holes": -4}}`, or just `{"holes": -4}`."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from polystack.agents.linear import MAX_WEIGHT
from polystack.errors import InputError, quoted
from polystack.files import check_format, parse_json, read_text, unique_keys, write_text

FORMAT = 1


def read_weights(path: Path) -> dict[str, float]:
    """The weights by feature. Whether the features suit the rules is for `LinearAgent` to say."""
    text = read_text(path, "weights file")
    try:
        return parse_weights(text)
    except InputError as error:
        raise InputError(f"weights file {path}: {error}") from None


def parse_weights(text: str) -> dict[str, float]:
    data = parse_json(text)
    if isinstance(data, dict):
        check_format(data.pop("format", FORMAT), FORMAT)
        data = data.get("weights", data)
    if not isinstance(data, dict) or not data:
        raise InputError('expected an object of features and their weights, such as {"holes": -4}')
    return unique_keys([(_feature(name), _weight(name, value)) for name, value in data.items()])


def _feature(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def _weight(name: str, value: Any) -> float:
    if type(value) not in (int, float) or not abs(value) <= MAX_WEIGHT:
        raise InputError(
            f"the weight of {quoted(name)} must be a number between -{MAX_WEIGHT:g} and {MAX_WEIGHT:g}, "
            f"without quotes, not {json.dumps(value):.40}"
        )
    return float(value)


def write_weights(path: Path, weights: Mapping[str, float], **notes: Any) -> None:
    """Write the file atomically. `notes`, such as how the weights were found, are kept for people to read."""
    data = {"format": FORMAT, "weights": {name: float(weight) for name, weight in weights.items()}, **notes}
    write_text(path, json.dumps(data, indent=2) + "\n")
