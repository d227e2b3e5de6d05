"""Programs as machine code. Nothing here loads LLVM until a function is asked for."""
