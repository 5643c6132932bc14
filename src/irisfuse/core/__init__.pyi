from ._extras import import_extra as import_extra
from ._jit import kernel as kernel
from ._parallel import count_workers as count_workers
from ._parallel import map_chunks as map_chunks
from ._parallel import progress as progress
