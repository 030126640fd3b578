"""The errors that end a command in one line."""


class InputError(ValueError):
    """Something that the user supplied cannot be used; the message says what, where and why."""


class DivergedError(RuntimeError):
    """The loss stopped being a number."""


class ColumnError(InputError):
    """The input lacks the columns that were asked for, or leaves it open which they are."""


class MissingModelError(InputError):
    """A pretrained base model is neither on this machine nor to be downloaded."""


class EmptyCellError(InputError):
    """A row has no text in a column of sentences."""
