"""Loom, the project's own model. `network` holds its loss, and `model` its public calls."""
