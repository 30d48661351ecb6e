"""The manual against the program: its commands work, its settings are valid, its links lead on."""
import contextlib
import datetime as dt
import gzip
import re
import shlex
import shutil

import pytest

import sample_site
from examples import DAEMON, FENCED, PAGES, commands, examples, may_run
from harness import BINARY, Database, append, execute, log_line

CONFIG = "[classify]\nmax_sessions = 300\n"
VISIT = log_line("/shop/", "2026-03-31 12:00:00")
ARFF = ("@relation sample\n@attribute x numeric\n@attribute class {a,b}\n@data\n"
        + "".join(f"{x},{'ab'[x // 20]}\n" for x in range(40)))

# The files that the examples speak of. Their absolute names are taken to lie in the test's folder.
FILES = {
    "site.conf": CONFIG, "etc/cleopatra.conf": CONFIG, "etc/cleopatra/cleopatra.conf": CONFIG,
    "var/log/nginx/access.log": VISIT, "srv/shop/logs/access.log": VISIT,
    "var/log/nginx/shop.access.log": VISIT, "access.log.2.gz": VISIT, "var/backups/older": "",
    "staging.log": VISIT, "iris.arff": ARFF, "vote.arff.gz": ARFF,
    "u_ex260105.log": "#Fields: date time c-ip cs-method cs-uri-stem sc-status\n"
                      "2026-03-31 12:00:00 192.0.2.7 GET /shop/ 200\n"}
ABSOLUTE = re.compile(r"(?<![\w./])/(?=(?:etc|var|srv|usr|run|home|tmp|opt|lib|mnt)/)")

# With its own --db and --config, no command looks for those of an installed service.
PRELUDE = f"""set -eo pipefail
cleopatra() {{ {shlex.quote(str(BINARY))} "$1" --db site.db --config site.conf "${{@:2}}"; }}
curl() {{ command curl --disable --silent --show-error --fail-with-body --noproxy '*' "$@"; }}
DB=site.db BACKUP=backup.db
"""


def each(found):
    return pytest.mark.parametrize("example", found,
                                   ids=lambda example: f"{example.page.name}:{example.line}")


@pytest.fixture(scope="module")
def sample(new_db):
    db = new_db()
    folder = db.path.parent
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        append(folder / name, gzip.compress(text.encode()) if name.endswith(".gz") else text)
    db.import_lines(sample_site.log_lines(dt.datetime(2026, 3, 31, 23), 150))
    db.run("analyze", "--config", "site.conf", "--since", "2026-03-01")
    db.run("backup", "backup.db")
    return db


@pytest.fixture
def site(sample, tmp_path):
    return Database(shutil.copytree(sample.path.parent, tmp_path / "site") / "site.db")


@each([example for example in examples("sh") if any(map(may_run, commands(example.text)))])
def test_a_shell_example_works(site, example):
    folder = site.path.parent
    script = [ABSOLUTE.sub(f"{folder}/", command)
              for command in commands(example.text) if may_run(command)]
    for source in re.findall(r"forget --source (\S+)", example.text):
        site.import_files(source)
    served = next((index for index, command in enumerate(script)
                   if command.startswith("cleopatra serve")), None)

    def run(lines, daemon=None):
        text = "\n".join(lines)
        if daemon:
            text = DAEMON.sub(f"127.0.0.1:{daemon.port}", text)
        if "/ID/" in text:
            text = text.replace("/ID/", f"/{site.get('/v1/clusters')['items'][0]['id']}/")
        execute(["bash", "-c", PRELUDE + text], cwd=folder, env={"HOME": str(folder)})

    with contextlib.ExitStack() as stack:
        arguments, daemon = [], None
        if served is not None:
            run(script[:served])
            arguments = shlex.split(script[served].rstrip("& "))[2:]
            script = script[served + 1:]
        if served is not None or DAEMON.search("".join(script)):
            daemon = stack.enter_context(site.serve("--config", "site.conf", *arguments))
            daemon.wait_status(lambda status: status["caught_up"] and not status["job_running"])
        run(script, daemon)


@each([example for example in examples("ini") if not example.text.startswith("[Service]")])
def test_a_config_example_is_valid(site, example):
    folder = site.path.parent
    text = ABSOLUTE.sub(f"{folder}/", example.text)
    for number, token in enumerate(re.findall(r"token_file = (\S+)", text)):
        append(folder / token, f"{number}" * 64).chmod(0o600)
    result = site.run("check", "--config", append(folder / "example.conf", text))
    assert result.stdout.startswith("The settings are valid.")


@pytest.mark.parametrize("command", [
    "sudo cleopatra check", "make setup deb", "cat a | sudo tee b", 'cat "$(ssh web1 ls)"',
    "if [ -e a ]; then systemctl stop a; fi", "curl https://stats.example.com/v1/status",
    "curl stats.example.com", "curl localhost:8470/ http://example.com/",
    "cleopatra serve --listen 0.0.0.0:8470",
    "cleopatra check --alert --set alert.webhook=https://chat.example.com/"])
def test_what_would_reach_outside_the_test_is_not_run(command):
    assert not may_run(command)


def prose(page):
    return FENCED.sub("", page.read_text())


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


def anchors(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", prose(page))}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_each_page_is_linked_to():
    linked = {(page.parent / link.partition("#")[0]).resolve()
              for page in PAGES for link in links(page)}
    assert set(PAGES[1:]) <= linked
