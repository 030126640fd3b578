"""Pure scores: no model, no corpus, no file."""
