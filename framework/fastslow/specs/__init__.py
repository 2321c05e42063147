"""The spec compiler: YAML, then SymPy, then arrays."""
