"""The commands of `synsem`. Each imports what it needs, so that --help answers at once."""
