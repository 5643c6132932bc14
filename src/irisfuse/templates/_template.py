"""One image's template."""

from dataclasses import dataclass
from typing import Any

from irisfuse.exceptions import InputTypeError

from ._form import Form


@dataclass(frozen=True, repr=False, slots=True)
class Template:
    """What an encoder keeps of an image. It stands for the image in ``compare`` and in a gallery.

    Make one with :meth:`of` or a :class:`TemplateEncoder`, store :meth:`to_bytes`, and get it back with
    :meth:`from_bytes`. It is biometric data: protect it as you would the image.

    Examples
    --------
    >>> from irisfuse import compare
    >>> from irisfuse.datasets import make_eyes
    >>> enrolled, probe = make_eyes(1, 2).images
    >>> stored = Template.of(enrolled).to_bytes()
    >>> compare(Template.from_bytes(stored), probe).match
    True
    """

    _content: bytes

    @staticmethod
    def of(image: Any, model: Any = None) -> "Template":
        """Encode an image to enrol it, by the default recogniser or a model. A poor one raises."""
        from ._encoder import TemplateEncoder

        return TemplateEncoder(model).encode_one(image)

    @classmethod
    def from_bytes(cls, content: bytes | bytearray | memoryview) -> "Template":
        """Check stored bytes, and give their template."""
        if not isinstance(content, bytes | bytearray | memoryview):
            raise InputTypeError(f"A template is read from bytes, not from {type(content).__name__}.")
        content = bytes(content)
        Form.of_bytes(content).read([content])
        return cls(content)

    def to_bytes(self) -> bytes:
        """Give the bytes, which name their format's version and their encoder."""
        return self._content

    __bytes__ = to_bytes

    @property
    def form(self) -> Form:
        """What it shares with its encoder's other templates."""
        return Form.of_bytes(self._content)

    def __repr__(self) -> str:
        return f"Template({len(self._content):,} bytes, from encoder {self.form.encoder})"
