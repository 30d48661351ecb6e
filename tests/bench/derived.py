"""Large logs, made from the planted log or a public one and kept beside the planted logs."""
import datetime as dt
import itertools
import lzma
from collections.abc import Iterable, Iterator
from pathlib import Path

from inputs import CACHE, ROOT, planted_log

BLOG = ROOT.parent / "shared" / "data" / "logs" / "blog-27-days.log.xz"
BLOG_DAYS = 35  # from one copy to the next: whole weeks, and more than it spans
PLANTED_DAYS = 90

Lines = list[bytes]


def kept(name: str, pieces: Iterable[bytes]) -> Path:
    """`pieces` is only read when the log is not there yet."""
    log = CACHE / f"{name}.log"
    if not log.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with log.with_suffix(".part").open("wb") as output:
            output.writelines(pieces)
        log.with_suffix(".part").rename(log)
    return log


def count_lines(log: Path) -> int:
    with log.open("rb") as content:
        return sum(piece.count(b"\n") for piece in iter(lambda: content.read(1 << 20), b""))


def date_of(line: bytes) -> bytes:
    start = line.index(b" [") + 2
    return line[start:start + len("01/Jan/2026")]


def time_of(line: bytes) -> bytes:
    start = line.index(b" [") + len(" [01/Jan/2026:")
    return line[start:start + len("00:00:00")]


def days_of(lines: Iterable[bytes]) -> list[bytes]:
    return [b"".join(day) for _, day in itertools.groupby(lines, date_of)]


def planted_days() -> list[bytes]:
    with planted_log().open("rb") as lines:
        return days_of(lines)


def shifted(day: bytes, days: int) -> bytes:
    date = dt.datetime.strptime(date_of(day).decode(), "%d/%b/%Y") + dt.timedelta(days)
    return day.replace(b"[" + date_of(day), f"[{date:%d/%b/%Y}".encode())


def as_others(lines: bytes, copy: int) -> bytes:
    """The same lines from other people, whose planted addresses all begin with 10."""
    return (b"\n" + lines).replace(b"\n10.", b"\n%d." % (10 + copy))[1:]


def blog(lines: int) -> Path:
    """blog-27-days, over and over with later dates."""
    def pieces() -> Iterator[bytes]:
        with lzma.open(BLOG) as content:
            days = days_of(content)
        for copy in itertools.count():
            for day in days:
                yield from shifted(day, copy * BLOG_DAYS).splitlines(keepends=True)

    return kept(f"blog-{lines}", itertools.islice(pieces(), lines))


def planted_stretch(first: int, end: int) -> Path:
    """These days of the planted log, counted from 0. Before its first, it repeats."""
    def pieces() -> Iterator[bytes]:
        days = planted_days()
        for number in range(first, end):
            copy, place = divmod(number, PLANTED_DAYS)
            yield as_others(shifted(days[place], copy * PLANTED_DAYS), abs(copy))

    return kept(f"{planted_log().stem}-days{first}to{end}", pieces())


def in_time_order(parts: Iterable[bytes]) -> Lines:
    return sorted((line for part in parts for line in part.splitlines(keepends=True)), key=time_of)


def planted_busier(times: int) -> Path:
    """Each day also has the visits of other days, from other visitors."""
    def pieces() -> Iterator[bytes]:
        days = planted_days()
        for place in range(PLANTED_DAYS):
            others = [(place + copy * PLANTED_DAYS // times) % PLANTED_DAYS
                      for copy in range(times)]
            yield from in_time_order(as_others(shifted(days[other], place - other), copy)
                                     for copy, other in enumerate(others))

    return kept(f"{planted_log().stem}-busier{times}", pieces())


def planted_in_one_day(times: int) -> Path:
    """All visits of the planted log on its first day, each by `times` visitors."""
    def pieces() -> Iterator[bytes]:
        lines = in_time_order(shifted(day, -place) for place, day in enumerate(planted_days()))
        for _, second in itertools.groupby(lines, time_of):
            text = b"".join(second)
            yield from (as_others(text, copy) for copy in range(times))

    return kept(f"{planted_log().stem}-oneday{times}", pieces())
