"""What tools/bench measures. See docs/performance.md."""
