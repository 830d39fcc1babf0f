"""How an entry is named, and how it gets its arguments.

Numba takes a tuple apart, and passes an array as its fields. An entry reads these plain values from 8-byte slots:

    (7, array of 2 x 3)  -->  | 7 | 0 | 0 | size | item size | address | 2 | 3 | stride | stride |
"""

import struct
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np


def entry_name(kernel: Callable[..., Any], kinds: str) -> str:
    """`kinds` describes the arguments, as `kind_of` does."""
    return f"{kernel.__name__}_{zlib.crc32(f'{kernel.__module__}{kinds}'.encode()):08x}"


def array_kind(dtype: np.dtype[Any], dimensions: int, is_contiguous: bool) -> str:
    return f"{dtype.kind}{dtype.itemsize}[{dimensions}{'' if is_contiguous else ' strided'}]"


def kind_of(value: Any) -> str:
    """What the choice of an entry depends on. `emit` works out the same text from Numba's types."""
    if isinstance(value, np.ndarray):
        return array_kind(value.dtype, value.ndim, value.flags.c_contiguous)
    if isinstance(value, tuple):
        return f"{type(value).__name__}({','.join(map(kind_of, value))})"
    if isinstance(value, np.void):
        return f"record{value.itemsize}"
    if isinstance(value, bool | np.bool):
        return "bool"
    return "int64" if isinstance(value, int | np.signedinteger) else np.dtype(type(value)).name


def fill_slots(slots: list[int], value: Any) -> None:
    if isinstance(value, np.ndarray):
        slots += (0, 0, value.size, value.itemsize, _address(value), *value.shape, *value.strides)
    elif isinstance(value, tuple):
        for part in value:
            fill_slots(slots, part)
    elif isinstance(value, np.void):
        slots.append(_address(np.frombuffer(value.data, np.uint8)))
    elif isinstance(value, np.floating | float):
        slots += struct.unpack("q", np.array(value).tobytes().ljust(8, b"\0"))
    else:
        slots.append(int(value))


def _address(array: np.ndarray[Any, Any]) -> int:
    address: int = array.__array_interface__["data"][0]
    return address
