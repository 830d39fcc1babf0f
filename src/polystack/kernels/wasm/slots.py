"""How an entry is named, and how it gets its arguments.

Numba takes a tuple apart, and passes an array as its fields. An entry reads these plain values from 8-byte slots:

    (7, array of 2 x 3)  -->  | 7 | 0 | 0 | size | item size | address | 2 | 3 | stride | stride |
"""

import ctypes
import struct
import zlib
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np


def entry_name(kernel: Callable[..., Any], kinds: str) -> str:
    """`kinds` describes the arguments, as `pack` does."""
    return f"{kernel.__name__}_{zlib.crc32(f'{kernel.__module__}{kinds}'.encode()):08x}"


@cache
def array_kind(dtype: np.dtype[Any], dimensions: int, is_contiguous: bool) -> str:
    return f"{dtype.kind}{dtype.itemsize}[{dimensions}{'' if is_contiguous else ' strided'}]"


# An argument's kind, on which the choice of an entry depends, and its slots. `emit` gets the same kind from Numba's type.
Packed = tuple[str, bytes]


def pack(value: Any) -> Packed:
    if isinstance(value, np.ndarray):
        fields = (0, 0, value.size, value.itemsize, _address(value), *value.shape, *value.strides)
        return array_kind(value.dtype, value.ndim, value.flags.c_contiguous), _slots_of(*fields)
    if isinstance(value, bool | np.bool):
        return "bool", _slots_of(int(value))
    if isinstance(value, int | np.signedinteger):
        return "int64", _slots_of(int(value))
    if isinstance(value, np.void):
        return f"record{value.itemsize}", _slots_of(_address(np.asarray(value)))
    if isinstance(value, tuple):
        return _pack_once(_ByIdentity(value))
    number = np.array(value)
    return number.dtype.name, number.tobytes().ljust(8, b"\0")


def pack_tuple(values: tuple[Any, ...]) -> Packed:
    kinds, slots = zip(*map(pack, values), strict=True)
    return f"{type(values).__name__}({','.join(kinds)})", b"".join(slots)


class _ByIdentity:
    def __init__(self, values: tuple[Any, ...]) -> None:
        self.values = values

    def __hash__(self) -> int:
        return id(self.values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.values is self.values


@lru_cache(maxsize=64)
def _pack_once(key: _ByIdentity) -> Packed:
    """A policy has dozens of arrays, and is passed again and again. An array never moves while it is kept here."""
    return pack_tuple(key.values)


def _slots_of(*numbers: int) -> bytes:
    return struct.pack(f"{len(numbers)}q", *numbers)


def _address(array: np.ndarray[Any, Any]) -> int:
    """In NumPy's C interface, an array's first field is this address. Asking NumPy takes longer than most kernels."""
    return ctypes.c_size_t.from_address(id(array) + object.__basicsize__).value
