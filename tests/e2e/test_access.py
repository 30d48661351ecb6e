"""Who may call each route: by token, listen address, host and origin, and through nginx."""
import contextlib
import http.client
import re
import socket
import ssl

import pytest
from selenium.webdriver import Keys

from browser import VIEWS, chromium
from harness import PATIENCE, Daemon, append, execute, log_line
from inputs import ROOT
from nginx import running_nginx

FULL, READ = "the-full-token", "the-read-token"
TOKENS = [None, "the-wrong-token", READ, FULL]
FILES = {"none": {}, "full": {"api.token_file": FULL}, "read": {"api.read_token_file": READ},
         "both": {"api.token_file": FULL, "api.read_token_file": READ}}

# By the tokens configured: what each of TOKENS gets, where 0 stands for being let in.
OPEN, CLOSED = [0] * 4, [403] * 4
REMOTE = {
    "none": {"public": CLOSED, "read": CLOSED, "post": CLOSED, "ingest": CLOSED},
    "full": {"public": OPEN, "read": [401, 401, 401, 0], "post": [401, 401, 401, 0],
             "ingest": [401, 401, 401, 0]},
    "read": {"public": OPEN, "read": [401, 401, 0, 401], "post": CLOSED, "ingest": CLOSED},
    "both": {"public": OPEN, "read": [401, 401, 0, 0], "post": [401, 401, 403, 0],
             "ingest": [401, 401, 403, 0]},
}
LOCAL = {**REMOTE, **{files: {**REMOTE[files], "public": OPEN, "read": OPEN, "post": OPEN}
                      for files in ("none", "full")}}


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def token_files(db, files):
    return {key: append(db.path.with_name(key), token + "\n")
            for key, token in FILES[files].items()}


@pytest.fixture(scope="module")
def routes(new_db):
    """The kind, method and URL of all that the daemon serves."""
    db = new_db()
    db.import_lines([log_line()])
    found = [("public", "GET", "/"), ("public", "GET", "/web/app.js")]
    for path, methods in db.get("/openapi.json")["paths"].items():
        url = re.sub(r"{\w+}", "1", path)
        if "get" in methods:
            found += [("public" if url == "/healthz" else "read", method, url)
                      for method in ("GET", "HEAD")]
        found += [("ingest" if url == "/v1/ingest" else "post", method.upper(), url)
                  for method in methods if method != "get"]
    assert {kind for kind, _, _ in found} == set(REMOTE["none"])
    return found


def check_routes(daemon, routes, expected, headers=None):
    def outcome(method, url, token):
        connection.request(method, url, None, {**(headers or {}), **bearer(token)})
        response = connection.getresponse()
        assert response.status < 500, response.read()
        response.read()
        return response.status if response.status in (401, 403) else 0

    with contextlib.closing(daemon.connect()) as connection:
        for kind, method, url in routes:
            assert [outcome(method, url, token) for token in TOKENS] == expected[kind], (
                method, url, headers)


@pytest.mark.parametrize("files", FILES)
def test_every_route_on_loopback(db, routes, files):
    with db.serve(settings=token_files(db, files)) as daemon:
        check_routes(daemon, routes, LOCAL[files])
        check_routes(daemon, routes, REMOTE[files], {"Host": "other.example"})
        check_routes(daemon, routes, REMOTE[files], {"X-Forwarded-For": "127.0.0.1"})
        check_routes(daemon, routes, REMOTE["none"], {"Origin": "https://other.example"})


@pytest.mark.parametrize("files, address, loopback", [
    ("full", "0.0.0.0", "127.0.0.1"), ("read", "0.0.0.0", "127.0.0.1"), ("both", "[::]", "::1")])
def test_every_route_on_another_address(db, routes, files, address, loopback):
    try:
        socket.create_server((loopback, 0), family=socket.getaddrinfo(loopback, 0)[0][0]).close()
    except OSError:
        pytest.skip(f"this machine has no {loopback}")
    with db.serve(listen=f"{address}:0", settings=token_files(db, files)) as daemon:
        daemon.host = loopback
        check_routes(daemon, routes, REMOTE[files])
        check_routes(daemon, routes, REMOTE["none"], {"Origin": "https://other.example"})


def test_each_sign_of_a_proxy_closes_reading(db):
    with db.serve() as daemon:
        for name in "Forwarded", "Via", "X-Forwarded-Host", "x-forwarded-proto", "X-Real-IP":
            response = daemon.request("GET", "/v1/days", headers={name: "x"})
            assert response.status == 403 and "api.token_file" in response.json()["detail"]


def test_no_spelling_of_a_public_path_reaches_the_data(db):
    with db.serve(settings=token_files(db, "read")) as daemon:
        for url in ("/web/../v1/days", "/web/%2e%2e/v1/days", "/healthz/../v1/days", "//v1/days",
                    "/v1/days?/healthz", "http://localhost/v1/days", "/healthz%00/v1/days"):
            assert daemon.request("GET", url).status in (401, 404), url
        for token in READ[:-1], READ + "x", READ.upper():
            assert daemon.request("GET", "/v1/days", headers=bearer(token)).status == 401


def test_check_refuses_what_serve_would(db):
    exposed = {"api.listen": "0.0.0.0:8470"}
    assert "api.token_file" in db.run("check", settings=exposed, status=1).stderr
    settings = token_files(db, "full")
    db.run("check", settings={**exposed, **settings})
    settings["api.read_token_file"] = settings["api.token_file"]
    assert "a token of its own" in db.run("check", settings=settings, status=1).stderr


class Proxy(Daemon):
    """A daemon as it is seen through nginx."""

    def __init__(self, port, certificate):
        self.host, self.port = "127.0.0.1", port
        self.tls = ssl.create_default_context(cafile=certificate)

    def connect(self):
        return http.client.HTTPSConnection(self.host, self.port, timeout=PATIENCE, context=self.tls)


@contextlib.contextmanager
def proxied(db, folder, files):
    """With conf/nginx-proxy.conf, in which only the addresses and the certificate are changed."""
    certificate, key = folder / "stats.example.com.pem", folder / "stats.example.com.key"
    execute(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
             "-out", certificate, "-keyout", key])
    with db.serve(settings=token_files(db, files)) as daemon:
        server = (ROOT / "conf" / "nginx-proxy.conf").read_text()
        server = re.sub(r"/etc/ssl/\w+", str(folder), server)
        server = server.replace("listen 443", "listen 127.0.0.1:PORT")
        server = server.replace(":8470", f":{daemon.port}")
        with running_nginx(folder, server) as nginx:
            yield Proxy(nginx.port, certificate)


@pytest.mark.parametrize("files", ["none", "full"])
def test_nginx_leaves_nothing_open_even_for_a_loopback_host(db, tmp_path, routes, files):
    with proxied(db, tmp_path, files) as proxy:
        below = [(kind, method, "/cleopatra" + url) for kind, method, url in routes]
        check_routes(proxy, below, REMOTE[files], {"Host": "localhost"})


def test_posting_and_the_dashboard_work_under_the_sub_path(db, tmp_path):
    lines = "".join(log_line(f"/{number % 7}", 1767571200 + 60 * number) for number in range(9000))
    assert len(lines) > 1 << 20  # nginx's own limit
    with proxied(db, tmp_path, "both") as proxy, chromium("--ignore-certificate-errors") as browser:
        base = f"https://127.0.0.1:{proxy.port}"
        assert proxy.request("GET", "/cleopatra").headers["Location"] == base + "/cleopatra/"
        posted = proxy.request("POST", "/cleopatra/v1/ingest?source=web", lines, bearer(FULL))
        assert posted.json()["parsed"] == 9000
        started = proxy.request("POST", "/cleopatra/v1/runs", None,
                                {"Origin": base, **bearer(FULL)})
        assert started.headers["Location"].startswith(base + "/cleopatra/v1/")

        browser.load_from(base + "/cleopatra/", "#/")
        browser.find("#token input").send_keys(READ, Keys.ENTER)
        browser.find("section.panel[data-name=ingest]", "9,000")
        for address in VIEWS.values():
            browser.load_from(base + "/cleopatra/", address)
            browser.settle()
            assert browser.texts("[role=alert]") == browser.foreign_requests() == []
        assert [error for error in browser.console_errors() if "401" not in error] == []
