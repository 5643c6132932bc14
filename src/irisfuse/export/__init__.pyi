from ._segments import SegmentedFile as SegmentedFile
from ._segments import segment_files as segment_files
