"""Small loops that drive any game through the functions of `abi.py`, for `test` and `diff`.

They are written as LLVM and not with numba, because each compiles in a moment, and `test` runs on every save.
"""
