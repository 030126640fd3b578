"""Named data sets: found or downloaded, verified, split and free of leaks."""
