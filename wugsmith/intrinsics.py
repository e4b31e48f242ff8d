"""The machine instructions that kernels need and numba does not offer.

`prefetch` is written in LLVM's own language, which may change; `tests/test_kernels.py` says when
it has. It only saves time, so a function that does nothing could stand in for it.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

# The arguments of `llvm.prefetch`, from LLVM's language reference.
_FOR_READING, _KEEP_IN_CACHE, _AS_DATA = 0, 3, 1


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to load `array[index]` from memory, without waiting for it. Any index is safe."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        array_value, index_value = arguments
        view = context.make_array(array)(context, builder, array_value)
        row_bytes = builder.extract_value(view.strides, 0)
        first_byte = builder.bitcast(view.data, ir.IntType(8).as_pointer())
        address = builder.gep(first_byte, [builder.mul(index_value, row_bytes)])
        int32 = ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [address.type, int32, int32, int32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], signature)
        options = [int32(_FOR_READING), int32(_KEEP_IN_CACHE), int32(_AS_DATA)]
        builder.call(function, [address, *options])

    return types.void(array, types.int64), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest of 64 bits that is set, or 64 if none is."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        is_undefined_for_zero = ir.IntType(1)(0)
        return builder.cttz(arguments[0], is_undefined_for_zero)

    return types.int64(types.uint64), generate
