"""cleopatra's import as a contender, for the jobs that time it."""
import json
import shutil
import subprocess
from pathlib import Path

from derived import count_lines
from measure import Contender

DATABASE = "cleopatra.db"


def hits_in(binary: Path, database: Path) -> int:
    status = subprocess.check_output([binary, "get", "--db", database, "/v1/status"])
    return int(json.loads(status)["hits"])


def importing(binary: Path, log: Path, name: str = "cleopatra",
              into: Path | None = None) -> Contender:
    """The import of `log` into a new database, or into a copy of `into`."""
    hits = count_lines(log) + (hits_in(binary, into) if into else 0)

    def copy_database(folder: Path) -> None:
        if into:
            subprocess.run(["sync", shutil.copy(into, folder / DATABASE)], check=True)

    return Contender(name, [binary, "import", "--db", DATABASE, log],
                     lambda folder: hits_in(binary, folder / DATABASE) == hits,
                     prepare=copy_database)
