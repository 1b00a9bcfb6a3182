"""Shows FILE in MOUNT, where each read takes 2 ms, as on a distant server. Usage: slow_mount.py FILE MOUNT"""

import os
import stat
import sys
import time

import mfusepy

LATENCY = 0.002


class SlowFile(mfusepy.Operations):
    use_ns = True

    def __init__(self, path: str) -> None:
        self.descriptor = os.open(path, os.O_RDONLY)

    def getattr(self, path: str, fh: object = None) -> dict[str, int]:
        kind = stat.S_IFDIR if path == "/" else stat.S_IFREG
        return {"st_mode": kind | 0o555, "st_nlink": 1, "st_size": os.fstat(self.descriptor).st_size}

    def read(self, path: str, size: int, offset: int, fh: int) -> bytes:
        time.sleep(LATENCY)
        return os.pread(self.descriptor, size, offset)


if __name__ == "__main__":
    mfusepy.FUSE(SlowFile(sys.argv[1]), sys.argv[2], foreground=True, ro=True, max_threads=32)
