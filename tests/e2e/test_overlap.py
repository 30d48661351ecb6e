"""Nothing counts twice, and nothing real is dropped, however the lines are dealt into files."""
import random

import pytest

from harness import append, log_line

START = 1767571200  # 2026-01-05 00:00 UTC


def traffic(rng, visits=500, days=2):
    """A log with real repeats, and a little out of order as Apache's is."""
    hits = []
    for _ in range(visits):
        moment = START + rng.randrange(days * 86400 - 600)
        client = f"10.0.{rng.randrange(3)}.{rng.randrange(250)}"
        for _ in range(rng.randint(1, 8)):
            line = log_line(f"/p{rng.randrange(6)}", moment, client)
            written = moment + rng.choice([0, 0, 0, 2])
            hits += [(written, line)] * rng.choices([1, 2, 3], [8, 1, 1])[0]
            moment += rng.choice([3, 4, 40])
    return [line for _, line in sorted(hits, key=lambda hit: hit[0])]


def history_of(new_db, *files):
    db = new_db()
    logs = [append(db.path.with_name(f"{n}.log"), lines) for n, lines in enumerate(files)]
    db.import_files(*logs, settings={"history.min_sessions": 1})
    return db.items("/v1/days"), db.items("/v1/paths?limit=100000")


def hits_of(new_db, *files):
    return sum(day["hits"] for day in history_of(new_db, *files)[0])


def split(lines, rng, pieces):
    cuts = [0, *sorted(rng.sample(range(20, len(lines) - 20, 20), pieces - 1)), len(lines)]
    return [lines[start:end] for start, end in zip(cuts, cuts[1:])]


def deal(lines, rng, servers):
    files = [[] for _ in range(servers)]
    for line in lines:
        rng.choice(files).append(line)
    return files


@pytest.mark.parametrize("seed", range(10))
def test_splits_copies_and_concatenations_count_once(new_db, seed):
    rng = random.Random(seed)
    lines = traffic(rng)
    pieces = split(lines, rng, rng.randint(3, 9))
    first = rng.randrange(len(pieces) - 1)
    start = rng.randrange(len(lines) - 300)
    extras = [rng.choice(pieces)[1:], pieces[first + 1] + pieces[first], lines[start:start + 300],
              [line for line in lines if "/p3" in line], lines[1:]]
    files = pieces + rng.sample(extras, rng.randint(0, 3))
    rng.shuffle(files)
    assert history_of(new_db, *files) == history_of(new_db, lines)


@pytest.mark.parametrize("seed", range(6))
def test_servers_behind_a_balancer_add_up_whatever_is_imported_on_top(new_db, seed):
    rng = random.Random(seed)
    lines = traffic(rng)
    servers = deal(lines, rng, rng.randint(2, 5))
    half = lines[:len(lines) // 3]
    for extras in [], [lines], [sum(reversed(servers), [])], [servers[0][1:]], [half]:
        assert hits_of(new_db, *servers, *extras) == len(lines)


def test_the_order_of_files_changes_nothing(new_db):
    rng = random.Random(1)
    lines = [log_line(f"/p{rng.randrange(9)}", START + n // 5, f"10.0.0.{rng.randrange(2)}")
             for n in range(300)]
    servers = deal(lines, rng, 3)
    assert history_of(new_db, *servers) == history_of(new_db, *reversed(servers))


def numbered(seconds):
    return [log_line(f"/p{n}", START + second) for n, second in enumerate(seconds)]


def test_a_repeat_across_a_rotation_is_real(new_db):
    repeat = log_line("/again", START + 5)
    assert hits_of(new_db, numbered([1]) + [repeat], [repeat] + numbered([9])) == 4


def test_a_repeat_across_a_rotation_at_midnight_is_real(new_db):
    repeat = log_line("/again", START)
    assert hits_of(new_db, numbered([-9]) + [repeat], [repeat] + numbered([9])) == 4


def test_a_file_of_one_second_is_a_copy(new_db):
    lines = numbered([1, 5, 5])
    assert hits_of(new_db, lines, lines[1:]) == 3


def test_a_visit_cut_within_a_second_keeps_its_order(new_db):
    lines = [log_line(page, START + second)
             for page, second in [("/m", 0), ("/z", 1), ("/a", 1), ("/n", 2)]]
    assert history_of(new_db, lines[2:], lines[:2]) == history_of(new_db, lines)


def test_a_few_lines_shared_by_two_files_count_once(new_db):
    lines = numbered(n // 4 for n in range(40))
    assert hits_of(new_db, lines[:22], lines[18:]) == 40


def test_copies_that_each_lost_a_few_lines_count_once(new_db):
    lines = sorted(set(traffic(random.Random(3))), key=lambda line: line.split("[")[1])
    copies = [[line for n, line in enumerate(lines) if n % 100 != lost] for lost in (7, 50)]
    assert hits_of(new_db, *copies) == len(lines)


def test_health_checks_do_not_make_two_quiet_servers_one(new_db):
    checks = [log_line("/healthz", START + 10 * n, "10.9.9.9") for n in range(500)]
    servers = [checks[:250] + [log_line("/", START + 2501, f"10.{server}.0.{n}") for n in range(5)]
               + checks[250:] for server in range(2)]
    assert hits_of(new_db, *servers) == 1010


def test_a_real_log_dealt_over_four_servers(new_db, shared_log):
    lines = shared_log("blog-27-days").read_text().splitlines(keepends=True)
    servers = deal(lines, random.Random(5), 4)
    assert hits_of(new_db, *servers) == hits_of(new_db, *servers, lines) == 165265
