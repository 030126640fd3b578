"""What notebooks show: plots, tables, tree drawings and widgets."""
