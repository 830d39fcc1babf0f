"""The kernels as WebAssembly, for the page that runs with no server.

    where the site is built                          in the browser, which has no Numba
    Numba's LLVM code --> `emit` --> a library  -->  `runtime` stands in for `jit`, and calls the library

The library has an *entry* for each kernel and each set of argument types. `slots` says how an entry is named and called.
"""
