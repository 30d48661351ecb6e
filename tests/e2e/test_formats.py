"""Text formats: those that are detected, a server's own, and the settings that act on them."""
import datetime as dt
import json
from collections import namedtuple

import pytest
from harness import append, driver, log_line

Hit = namedtuple("Hit", "format time status bytes client host method path referrer agent")

STAMP = "[10/Oct/2025:13:55:36 -0700]"
TIME = 1760129736
ASKED = f'{STAMP} "GET /a?b=1 HTTP/1.1" 200 5'
TAIL = '"http://r/" "A b"'
HIT = Hit("combined", TIME, 200, 5, "192.0.2.7", "", "GET", "/a", "http://r/", "A b")
BARE = HIT._replace(referrer="", agent="")
HAPROXY = "192.0.2.7:4711 [{}] web~ app/one 0/0/1/-1/+2 {} - - ---- 6/6/0/0/0 0/0 {}"
BALANCER = ('2025-10-10T20:55:36.127531Z app/x/1 192.0.2.7:2817 - -1 -1 -1 200 - 225 5 '
            '"GET https://Shop.example:443/a?b=1 HTTP/1.1"')


def parse(*lines, **settings):
    """A Hit for each line, or the reason why it is none."""
    words = [f"log.{key}={value}" for key, value in settings.items()]
    text = b"".join((line if isinstance(line, bytes) else line.encode()) + b"\n" for line in lines)
    rows = [row.split("\t") for row in driver("entries", *words, stdin=text).split("\n")[:-1]]
    return [Hit(row[0], *map(int, row[1:4]), *row[4:]) if row[1:] else row[0] for row in rows]


def epoch(text):
    return int(dt.datetime.fromisoformat(text).timestamp())


def hosted(hit, name):
    return hit._replace(format=name, host="shop.example")


LAYOUTS = [
    (f"192.0.2.7 - - {ASKED} {TAIL} rt=0.1 \"x\"", HIT),
    (f"192.0.2.7 ann bob {ASKED} {TAIL}", HIT),
    (f"pc.example.net - - {ASKED}", BARE._replace(format="common", client="pc.example.net")),
    (f"Shop.Example:443 192.0.2.7 - - {ASKED} {TAIL}", hosted(HIT, "vhost_combined")),
    (f"shop.example 192.0.2.7 - ann lee {ASKED}", hosted(BARE, "vhost_common")),
    (f"192.0.2.7 shop.example - {ASKED} {TAIL}", hosted(HIT, "vhost_combined")),
    (f"192.0.2.7 - - {ASKED} shop.example {TAIL}", hosted(HIT, "vhost_combined")),
    (f"192.0.2.7 - - {ASKED} 0.012 {TAIL}", HIT),
    (f"_ 192.0.2.7 - - {ASKED} {TAIL}", HIT._replace(format="vhost_combined")),
    (f'192.0.2.7 - - {ASKED} - "A b" 13 "web" "http://b" 2ms', HIT._replace(referrer="")),
    (f'192.0.2.7 - - {ASKED} - - 13 "web" "http://b" 2ms', BARE),
    (f'{STAMP} 192.0.2.7 TLSv1.3 AES "GET /a HTTP/1.1" 5',
     BARE._replace(format="ssl_request", status=0)),
    (f'h2 {BALANCER} "A b" AES TLSv1.2', hosted(HIT, "alb")._replace(referrer="")),
    (f'{BALANCER} "A b" - -', hosted(HIT, "elb")._replace(referrer="")),
    (BALANCER, hosted(BARE, "elb")),
    (HAPROXY.format("10/Oct/2025:20:55:36.726", "200 +5", '{a b|} {|} "GET /a HTTP/1.1"'),
     BARE._replace(format="haproxy")),
    (HAPROXY.format("10/Oct/2025:20:55:36.001", "-1 5", '"<BADREQ>"'),
     BARE._replace(format="haproxy", status=0, method="", path="")),
    (HAPROXY.format("10/Oct/2025:20:55:36.999", "200 5", '"GET /a?' + "q" * 900),
     BARE._replace(format="haproxy")),
]


def test_pitfall_17_the_format_may_change_with_every_line(db):
    lines, hits = map(list, zip(*LAYOUTS))
    assert parse(*lines, *lines[::-1], timezone="UTC") == hits + hits[::-1]
    db.import_lines(line + "\n" for line in lines)
    assert db.get("/v1/status")["hits"] == len(lines)


def test_a_tcp_line_is_no_hit():
    [result] = parse("192.0.2.7:1 [10/Oct/2025:20:55:36.285] main app/a -1/-1/1 212 SC 1/1/0 0/0")
    assert not isinstance(result, Hit)


def test_pitfall_11_escaped_quotes_and_stray_bytes():
    front = f"192.0.2.7 - - {ASKED} \"-\" ".encode()
    hits = parse(front + rb'"a \"b\" c"', front + rb'"a \x22b\x22 c"', front + b'"caf\xe9"')
    assert [hit.agent for hit in hits] == ['a "b" c', 'a "b" c', "caf\ufffd"]


@pytest.mark.parametrize("user, target, path", [
    ("ann b. lee", "/a HTTP/1.1", "/a"), ('""', "/a b HTTP/1.1", "/a b"), ("-", "/a", "/a"),
    ("-", "http://other.example/a HTTP/1.1", "/a")])
def test_pitfall_12_odd_users_and_targets(user, target, path):
    assert parse(f'192.0.2.7 - {user} {STAMP} "GET {target}" 200 5 {TAIL}') == [
        HIT._replace(path=path)]


@pytest.mark.parametrize("peer, forwarded, client", [
    ("10.0.0.1", "192.0.2.7", "192.0.2.7"),
    ("198.51.100.1", "192.0.2.7", "198.51.100.1"),
    ("10.0.0.1", "203.0.113.9, 192.0.2.7:80,10.0.0.2", "192.0.2.7"),
    ("::ffff:10.0.0.1", "[2001:db8::1]:443", "2001:db8::1"),
    ("10.0.0.1", "10.0.0.3, 10.0.0.2", "10.0.0.3"),
    ("10.0.0.1", "192.0.2.7, unknown", "10.0.0.1"),
    ("unix:", "192.0.2.7", "192.0.2.7"),
    ("proxy.example", "192.0.2.7", "proxy.example"),
    ("203.0.113.9, 192.0.2.7, 127.0.0.1", "-", "192.0.2.7"),
    ('"203.0.113.9, 192.0.2.7" 10.0.0.1', "-", "192.0.2.7"),
    ("192.0.2.7 10.0.0.1", "-", "192.0.2.7"),
    ("fe80::1%eth0", "-", "fe80::1"),
    ("-", "", "-")])
def test_pitfall_13_forwarded_addresses_are_believed_from_the_right(peer, forwarded, client):
    assert parse(f'{peer} - - {ASKED} {TAIL} "{forwarded}"') == [HIT._replace(client=client)]


def test_pitfall_13_only_the_named_proxies_are_trusted():
    lines = [f'{peer} - - {ASKED} {TAIL} "192.0.2.7"' for peer in ("198.51.100.1", "10.0.0.1")]
    hits = parse(*lines, trusted_proxies="198.51.100.0/24")
    assert [hit.client for hit in hits] == ["192.0.2.7", "10.0.0.1"]


def test_pitfall_14_requests_that_are_not_http_are_hits_with_no_page():
    hits = parse(rf'192.0.2.7 - - {STAMP} "\x16\x03\x01 \x00" 400 5 {TAIL}',
                 f'192.0.2.7 - - {STAMP} "-" 408 - {TAIL}')
    nothing = HIT._replace(method="", path="")
    assert hits == [nothing._replace(status=400), nothing._replace(status=408, bytes=0)]


def test_pitfall_15_offsets_zones_and_wrong_clocks():
    moments = {
        "26/Oct/2025:02:30:00 +0200": "2025-10-26T00:30Z",
        "26/Oct/2025:02:30:00 +0100": "2025-10-26T01:30Z",
        "26/Oct/2025:01:59:59": "2025-10-25T23:59:59Z",
        "26/Oct/2025:03:00:00": "2025-10-26T02:00Z",
        "30/Mar/2025:01:59:59": "2025-03-30T00:59:59Z",
        "30/Mar/2025:03:00:00": "2025-03-30T01:00Z",
        "01/Jan/2099:00:00:00 +0000": "2099-01-01T00:00Z"}
    hits = parse(*(f'h - - [{stamp}] "GET /" 200 5' for stamp in moments), timezone="Europe/Paris")
    assert [hit.time for hit in hits] == [epoch(moment) for moment in moments.values()]


FRONT = f'192.0.2.7 - - {ASKED}'
OWN_FORMATS = [
    ("""log_format main '$remote_addr - $remote_user [$time_local] "$request" '
        '$status $body_bytes_sent "$http_referer" ' '"$http_user_agent"';""",
     f"{FRONT} {TAIL}", HIT),
    (r'LogFormat "%v:%p %h %l %u %t \"%r\" %>s %O \"%{Referer}i\" \"%{User-Agent}i\"" vhost',
     f"shop.example:80 {FRONT} {TAIL}", hosted(HIT, "")),
    (r'"%h %l %u %t \"%r\" %s %>s %b"', f'192.0.2.7 - - {STAMP} "GET /a" 302 200 5', BARE),
    ('%a %{%d.%m.%Y %I:%M:%S %p}t.%{msec_frac}t %{%z}t %m %U%q %>s %B "%!200,304{Referer}i" 1%%',
     '192.0.2.7 10.10.2025 01:55:36 PM.250 -0700 GET /a?b=1 200 5 "-" 1%', BARE),
    (r"%{c}a\t%{X-Forwarded-For}i\t%{%F %T}t\t%r\t%>s\t%b\t%{User-agent}i",
     "10.0.0.1\t192.0.2.7, 10.0.0.2\t2025-10-10 20:55:36\tGET /a HTTP/1.1\t200\t5\tA b",
     BARE._replace(agent="A b")),
    ("%h %{usec}t %r %>s %b", f"192.0.2.7 {TIME}123456 GET /a HTTP/1.1 200 5", BARE),
    ("$time_local $remote_addr:$remote_port $upstream_addr $request_method "
     "$scheme://$host$uri$is_args$args ${status}:$bytes_sent",
     f"{STAMP[1:-1]} 192.0.2.7:99 a:1, b:2 : c:3 GET https://shop.example/a?b=1 200:5",
     hosted(BARE, "")),
    ('"$remote_addr" "$msec" "$request" "$status" "$bytes_sent"',
     f'"192.0.2.7" "{TIME}.250" "GET /a HTTP/1.1" "200" "5"', BARE),
    ("""log_format j escape=json '{"who":"$remote_addr","when":"$time_iso8601",'
        '"what":"$request","how":$status,"much":$bytes_sent,"with":"$http_user_agent"}';""",
     r'{"who":"192.0.2.7","when":"2025-10-10T22:55:36+02:00","what":"GET /a HTTP/1.1",'
     r'"how":200,"much":5,"with":"A \"b\""}', BARE._replace(agent='A "b"')),
    ("log_format raw escape=none '$remote_addr|$msec|$request_uri|$status|$bytes_sent';",
     rf"192.0.2.7|{TIME}.000|/a\tb|200|5", BARE._replace(path=r"/a\tb")),
]


@pytest.mark.parametrize("text, line, hit", OWN_FORMATS)
def test_pitfall_18_a_servers_own_format_is_taken_as_it_stands(text, line, hit):
    assert parse(line, format=text, timezone="UTC") == [hit._replace(format="custom")]


@pytest.mark.parametrize("directive", [
    "log_format main\n    '$status $remote_addr '  # who\n\n    '[$time_local] \"$request\"';",
    'LogFormat "%>s %h \\\n%t \\"%r\\"" short'])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_pitfall_18_a_directive_may_span_lines_of_the_config(db, tmp_path, directive, newline):
    text = f"[log]\nformat = {directive}\ntimezone = UTC\n".replace("\n", newline)
    log = append(tmp_path / "a.log", f'200 192.0.2.7 {STAMP} "GET /a HTTP/1.1"\n')
    db.import_files("--config", append(tmp_path / "a.conf", text), log)
    assert db.get("/v1/status")["hits"] == 1


@pytest.mark.parametrize("text, message", [
    ('%t "%r" %>s', "no client address"), ('%h %{%T}t "%r" %>s', "no full date and time"),
    ("%h %t %>s", "no request"), ('%h %t "%r"', "no status"),
    ('%h %t "%r" %>s%b', "nothing parts status"),
    ('%h %t "%r" %{User-Agent}i %>s', "must be quoted"), ("apache", "it must be auto")])
def test_a_format_that_cannot_work_is_refused(db, text, message):
    result = db.import_lines([log_line()], settings={"log.format": text}, status=None)
    assert result.returncode != 0 and message in result.stderr


def test_only_the_named_parameters_are_kept_and_sorted():
    targets = ["/a?token=s&p=2&id=7&pp=1#p=3", "/a?token=s", "/a?p=2&id&p=1",
               "/a;jsessionid=s?p=3", "/a?p=/b%3Fc=4&id=5"]
    hits = parse(*(f'h - - {STAMP} "GET {target} HTTP/1.1" 200 5' for target in targets),
                 keep_query="p, id")
    assert [hit.path for hit in hits] == ["/a?id=7&p=2", "/a", "/a?id&p=2&p=1", "/a?p=3",
                                          "/a?id=5&p=/b%3Fc=4"]


# Filebeat takes the first public address of a list, which the visitor can forge, or all of it.
OTHER_CLIENTS = {"199.96.1.1": "204.246.1.1", "localhost, localhost": "localhost", "unix:": "unix"}


@pytest.mark.parametrize("server", ["apache", "nginx", "traefik", "haproxy"])
def test_filebeats_samples_give_the_expected_fields(shared, server):
    checked = 0
    for log in (shared / "formats" / "beats" / server).glob("*.log"):
        expected = json.loads(log.with_name(log.name + "-expected.json").read_text())
        hits = parse(*filter(None, log.read_bytes().splitlines()))
        for hit, fields in zip(hits, expected, strict=True):
            if log.name in ("default.log", "tcplog.log"):
                assert not isinstance(hit, Hit)
                continue
            client = fields["source.address"]
            assert hit.client == OTHER_CLIENTS.get(client, client)
            assert hit.status == fields.get("http.response.status_code", 0)
            assert hit.path == fields.get("url.original", hit.path).split("?")[0]
            assert hit.agent == fields.get("user_agent.original", hit.agent)
            assert hit.bytes == fields.get("http.response.body.bytes", hit.bytes)
            assert server == "haproxy" or hit.time == epoch(fields["@timestamp"])
            checked += 1
    assert checked >= 4


@pytest.mark.parametrize("name, client, host", [
    ("alb", "1.2.3.4", "www.example.com"), ("common_complete", "1.2.3.4", "www.example.com"),
    ("common_encoding_big5", "1.2.3.4", "www.example.com"), ("haproxy", "4.3.2.1", ""),
    ("common_vhost", "1.2.3.4", "www.example.com"), ("ncsa_extended", "1.2.3.4", "")])
def test_matomos_samples_parse(shared, name, client, host):
    [hit] = parse((shared / "formats" / "matomo" / f"{name}.log").read_bytes().strip())
    assert (hit.client, hit.host) == (client, host)
