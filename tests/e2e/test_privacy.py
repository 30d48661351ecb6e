"""Nothing that names a visitor may be in the database, the daemon's messages or an answer."""
import contextlib
import datetime as dt
import ipaddress
import json
import random
import re
import sqlite3
from urllib.parse import urlencode

import pytest

from harness import BROWSER, append, execute
from populated import DAY, START, TOKEN

DAYS = 16
SETTINGS = {"classify.max_sessions": 300, "classify.goal": "/docs/1", "history.min_sessions": 3}
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
W3C_HEADER = ("#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip "
              "cs(User-Agent) cs(Cookie) cs(Referer) sc-status sc-substatus time-taken\n")

# Each secret of the test log holds one of these, so that a piece of one is found too.
CLIENTS = ["198.51.100.177", "2001:db8:7:5ec2:e7a1:9b3c:44d5:6e01", "::ffff:203.0.113.201",
           "dsl-hiddenhost.example.net"]
PROXY = "10.77.66.55"
MARKS = [b"hidden", b"100.177", b"5ec2:", b"113.201", b"77.66.55"]
TARGETS = [
    "{}", "{}?q=hiddenquery&mail=hiddenmail%40example.org", "{}#hiddenfragment", "{}?hiddenbare",
    "{};jsessionid=hiddensession.node1", "{};JSESSIONID=hiddensession?q=hiddenquery",
    "{};v=2;sid=hiddensession", "{}%3Bjsessionid=hiddensession", "{}%3Ftoken=hiddenquery",
    "{}%3ftoken%3dhiddenquery", "http://hiddenuser:hiddenword@example.org{}?q=hiddenquery"]


class Visit:
    """One request with secrets in every field, as each kind of server would log it."""

    def __init__(self, chance, when, page, client):
        self.time = dt.datetime.fromtimestamp(when, dt.timezone.utc)
        self.stamp = f"{self.time:%d/%b/%Y:%H:%M:%S} +0000"
        self.iso = f"{self.time:%Y-%m-%dT%H:%M:%S}Z"
        self.client = client
        self.user = chance.choice(["hiddenuser", "hiddenuser@example.org", "CORP\\hiddenuser"])
        self.target = chance.choice(TARGETS).format(page)
        self.referrer = chance.choice([
            "https://search.example", "https://hiddenuser:hiddenword@intranet.example",
            "android-app://com.example"]) + chance.choice(TARGETS[:-1]).format("/from")
        self.status = chance.choice([200] * 8 + [404, 500])
        self.agent = chance.choice([BROWSER] * 5 + ["Googlebot/2.1"])

    def common(self, client=None):
        return (f'{client or self.client} - {self.user} [{self.stamp}] '
                f'"GET {self.target} HTTP/1.1" {self.status} 512')

    def combined(self, client=None):
        return f'{self.common(client)} "{self.referrer}" "{self.agent}"'

    def forwarded_last(self):
        return f'{self.combined(PROXY)} "{self.client}, {PROXY}"'

    def forwarded_first(self):
        return self.combined(f"{CLIENTS[0]}, {PROXY}")

    def forwarded_before_referrer(self):
        return f'{self.common(PROXY)} "{CLIENTS[0]}, {PROXY}" "{self.referrer}" "{self.agent}"'

    def vhost(self):
        return f"www.example.org:443 {self.combined()}"

    def syslog(self):
        return f"<190>{self.time:%b %e %H:%M:%S} web nginx: {self.combined()}"

    def docker(self):
        return json.dumps({"log": self.combined() + "\n", "stream": "stdout", "time": self.iso})

    def nginx_json(self):
        return json.dumps({
            "time_iso8601": self.iso, "remote_addr": PROXY, "http_x_forwarded_for": self.client,
            "remote_user": self.user, "request": f"GET {self.target} HTTP/1.1",
            "status": self.status, "http_referer": self.referrer, "http_user_agent": self.agent,
            "http_cookie": "id=hiddencookie"})

    def caddy(self):
        headers = {"User-Agent": [self.agent], "Referer": [self.referrer],
                   "Authorization": ["Basic hiddenword"]}
        return json.dumps({
            "ts": self.time.timestamp(), "logger": "http.log.access", "user_id": self.user,
            "request": {"remote_ip": self.client, "method": "GET", "host": "example.org",
                        "uri": self.target, "headers": headers}, "status": self.status})

    def haproxy(self):
        return (f"{CLIENTS[0]}:33317 [{self.stamp[:20]}.655] http-in static/srv1 10/0/30/69/109 "
                f'{self.status} 2750 - - ---- 1/1/1/1/0 0/0 {{hiddencookie|{self.client}}} '
                f'"GET {self.target} HTTP/1.1"')

    def w3c(self):
        return (f"{self.time:%Y-%m-%d %H:%M:%S} 192.0.2.1 GET {self.target.split('?')[0]} "
                f"q=hiddenquery 443 {self.user} {self.client} {self.agent.replace(' ', '+')} "
                f"id=hiddencookie {self.referrer} {self.status} 0 15")


FORMS = [Visit.common, Visit.combined, Visit.forwarded_last, Visit.forwarded_first, Visit.vhost,
         Visit.forwarded_before_referrer, Visit.syslog, Visit.docker, Visit.nginx_json,
         Visit.caddy, Visit.haproxy, Visit.w3c]


def whole_lines(chance):
    for when in range(START, START + DAYS * DAY, 2000):
        form, client = chance.choice(FORMS), chance.choice(CLIENTS)
        for step in range(3):
            yield form(Visit(chance, when + step, f"/docs/{chance.randrange(4)}", client)) + "\n"


def broken_lines(chance):
    """What a crash or a full disk leaves: each form cut at each byte, alone and run together."""
    for form in FORMS:
        for client in CLIENTS:
            line, following = (form(Visit(chance, START + DAY, "/cut", client)) for _ in range(2))
            for cut in range(1, len(line)):
                yield from (line[:cut] + "\n", line[cut:] + "\n")
                # A name right before a client is how a site's host is logged: see docs/privacy.md.
                if not f"{CLIENTS[-1]} ".startswith(line[:cut]):
                    yield line[:cut] + following + "\n"
    yield (f'2026/01/06 10:00:00 [error] 7#7: *1 user "hiddenuser" was not found, client: '
           f'{CLIENTS[0]}, request: "GET /?q=hiddenquery HTTP/1.1"\n')
    yield f"#Remark: exported for hiddenuser at {CLIENTS[0]}\n"


def decoded(database):
    """Every value of every table with the BLOBs unpacked, and the file's own bytes."""
    values, frames = [], []
    with contextlib.closing(sqlite3.connect(database.path)) as connection:
        for table, in connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'"):
            for row in connection.execute(f"SELECT * FROM {table}"):
                for value in row:
                    if not isinstance(value, bytes):
                        values.append(str(value).encode())
                    elif table != "identity":
                        assert value[4:8] == ZSTD_MAGIC, f"{table} has a BLOB of an unknown kind"
                        frames.append(value[4:])
    unpacked = database.path.with_name("unpacked")
    execute(["zstd", "-dqf", "-o", unpacked], stdin=b"".join(frames))
    return {"values": b"\n".join(values), "BLOBs": unpacked.read_bytes(),
            "file": database.path.read_bytes()}


def answers(daemon, page):
    """The answer of each GET route of /openapi.json; of a list, every row."""
    first = {name: next((row["id"] for row in daemon.get(f"/v1/{name}")["items"]), "1" * 16)
             for name in ("paths", "clusters")}
    keys = {**first, "runs": "latest", "models": "bot"}
    for path, methods in daemon.get("/openapi.json")["paths"].items():
        if "get" not in methods:
            continue
        query = {parameter["name"]: page for parameter in methods["get"].get("parameters", [])
                 if parameter.get("in") == "query" and parameter["required"]}
        url = re.sub(r"(\w+)/\{\w+\}", lambda match: f"{match[1]}/{keys[match[1]]}", path)
        url += "?" + urlencode(query) if query else ""
        response = daemon.request("GET", url)
        assert response.status == 200 or "{" in path, (url, response.body)
        is_list = response.body.startswith(b"{") and "next" in response.json()
        yield url, response.body + (json.dumps(daemon.items(url)).encode() if is_list else b"")


def everything_told(db, log, page, posted=""):
    """Reads the log in each way there is, and returns all that is then stored or said, by place."""
    settings = {**SETTINGS, "api.token_file": append(db.path.with_name("token"), TOKEN)}
    told = {}
    with db.serve(log, settings=settings) as daemon:
        daemon.wait_caught_up()
        if posted:
            answer = daemon.request("POST", "/v1/ingest?source=web-1", posted.encode(),
                                    {"Authorization": f"Bearer {TOKEN}"})
            assert answer.json()["parsed"] > 0
            told["receipt"] = answer.body
        daemon.stop()
        told["messages of the first daemon"] = daemon.messages().encode()
    for command in (["import", log], ["analyze"], ["check", log], ["report"], ["forget"],
                    ["export", "history"], ["export", "sessions"]):
        result = db.run(*command, settings=SETTINGS)
        told[str(command)] = (result.stdout + result.stderr).encode()
    with db.serve(settings=SETTINGS) as daemon:
        daemon.wait_status(lambda status: status["caught_up"] and not status["job_running"])
        told.update(answers(daemon, page))
        told["messages"] = daemon.messages().encode()
    return {**told, **decoded(db)}


def find(secrets, told):
    """Some of the text around each secret, by the place where it is."""
    return {(place, content[max(0, at - 60):at + 40]) for place, content in told.items()
            for secret in secrets if (at := content.find(secret)) >= 0}


def binary_forms(client):
    address = ipaddress.ip_address(client)
    address = getattr(address, "ipv4_mapped", None) or address
    return [address.packed, address.packed[::-1], str(int(address)).encode(),
            address.packed.hex().encode()]


def test_no_secret_of_any_format_is_kept_or_told(db, tmp_path):
    chance = random.Random(1)
    log = append(tmp_path / "access.log", [W3C_HEADER, *whole_lines(chance), *broken_lines(chance)])
    told = everything_told(db, log, "/docs/1", W3C_HEADER + "".join(whole_lines(chance)))

    assert b"https://intranet.example/from\0" in told["BLOBs"]
    assert b"#.#.#.#" in told["/v1/status"]
    assert b"/docs/1" in told["/v1/paths"] and b"cleopatra_" in told["/metrics"]
    assert not find(MARKS, told)
    # Four given bytes would turn up by chance among compressed ones, once in some thousand runs.
    del told["file"]
    assert not find([form for client in CLIENTS[:3] + [PROXY] for form in binary_forms(client)],
                    told)


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.__name__)
def test_each_form_of_the_test_log_is_understood(db, form):
    chance = random.Random(2)
    db.import_lines([W3C_HEADER] + [form(Visit(chance, START + step, "/a", client)) + "\n"
                                    for step, client in enumerate(CLIENTS * 10)])
    assert db.get("/v1/status")["hits"] == 40


def test_no_address_of_a_real_log_is_kept_or_told(db, shared_log):
    """Its publisher has removed the user names and queries."""
    log = shared_log("blog-27-days")
    clients = set(re.findall(rb"(?m)^\S+", log.read_bytes()))
    assert len(clients) > 7000 and all(client.startswith(b"10.") for client in clients)

    told = everything_told(db, log, "/")
    addresses = re.findall(rb"10\.\d+\.\d+\.\d+\b(?!/24)", b"\n".join(told.values()))
    assert not clients.intersection(addresses)
