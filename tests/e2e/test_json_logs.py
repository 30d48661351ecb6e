"""JSON lines give the history that the same requests give in the combined format."""
import datetime as dt
import json
import random

import pytest
from harness import BROWSER, append, log_line

EVERY_PATH = {"history.min_sessions": 1}
START = 1767614400


def iso(when):
    return dt.datetime.fromtimestamp(when, dt.timezone.utc).isoformat()


def caddy(client, when, path):
    headers = {"User-Agent": [BROWSER], "Cookie": ["id=hunter2"]}
    request = {"remote_ip": client, "method": "GET", "uri": path, "headers": headers}
    return {"level": "info", "ts": when + 0.25, "logger": "http.log.access", "request": request,
            "msg": "handled request", "size": 512, "status": 200, "resp_headers": {}}


def traefik(client, when, path):
    return {"ClientHost": client, "StartUTC": iso(when), "RequestMethod": "GET", "level": "info",
            "RequestPath": path, "DownstreamStatus": 200, "request_User-Agent": BROWSER, "msg": ""}


def cloudflare(client, when, path):
    return {"ClientIP": client, "EdgeStartTimestamp": when * 10**9, "ClientRequestURI": path,
            "ClientRequestMethod": "GET", "EdgeResponseStatus": 200,
            "ClientRequestUserAgent": BROWSER}


def nginx(client, when, path):
    return {"remote_addr": client, "time_iso8601": iso(when), "request": f"GET {path} HTTP/1.1",
            "status": "200", "body_bytes_sent": "512", "http_user_agent": BROWSER}


def history(db):
    return db.run("export", "history").stdout


@pytest.mark.parametrize("server, name", [
    (caddy, "caddy_json"), (traefik, "traefik_json"), (cloudflare, "cloudflare_json"),
    (nginx, "json")])
def test_keys_in_any_order_give_the_history_of_combined_lines(new_db, tmp_path, server, name):
    chance = random.Random(1)
    requests = [(f"203.0.113.{chance.randrange(50)}", START + 200 * index,
                 f"/{chance.choice('aé😀')}?token=hunter2") for index in range(900)]
    objects = [list(server(*request).items()) for request in requests]
    lines = [json.dumps(dict(chance.sample(items, len(items)))) + "\n" for items in objects]
    db, plain = new_db(), new_db()
    db.import_files(append(tmp_path / "access.log", lines), settings=EVERY_PATH)
    plain.import_lines([log_line(path, when, client) for client, when, path in requests],
                       settings=EVERY_PATH)
    status = db.get("/v1/status")
    assert (status["hits"], status["sources"][0]["format"]) == (900, name)
    assert history(db) == history(plain)
    assert "/a" in history(db) and "hunter2" not in history(db)


def test_pitfall_16_hex_escapes_and_raw_bytes_are_read(new_db, tmp_path):
    paths = [rb"/caf\xC3\xA9", "/café".encode(), rb"\/caf\u00e9", rb"/caf\xE9", b"/caf\xe9"]
    meant = ["/café".encode()] * 3 + [b"/caf\xe9"] * 2
    db, plain = new_db(), new_db()
    for index, (path, meaning) in enumerate(zip(paths, meant)):
        client = f"203.0.113.{index}"
        line = json.dumps(nginx(client, START, "PATH")).encode() + b"\n"
        append(tmp_path / "json.log", line.replace(b"PATH", path).replace(b"X11", rb"\x22X\x22"))
        append(tmp_path / "plain.log",
               log_line("PATH", START, client).encode().replace(b"PATH", meaning))
    db.import_files(tmp_path / "json.log", settings=EVERY_PATH)
    plain.import_files(tmp_path / "plain.log", settings=EVERY_PATH)
    assert db.get("/v1/status")["hits"] == 5
    assert history(db) == history(plain) and "/caf" in history(db)


def test_a_damaged_line_is_rejected_and_its_example_holds_no_value(db):
    lines = [json.dumps(caddy("203.0.113.7", START + index, "/a?token=hunter2")) + "\n"
             for index in range(3)]
    db.import_lines([lines[0], lines[1][:-30] + "\n", lines[2]])
    status = db.get("/v1/status")
    assert status["hits"] == 2
    assert [(row["reason"], row["lines"]) for row in status["rejects"]] == [("bad_json", 1)]
    assert not any(text in status["rejects"][0]["example"] for text in ("hunter", "203", "token"))


@pytest.mark.parametrize("name, hits", [("caddy", 3), ("traefik", 1), ("nginx", 2)])
def test_public_samples_are_read(db, shared, name, hits):
    db.import_files(shared / "formats" / "matomo" / f"{name}_json.log")
    assert db.get("/v1/status")["lines"] == {
        "read": hits, "parsed": hits, "rejected": 0, "skipped": 0}
