"""Measures memviz beside its baselines. See docs/speed.md."""
