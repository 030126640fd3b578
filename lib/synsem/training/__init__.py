"""One loop for every model, with its batches, checkpoints, devices and records."""
