"""One file per protocol, and the published figures as data."""
