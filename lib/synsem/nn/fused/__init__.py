"""Layers whose gradients are written by hand, for training on a CPU. Each equals a plain one."""
