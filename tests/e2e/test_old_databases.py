"""A database of any earlier format opens whole. Each in databases/ was written by that version."""
import contextlib
import lzma
import sqlite3
from pathlib import Path

import pytest

from inputs import ROOT

FORMATS = sorted(folder.name for folder in (ROOT / "store" / "schema").iterdir())


def totals(db):
    days = db.items("/v1/days")
    return [sum(day[name] for day in days) for name in ("hits", "sessions", "bot_sessions")]


@pytest.mark.parametrize("version", FORMATS)
def test_it_keeps_its_hits_history_and_runs(db, version):
    """planted_site.py --seed 3 --days 14 --sessions 120 --sections 12 --groups 2, analyzed."""
    packed = Path(__file__).with_name("databases") / f"format-{version}.db.xz"
    db.path.write_bytes(lzma.decompress(packed.read_bytes()))
    db.import_lines([])
    assert totals(db) == [13276, 1949, 14]
    assert len(db.items("/v1/runs")) == 4
    assert [cluster["size"] for cluster in db.items("/v1/clusters")] == [33]

    db.import_lines([], settings={"history.window": 90})  # derives it all again from the hits
    assert totals(db) == [13276, 1949, 14]
    with contextlib.closing(sqlite3.connect(db.path)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (len(FORMATS),)
