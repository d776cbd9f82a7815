"""Measures size and time beside spirv-opt. `tools/benchmark` runs it."""
