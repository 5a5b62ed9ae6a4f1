"""The parts of tools/compare-gdb."""
