"""Running the book, and making its report, its site and the docs' tables."""
