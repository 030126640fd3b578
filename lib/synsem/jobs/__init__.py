"""Whole pieces of work: parameters, experiments, running notebooks, the report."""
