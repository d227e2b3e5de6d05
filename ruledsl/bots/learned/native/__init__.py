"""The learner's native code, which numba compiles once for all games. Python imports only `records`."""
