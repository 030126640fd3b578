"""Text: tokens, vocabularies and users' files."""
