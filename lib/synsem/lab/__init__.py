"""The bench that the book's experiments run on. The library never imports it."""
