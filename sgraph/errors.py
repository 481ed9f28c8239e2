"""The errors a user can act on. Each message names the cause and the remedy."""


class SgraphError(Exception):
    """Something failed for a reason outside the program."""


class UsageError(SgraphError, ValueError):
    """An argument makes no sense, whatever the store holds."""


class VideoError(SgraphError):
    """A file cannot be read as a video or a picture."""


class ModelError(SgraphError):
    """A model cannot be loaded, or gave no usable reply."""


class StoreError(SgraphError):
    """The database cannot be reached, read or written."""


class NotFoundError(SgraphError):
    """A name matches no clip, entity or event, or more than one."""


class FormatError(SgraphError):
    """A graph, question, rule or vocabulary file is faulty."""
