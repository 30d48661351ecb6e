"""`evaluate`, on made-up data sets and on those that come with Weka."""
import gzip
import json
import random

import pytest

import weka

HEADER = "@relation r\n@attribute x numeric\n@attribute class {low,high}\n@data\n"
SEPARABLE = HEADER + "".join(f"{x},low\n{x + 100},high\n{x + 200},high\n" for x in range(20))


def models(db, file="-", *arguments, **options):
    rows = json.loads(db.run("evaluate", file, "--json", *arguments, **options).stdout)["items"]
    return {row["model"]: {**row, "build_seconds": None} for row in rows}


def noise():
    rng = random.Random(1)
    return HEADER + "".join(f"{rng.random()},{'high' if n % 5 else 'low'}\n" for n in range(300))


def test_the_tables_show_the_floor_and_the_confusion(db):
    text = db.run("evaluate", "-", stdin=SEPARABLE).stdout
    assert text.startswith("r: 60 rows, 1 attributes, 2 classes")
    assert "  20  0  low\n   0 40  high\n" in text
    floor = next(line for line in text.splitlines() if line.startswith("  majority"))
    assert floor.split()[1:4] == ["0.667", "0.333", "0.000"] and floor.endswith("floor")
    assert "is better than the floor" in text
    assert not db.path.exists()


def test_it_says_when_nothing_beats_the_floor(db):
    text = db.run("evaluate", "-", stdin=noise()).stdout
    assert "No model beats always giving the commonest class, which is right 80.0%" in text


def test_the_seed_and_the_settings_decide_the_result(db):
    first = models(db, "-", "--seed=1", stdin=noise())
    assert first == models(db, stdin=noise())
    assert first["knn"] != models(db, "-", "--seed=2", stdin=noise())["knn"]
    assert first["knn"] != models(db, stdin=noise(), settings={"classify.neighbors": 1})["knn"]


def test_a_compressed_file_is_read_and_a_cut_one_refused(db, tmp_path):
    file, packed = tmp_path / "r.arff.gz", gzip.compress(SEPARABLE.encode())
    file.write_bytes(packed)
    assert models(db, file) == models(db, stdin=SEPARABLE)
    file.write_bytes(packed[:-20])
    assert str(file) in db.run("evaluate", file, status=1).stderr


def test_rows_without_a_class_are_counted(db):
    result = db.run("evaluate", "-", stdin=SEPARABLE + "1,?\n2,?\n")
    assert "60 rows" in result.stdout and "missing: 2" in result.stderr


@pytest.mark.parametrize("rows", ["", "1,low\n2,high\n", "1,low\n" * 100])
def test_too_little_to_learn_from_gives_a_reason(db, rows):
    reason, = {row["reason"] for row in models(db, stdin=HEADER + rows).values()}
    assert reason and reason in db.run("evaluate", "-", stdin=HEADER + rows).stdout


def test_a_name_cannot_steer_the_terminal(db):
    text = SEPARABLE.replace("low", r"'\033[2J'").replace("@relation r", r"@relation '\033[H'")
    assert "\033" not in db.run("evaluate", "-", stdin=text).stdout


def test_a_broken_file_is_named_with_its_line(db, tmp_path):
    file = tmp_path / "r.arff"
    file.write_text(HEADER + "1,middle\n")
    assert f'{file}: line 5: "middle"' in db.run("evaluate", file, status=1).stderr


@pytest.mark.parametrize("arguments", [(), ("a", "b"), ("a", "--seed=-1"), ("a", "--seed=x")])
def test_wrong_usage(db, arguments):
    db.run("evaluate", *arguments, status=2)


@pytest.mark.skipif(not weka.EXAMPLES.is_dir(), reason=weka.WANTED)
@pytest.mark.parametrize("name, rows", [
    ("iris", 150), ("vote", 435), ("labor", 57), ("glass", 214), ("breast-cancer", 286),
])
def test_wekas_files_load_whole(db, name, rows):
    confusion = models(db, weka.EXAMPLES / f"{name}.arff")["majority"]["confusion"]
    assert sum(map(sum, confusion)) == rows
