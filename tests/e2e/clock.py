"""Sets a daemon's time of day with libfaketime."""
import datetime as dt
import glob
import os

import pytest

# To time its releases, ASan's allocator would ask libfaketime for the time, which allocates.
ASAN_OPTIONS = "verify_asan_link_order=0:allocator_release_to_os_interval_ms=-1"


class Clock:
    """The wall clock of the daemons that are given `env`."""

    def __init__(self, path):
        libraries = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
        if not libraries:
            pytest.skip("needs libfaketime")
        self.path = path
        self.env = {"LD_PRELOAD": libraries[0], "FAKETIME_TIMESTAMP_FILE": str(path),
                    "FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1",
                    "NO_FAKE_STAT": "1", "ASAN_OPTIONS": ASAN_OPTIONS}

    def set(self, when):
        draft = self.path.with_suffix(".new")
        draft.write_text(f"{dt.datetime.fromtimestamp(when, dt.timezone.utc):%Y-%m-%d %H:%M:%S}\n")
        os.replace(draft, self.path)
