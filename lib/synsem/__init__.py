"""Sentence autoencoders that keep syntax apart from content."""
