"""The soak and the check of limits, which `scripts/soak` runs. See docs/reliability.md."""
