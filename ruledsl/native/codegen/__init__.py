"""A program as LLVM's assembly language."""
