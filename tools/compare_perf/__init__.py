"""The parts of tools/compare-perf."""
