from ._quality import measure_files as measure_files
from ._segments import SegmentedFile as SegmentedFile
from ._segments import segment_files as segment_files
