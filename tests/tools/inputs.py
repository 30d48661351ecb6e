"""Generated logs, kept under build/inputs/ so that tests and benchmarks make each only once."""
import fcntl
import hashlib
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GENERATOR = Path(__file__).with_name("planted_site.py")
CACHE = ROOT / "build" / "inputs"


def planted_log(**options: object) -> Path:
    """The log that planted_site.py writes with these options. Its truth is beside it, as .json."""
    arguments = [f"--{name}={value}" for name, value in sorted({"seed": 1, **options}.items())]
    digest = hashlib.sha256(GENERATOR.read_bytes() + " ".join(arguments).encode()).hexdigest()
    log = CACHE / f"planted-{digest[:12]}.log"
    CACHE.mkdir(parents=True, exist_ok=True)
    with log.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not log.exists():
            unfinished = log.with_suffix(".part")
            with unfinished.open("w") as output:
                subprocess.run(
                    [sys.executable, GENERATOR, *arguments, "--truth", log.with_suffix(".json")],
                    stdout=output, check=True)
            unfinished.rename(log)
    return log
