"""Log lines that all differ, so that a count shows any that is lost or doubled."""
from harness import log_line

START = 1767614400


def lines(first, last):
    """The lines numbered from `first` to before `last`, one a second."""
    return "".join(log_line(f"/page/{number}", START + number, f"203.0.113.{number % 200}")
                   for number in range(first, last)).encode()


def counts(api):
    """Hits, lines read and lines rejected."""
    status = api.get("/v1/status")
    return status["hits"], status["lines"]["read"], status["lines"]["rejected"]
