"""The playground's widgets. Each is a thin shell over a function that gives its HTML."""
