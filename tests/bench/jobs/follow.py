"""How far the counts lag at the end of a very busy day, when each roll-up redoes all of it."""
import re
import time
from pathlib import Path

from daemons import memory_bytes, scratch_database
from harness import Daemon, append, log_line
from measure import Row
from stream import Stream

WAVES = 16
MAX_LAG_SECONDS = 300
MAX_MEGABYTES = 512

# The daemon begins one each ten times its length, so a line can wait for eleven.
ROLL_UPS_OF_LAG = 11


def last_roll_up_seconds(daemon: Daemon) -> float:
    metrics = daemon.request("GET", "/metrics").body.decode()
    return float(re.findall(r'job_last_duration_seconds\{step="roll_up"\} (\S+)', metrics)[0])


def rows(binary: Path, scratch: Path) -> list[Row]:
    with scratch_database(scratch) as database:
        stream = Stream(database.path.with_name("access.log"))
        with database.serve(stream.log) as daemon:
            stream.pour(daemon, WAVES)
            daemon.kill()
        # A new daemon rolls up at once, where this one would pause first.
        append(stream.log, log_line(when=time.time()))
        hits = WAVES * stream.wave_lines + 1
        with database.serve(stream.log) as daemon:
            daemon.wait_hits(hits)
            seconds = last_roll_up_seconds(daemon)
            megabytes = memory_bytes(daemon, "VmHWM") / 1e6
    job, lag = f"following a day of {hits / 1e6:.0f}M hits", ROLL_UPS_OF_LAG * seconds
    return [Row(f"{job}, lag", f"{lag:.0f} s; a roll-up takes {seconds:.2f} s", "", "",
                f"under {MAX_LAG_SECONDS} s", lag < MAX_LAG_SECONDS),
            Row(f"{job}, peak memory", f"{megabytes:.0f} MB", "", "", f"under {MAX_MEGABYTES} MB",
                megabytes < MAX_MEGABYTES)]
