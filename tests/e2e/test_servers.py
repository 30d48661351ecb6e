"""Each request to a real server becomes one hit, with no setting."""
import re
import socket
from collections import Counter

import pytest

import servers
from harness import BROWSER, PATIENCE, wait_until

LOGGED_CLIENT = re.compile(rb"(?<!\[client )127\.0\.0\.1")  # but not in Apache's messages


def request(line, *headers, agent=BROWSER.encode()):
    agents = [b"User-Agent: " + agent] if agent is not None else []
    return b"\r\n".join(
        [line, b"Host: www.example.org", b"Connection: close", *agents, *headers, b"", b""])


WELL_FORMED = [
    *[request(b"GET / HTTP/1.1")] * 20,
    request(b"GET /missing HTTP/1.1"),
    request(b"HEAD /docs/ HTTP/1.0"),
    request(b"POST /form HTTP/1.1", b"Content-Length: 0"),
    request(b"PROPFIND /dav HTTP/1.1"),
    request(b"GET http://www.example.org/absolute HTTP/1.1"),
    request(b'GET /a"b\\?q="%20{x|y} HTTP/1.1'),
    request("GET /café HTTP/1.1".encode()),
    request(b"GET /" + b"long" * 1000 + b" HTTP/1.1"),
    request(b"GET /?" + b"q=1&" * 1000 + b" HTTP/1.1"),
    request(b"GET / HTTP/1.1", agent=None),
    request(b"GET / HTTP/1.1", agent=b""),
    request(b"GET / HTTP/1.1", agent=b'a" 200 1 "b\t\xff\\'),
    request(b"GET / HTTP/1.1", b'Referer: https://example.com/a b"c'),
    request(b"GET / HTTP/1.1", b"X-Forwarded-For: unknown, 198.51.100.4"),
    request(b"GET / HTTP/1.1", b"Authorization: Basic YW5uIFt4XSAibGVlOg=="),  # ann [x] "lee
]

MALFORMED = [
    b"\x16\x03\x01\x00\x05hello\r\n\r\n",
    b"nonsense\r\n\r\n",
    b"GET /no-host HTTP/1.1\r\n\r\n",
    request(b"GET /a b HTTP/1.1"),
    request(b"GET /%zz HTTP/1.1"),
    request(b"GET / HTTP/9.9"),
    request(b"GET /../up HTTP/1.1"),
    request(b"OPTIONS * HTTP/1.1"),
]

SERVERS = {
    "nginx": (servers.nginx,),
    "apache-combined": (servers.apache, "combined"),
    "apache-vhost_combined": (servers.apache, "vhost_combined"),
    "apache-common": (servers.apache, "common"),
    "caddy": (servers.caddy,),
    "haproxy-syslog": (servers.haproxy, "rfc3164"),
    "haproxy-raw": (servers.haproxy, "raw"),
}


def send(port, text):
    """The class of the answer's status: 2 for 2xx."""
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as connection:
        connection.sendall(text)
        with connection.makefile("rb") as answer:
            return int(answer.readline().split()[1]) // 100


@pytest.mark.parametrize("name", SERVERS)
def test_each_request_is_one_hit(db, tmp_path, name):
    start, *arguments = SERVERS[name]
    # Caddy logs nothing for a request that Go's HTTP library answers by itself.
    requests = WELL_FORMED + (MALFORMED if name != "caddy" else [])
    with start(tmp_path, *arguments) as server:
        classes = Counter(send(server.port, text) for text in requests)
        wait_until(lambda: len(LOGGED_CLIENT.findall(server.log.read_bytes())) >= len(requests))

    db.import_files(server.log)
    status = db.get("/v1/status")
    assert (status["hits"], status["lines"]["rejected"]) == (len(requests), 0), status
    days = db.items("/v1/days")
    assert sum(day["errors_4xx"] for day in days) == classes[4]
    assert sum(day["errors_5xx"] for day in days) == classes[5]
