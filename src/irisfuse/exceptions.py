"""Errors and warnings. Each error also inherits the built-in that a caller expects."""


class IrisfuseError(Exception):
    """The root of all irisfuse errors."""


class InputError(IrisfuseError, ValueError):
    """An argument or a parameter has a value that cannot work."""


class InputTypeError(IrisfuseError, TypeError):
    """An argument is the wrong kind of thing."""


class MissingFileError(IrisfuseError, FileNotFoundError):
    """A file or a folder does not exist."""


class UnreadableImageError(IrisfuseError, OSError, ValueError):
    """A file is not an image, is damaged, or is too large."""


class UnusableImageError(IrisfuseError, ValueError):
    """An image shows no usable iris. A stage raises it to reject a sample."""


class MissingStageError(IrisfuseError, ValueError):
    """A chain of stages cannot work without another stage."""


class MissingExtraError(IrisfuseError, ImportError):
    """An optional dependency is not installed."""


class WeightsError(IrisfuseError, OSError):
    """A network's weights cannot be had."""


class FormatError(IrisfuseError, ValueError):
    """A saved model, a template or a gallery is damaged, foreign, or beyond this version of irisfuse."""


class EncoderMismatchError(IrisfuseError, ValueError):
    """Templates come from different encoders, so their distance would mean nothing."""


class StorageError(IrisfuseError, OSError):
    """A file cannot be read or written, as when the disk is full."""


class UnknownIdentityError(IrisfuseError, KeyError):
    """An identity is not in the gallery."""

    __str__ = Exception.__str__  # KeyError would quote the message.


class DuplicateError(IrisfuseError, ValueError):
    """An eye is already enrolled under another identity."""


class RejectionWarning(UserWarning):
    """Some images were left out of fitting or enrolment."""
