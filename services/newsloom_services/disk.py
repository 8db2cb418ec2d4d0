"""Whether the data folder's disk is full, which NATS does not tell its clients."""

import shutil
from pathlib import Path

# With less than this free, the next batch or two may not fit.
FULL_BYTES = 4 << 20
# With this much, it is worth starting again.
ROOM_BYTES = 32 << 20


def disk_fault(folder: Path, needed: int = FULL_BYTES) -> str:
    """In words, or empty if there is room or no such folder."""
    try:
        free = shutil.disk_usage(folder).free
    except OSError:
        return ""
    if free >= needed:
        return ""
    return f"the disk of {folder} is full: free {ROOM_BYTES >> 20} MiB or more"
