"""The one exception that bad input raises."""


class InputError(ValueError):
    """Something that the user supplied cannot be used; the message says what, where and why."""
