"""The examples in the README and docs/, and the rule for which of them a test may run."""
import re
import textwrap
from collections import namedtuple

from inputs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```$")
INDENTED = re.compile(r"(?m)(?<=\n\n)(?:    (?:cleopatra|curl) .*\n)+")
QUOTED = r"""'[^']*'|"[^"]*"|\\\n"""
DAEMON = re.compile(r"(?:localhost|127\.0\.0\.1):8470")

# A command runs only if all its programs are of the first kind. One of neither kind is an error.
HARMLESS = {"cleopatra", "curl", "cat", "grep", "umask", "openssl", "date", "mktemp", "mv",
            "install", "for", "[", "done", "fi"}
NEVER_RUN = {"sudo", "sudoedit", "apt", "make", "systemctl", "journalctl", "ssh", "xdg-open", "cd",
             "htpasswd", "./query_fuzz", "tests/bench/figure6.py"}

Example = namedtuple("Example", "page line language text")


def examples(*languages):
    found = []
    for page in PAGES:
        text = page.read_text()
        blocks = [(match, match[1], match[2]) for match in FENCED.finditer(text)]
        blocks += [(match, "sh", match[0]) for match in INDENTED.finditer(text)]
        found += [Example(page, text.count("\n", 0, match.start()) + 1, language,
                          textwrap.dedent(body))
                  for match, language, body in blocks if language in languages]
    return found


def commands(script):
    """Without comments. A command goes on within quotes and after a backslash."""
    bare = re.sub(rf"(?m)({QUOTED})|(?:^| +)#.*", lambda match: match[1] or "", script)
    return [command.replace("\\\n", " ").replace("build/cleopatra ", "cleopatra ")
            for command in re.findall(rf"(?:{QUOTED}|.)+", bare)]


def programs(command):
    """The first word of each simple command, also within $(...)."""
    inner = " ; ".join(re.findall(r"\$\(([^)]*)\)", command))
    plain = re.sub(rf"{QUOTED}|\$\([^)]*\)|\d>&\d", "_", command)
    parts = re.split(r"[;|&()`]", f"{plain} ; {re.sub(QUOTED, '_', inner)}")
    words = ([word for word in part.split()
              if word not in ("if", "then", "do") and not re.match(r"\w+=", word)]
             for part in parts)
    return {part[0] for part in words if part}


def names_another_host(command):
    """Each curl must name the daemon, and no other URL outside the JSON that it posts."""
    addressed = re.sub(r"'\{[^']*'", "", command)
    if "curl" in programs(command) and not DAEMON.search(addressed):
        return True
    return bool(re.search(r"--listen|api\.listen|://(?!DAEMON)", DAEMON.sub("DAEMON", addressed)))


def may_run(command):
    used = programs(command)
    if used & NEVER_RUN:
        return False
    assert used <= HARMLESS, f"say in {__file__} whether {used - HARMLESS} may run in a test"
    return not names_another_host(command)
