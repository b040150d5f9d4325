"""The one kind of error that is shown to a person instead of being logged as a fault."""


class StationError(Exception):
    """Something that the user can put right. The message names the cause in plain words."""
