"""The parts that models are built from, and weights on disk."""
