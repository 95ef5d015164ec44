"""Time the package beside its peers: `python -m benchmarks --help`. See docs/speed.md."""
