"""A log that grows as fast as a daemon reads it, with hits that are all today's."""
import re
import time
from pathlib import Path

import numpy as np

from harness import Daemon, append
from inputs import planted_log


class Stream:
    """It comes in waves: the default planted log laid over today, each time with other visitors."""

    def __init__(self, log: Path) -> None:
        self.log = append(log, "")
        today = time.strftime("[%d/%b/%Y", time.gmtime()).encode()
        text = re.sub(rb"\[\d\d/\w{3}/\d{4}", today, planted_log().read_bytes())
        self.wave = np.frombuffer(text, np.uint8).copy()
        starts = np.append(0, np.flatnonzero(self.wave[:-1] == ord("\n")) + 1)
        self.wave_lines = len(starts)
        self.people = starts[self.wave[starts + 2] == ord(".")]  # their addresses begin with "10."

    def pour(self, daemon: Daemon, waves: int) -> None:
        """Writes each while the one before is read. Rotation keeps just those two on the disk."""
        def wait_read(count: int) -> None:
            daemon.wait_status(lambda now: now["lines"]["read"] >= before + count * self.wave_lines)

        before = daemon.get("/v1/status")["lines"]["read"]
        for number in range(waves):
            self.wave[self.people], self.wave[self.people + 1] = b"%d" % (10 + number)
            self.log.replace(f"{self.log}.1")
            self.log.write_bytes(self.wave.data)
            wait_read(number)
        wait_read(waves)
