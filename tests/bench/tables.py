"""Labelled tables of several kinds, for timing the classifiers."""
import csv
import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inputs import planted_log
from sites import Site, imported

ROWS = 23_242  # the size of the ensemble paper's log
ATTRIBUTES = 13
CLOUDS = 8

# Of the daypart target's features, those that say most about a session.
SESSION_FEATURES = [
    "hits", "page_views", "pace", "pace_variation", "bytes_per_hit", "asset_share",
    "referred_share", "error_share", "entry_depth", "entry_kind", "entry_source", "entry_section",
    "weekday",
]


@dataclass
class Table:
    """Columns of texts, with "" for a missing value. The last column is the class."""
    name: str
    columns: list[list[str]]
    numeric: list[bool]

    def write_arff(self, folder: Path) -> Path:
        lines = [f"@relation {self.name}"]
        for index, (column, numeric) in enumerate(zip(self.columns, self.numeric)):
            kind = "numeric" if numeric else "{" + ",".join(sorted(set(column) - {""})) + "}"
            lines.append(f"@attribute a{index} {kind}")
        lines += ["@data", *(",".join(cell or "?" for cell in row) for row in zip(*self.columns))]
        path = folder / f"{self.name}.arff"
        path.write_text("\n".join(lines) + "\n")
        return path


def sessions(site: Site) -> Table:
    """A site's last sessions, and whether each began in the forenoon. Many rows are equal."""
    exported = site.run("export", "sessions", "--target=daypart")
    found = list(csv.DictReader(io.StringIO(exported)))[-ROWS:]
    columns = [[row[name] for row in found] for name in [*SESSION_FEATURES, "class"]]
    return Table("sessions", columns, [not any(cell[:1].isalpha() for cell in column)
                                       for column in columns])


def mixture(name: str, numeric: int, rows: int) -> Table:
    """Two classes share the overlapping clouds. The attributes after the first `numeric` are cut
    into 3 to 12 names. Hardly two rows are equal."""
    random = np.random.default_rng(1)
    clouds = random.integers(CLOUDS, size=rows)
    centres = random.normal(size=(CLOUDS, ATTRIBUTES))
    points = centres[clouds] + random.normal(size=(rows, ATTRIBUTES))
    columns = [[f"{value:.3f}" for value in axis] for axis in points.T[:numeric]]
    for axis in points.T[numeric:]:
        cuts = np.linspace(-1.5, 1.5, random.integers(2, 12))
        columns.append([f"v{value}" for value in np.digitize(axis, cuts)])
    columns.append([f"c{cloud % 2}" for cloud in clouds])
    return Table(name, columns, [index < numeric for index in range(ATTRIBUTES + 1)])


def mostly_numeric(rows: int = ROWS) -> Table:
    return mixture("numeric", 11, rows)


def mostly_nominal() -> Table:
    return mixture("nominal", 2, ROWS)


def three_kinds(binary: Path, scratch: Path) -> list[Path]:
    """ARFF files of two classes, each named for its kind."""
    with imported(binary, scratch, planted_log()) as site:
        tables = [sessions(site), mostly_numeric(), mostly_nominal()]
    return [table.write_arff(scratch) for table in tables]
