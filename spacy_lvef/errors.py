"""The one kind of error that users are shown."""


class LvefError(ValueError):
    """Bad input or a bad model. The message is one line, names the cause and quotes no note text."""
