"""Layers whose gradients are written by hand, for training in float32 on a CPU. Each equals a plain one."""
