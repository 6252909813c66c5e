"""The measurements behind docs/findings.md: `make findings`."""
