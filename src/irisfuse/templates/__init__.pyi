from ._block import Block as Block
from ._encoder import TemplateEncoder as TemplateEncoder
from ._encoder import compare_blocks as compare_blocks
from ._form import Form as Form
from ._template import Template as Template
