"""From source texts to a `Program`, in five passes: merge, resolve, check, lay out, lower. No I/O."""
