"""Constituency parsers: the shipped span parser and the BLLIP back end."""
