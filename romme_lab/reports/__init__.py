"""From results to claims, and from those to verdicts, tables, plots and pages."""
