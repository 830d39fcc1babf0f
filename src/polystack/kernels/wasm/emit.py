"""Turning the kernels that this process has compiled into WebAssembly object files.

The process must have `ENVIRONMENT`, so that Numba leaves its LLVM code unoptimised and tied to no processor.
"""

import re
from pathlib import Path
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.np.numpy_support import as_dtype

from polystack.kernels.jit import KERNELS
from polystack.kernels.wasm.slots import array_kind, entry_name

ENVIRONMENT = {"NUMBA_OPT": "0", "NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}

_TRIPLE = "wasm32-unknown-emscripten"
_FEATURES = "+simd128,+bulk-memory,+nontrapping-fptoint"


def compiled_entries() -> dict[str, Any]:
    """The result of each compilation so far, by the name of its entry."""
    return {
        entry_name(kernel.py_func, _kind_of_type(types.Tuple(arguments))): compiled
        for kernel in KERNELS
        for arguments, compiled in kernel.overloads.items()
    }


def _kind_of_type(kind: Any) -> str:
    if isinstance(kind, types.Array):
        return array_kind(as_dtype(kind.dtype), kind.ndim, kind.layout == "C")
    if isinstance(kind, types.BaseTuple):
        return f"{getattr(kind, 'instance_class', tuple).__name__}({','.join(map(_kind_of_type, kind))})"
    return f"record{kind.size}" if isinstance(kind, types.Record) else str(kind)


def result_of(compiled: Any) -> dict[str, str | None]:
    """What an entry writes: its `format` for `struct`, and the `tuple` class that the values go in, if any."""
    kind = compiled.signature.return_type
    if not isinstance(kind, types.BaseTuple):
        return {"format": "" if kind == types.none else _format_of(kind), "tuple": None}
    holder = getattr(kind, "instance_class", tuple)
    return {"format": "".join(map(_format_of, kind)), "tuple": f"{holder.__module__}:{holder.__name__}"}


def _format_of(kind: Any) -> str:
    return {"bool": "?", "int32": "i", "int64": "q", "float32": "f", "float64": "d"}[str(types.unliteral(kind))]


def _entry_code(name: str, compiled: Any) -> str:
    """A function `name(slots, result)` that loads each argument from its slot, and calls the kernel."""
    signature = compiled.signature
    kernel_type = compiled.target_context.call_conv.get_function_type(signature.return_type, signature.args)
    result_type, error_type, *argument_types = kernel_type.args
    module = ir.Module()
    kernel = ir.Function(module, kernel_type, compiled.fndesc.llvm_func_name)
    entry = ir.Function(module, ir.FunctionType(ir.IntType(32), [ir.IntType(64).as_pointer(), result_type]), name)
    slots, result = entry.args
    code = ir.IRBuilder(entry.append_basic_block())
    arguments = [
        code.load(code.bitcast(code.gep(slots, [ir.IntType(32)(number)]), kind.as_pointer()))
        for number, kind in enumerate(argument_types)
    ]
    code.ret(code.call(kernel, [result, code.alloca(error_type.pointee), *arguments]))
    return str(module)


def emit_object(name: str, compiled: Any, path: Path) -> None:
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    target = binding.Target.from_triple(_TRIPLE)
    machine = target.create_target_machine(features=_FEATURES, opt=3, reloc="pic", codemodel="default")
    module = binding.parse_assembly(_entry_code(name, compiled))
    module.triple = _TRIPLE
    module.data_layout = str(machine.target_data)
    module.link_in(binding.parse_assembly(re.sub(r"(?m)^target .*$", "", compiled.library.get_llvm_str())))
    for symbol in [*module.functions, *module.global_variables]:
        if not symbol.is_declaration and symbol.name != name:
            symbol.linkage = "internal"
    passes = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    path.write_bytes(machine.emit_object(module))
