"""One file per model, each reading like its equations."""
