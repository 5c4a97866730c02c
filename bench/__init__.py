"""Side-by-side benchmarks. docs/benchmarks.md says how they measure."""
