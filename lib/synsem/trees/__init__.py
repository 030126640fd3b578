"""Constituency trees: brackets, merge orders, templates and edit distance."""
