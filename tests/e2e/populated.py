"""A site of 30 days that gives every route some rows."""
import contextlib
import random

from harness import append, log_line
from inputs import planted_log

START, HOUR, DAY = 1767571200, 3600, 86400  # 2026-01-05
DAYS = 30
TOKEN = "a-token-for-these-tests"
DISGUISE = "Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/99.0"


def shop():
    """Steady visits with a late outage, a robot that says so, one that does not, and a bad line."""
    chance = random.Random(1)
    lines = ["not a log line\n"]
    for number, when in enumerate(range(START + 18 * DAY, START + DAYS * DAY, 100)):
        broken = 0 <= when - START - 28 * DAY - 12 * HOUR < 3 * HOUR
        pages = ["/shop/", "/site.css"] + ["/shop/thanks"] * (chance.random() < 0.3)
        lines += [log_line(page, when + step, f"11.0.{number >> 8}.{number & 255}",
                           status=500 if broken else 200, referrer="https://www.google.com/")
                  for step, page in enumerate(pages)]
    for when in range(START, START + DAYS * DAY, 3 * HOUR):
        for client, agent in ("10.1.0.1", "Googlebot/2.1"), ("10.2.0.1", DISGUISE):
            lines += [log_line(f"/read/{step}", when + step, client, agent) for step in range(9)]
    return lines


@contextlib.contextmanager
def serve_populated(db):
    settings = {"classify.goal": "/shop/thanks", "classify.max_sessions": 1000}
    db.import_files(planted_log(days=DAYS, sessions=300, sections=12, groups=3),
                    append(db.path.with_name("shop.log"), shop()))
    db.run("analyze", "--since", "2026-01-28", settings=settings)
    settings["api.token_file"] = append(db.path.with_name("token"), TOKEN)
    with db.serve(settings=settings) as daemon:
        daemon.wait_status(lambda status: status["caught_up"] and not status["job_running"])
        yield daemon
