"""Checked rewrites: a sentence in the requested shape with the same meaning, or a refusal and its reason."""
