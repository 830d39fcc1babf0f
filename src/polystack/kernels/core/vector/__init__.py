"""A vector value for Numba, over LLVM's generic vectors, which it maps to whatever unit the processor has.

    heights = load(array, (row, start))          # array[row, start : start + LANES]
    where(heights > 3, heights - 1, 0)           # operators work lane by lane; a plain number fills every lane

Loads and stores are not bounds-checked, so arrays are padded to whole vectors. `>>` shifts zeros in.
"""

from polystack.kernels.core.vector.across import (
    common_bits,
    from_left,
    from_right,
    lane_bits,
    largest,
    mask_of_bits,
    rotated,
    smallest,
    total,
)
from polystack.kernels.core.vector.base import LANES, Vector, maximum, minimum
from polystack.kernels.core.vector.lanewise import (
    as_float,
    as_int16,
    as_int32,
    as_int64,
    bit_length,
    converted_for,
    count_bits,
    count_bits_by_byte,
    full_like,
    lane_width,
    reverse_bits,
    sum_bytes,
    where,
)
from polystack.kernels.core.vector.memory import (
    load,
    load_8,
    load_16,
    load_64,
    load_columns,
    load_field,
    load_like,
    load_units,
    store,
)
from polystack.kernels.core.vector.scalars import bit_count, do_not_unroll, lowest_bit

__all__ = [
    "LANES",
    "Vector",
    "as_float",
    "as_int16",
    "as_int32",
    "as_int64",
    "bit_count",
    "bit_length",
    "common_bits",
    "converted_for",
    "count_bits",
    "count_bits_by_byte",
    "do_not_unroll",
    "from_left",
    "from_right",
    "full_like",
    "lane_bits",
    "lane_width",
    "largest",
    "load",
    "load_8",
    "load_16",
    "load_64",
    "load_columns",
    "load_field",
    "load_like",
    "load_units",
    "lowest_bit",
    "mask_of_bits",
    "maximum",
    "minimum",
    "reverse_bits",
    "rotated",
    "smallest",
    "store",
    "sum_bytes",
    "total",
    "where",
]
