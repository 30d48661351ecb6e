"""The hits of a planted log as other servers would have written them, with their extra fields."""
import datetime as dt
import functools
import gzip
import hashlib
import json
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from derived import kept

COMBINED = re.compile(r'(\S+) - - \[(.*?)\] "(\S+) (\S+) \S+" (\d+) (\d+) "(.*?)" "(.*)"')
HOST = "www.example.org"
ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8"
CIPHER = "ECDHE-RSA-AES128-GCM-SHA256"
BALANCER_ARN = "arn:aws:elasticloadbalancing:eu-west-1:123456789012"
IIS_FIELDS = ("date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip "
              "cs(User-Agent) cs(Referer) sc-status sc-substatus sc-win32-status time-taken")
CLOUDFRONT_FIELDS = (
    "date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) "
    "cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header "
    "cs-protocol cs-bytes time-taken x-forwarded-for ssl-protocol ssl-cipher "
    "x-edge-response-result-type cs-protocol-version fle-status fle-encrypted-fields c-port "
    "time-to-first-byte x-edge-detailed-result-type sc-content-type sc-content-len sc-range-start "
    "sc-range-end")
OWN_FORMAT = ('$host $remote_addr [$time_iso8601] "$request" $status $bytes_sent "$http_referer" '
              '"$http_user_agent" rt=$request_time urt=$upstream_response_time id=$request_id')


class Hit(NamedTuple):
    line: str
    client: str
    stamp: str
    method: str
    target: str
    status: str
    size: str
    referrer: str
    agent: str
    time: dt.datetime
    iso: str  # to the second, without a zone
    # What the planted log does not have is drawn at random, so that it varies in width.
    nanos: int
    millis: int
    port: int
    id: str

    @property
    def request(self) -> str:
        return f"{self.method} {self.target} HTTP/1.1"

    @property
    def seconds(self) -> str:
        return f"{self.millis / 1000:.3f}"

    @property
    def nano_stamp(self) -> str:
        """Go drops the zeros at the end."""
        return f"{self.iso}.{self.nanos:09}".rstrip("0") + "Z"


def read_hits(log: Path) -> Iterator[Hit]:
    draw = random.Random(1)
    read_time = functools.lru_cache(lambda text: dt.datetime.strptime(text, "%d/%b/%Y:%H:%M:%S %z"))
    with log.open() as lines:
        for line in lines:
            match = COMBINED.match(line)
            assert match, line
            time = read_time(match[2])
            yield Hit(match[0], *match.groups(), time, time.isoformat()[:19],
                      draw.randrange(1, 10**9), int(draw.lognormvariate(3, 1.2)),
                      draw.randrange(1024, 65536), f"{draw.getrandbits(128):032x}")


def common(hit: Hit) -> str:
    return f'{hit.client} - - [{hit.stamp}] "{hit.request}" {hit.status} {hit.size}'


def from_ipv6(hit: Hit) -> str:
    digits = hashlib.sha256(hit.client.encode()).digest()[:12].hex(":", 2)
    return hit.line.replace(hit.client, f"2001:db8:{digits}", 1)


def own_format(hit: Hit) -> str:
    return (f'{HOST} {hit.client} [{hit.iso}+00:00] "{hit.request}" {hit.status} {hit.size} '
            f'"{hit.referrer}" "{hit.agent}" rt={hit.seconds} urt={hit.seconds} id={hit.id}')


def iis(hit: Hit) -> str:
    path, _, query = hit.target.partition("?")
    return (f"{hit.iso.replace('T', ' ')} 10.0.0.4 {hit.method} {path} {query or '-'} 443 - "
            f"{hit.client} {hit.agent.replace(' ', '+')} {hit.referrer} {hit.status} 0 0 "
            f"{hit.millis}\r")


def cloudfront(hit: Hit) -> str:
    path, _, query = hit.target.partition("?")
    return "\t".join([
        *hit.iso.split("T"), "FRA56-P4", hit.size, hit.client, hit.method,
        "d111111abcdef8.cloudfront.net", path, hit.status, hit.referrer,
        hit.agent.replace(" ", "%20"), query or "-", "-", "Hit", f"{hit.id}{hit.id[:22]}==", HOST,
        "https", "412", hit.seconds, "-", "TLSv1.3", "TLS_AES_128_GCM_SHA256", "Hit", "HTTP/2.0",
        "-", "-", str(hit.port), hit.seconds, "Hit", "text/html", hit.size, "-", "-"])


def elb(hit: Hit, name: str = "shop") -> str:
    return (f"{hit.iso}.{hit.nanos // 1000:06}Z {name} {hit.client}:{hit.port} 10.0.1.17:80 0.000 "
            f"{hit.seconds} 0.000 {hit.status} {hit.status} 412 {hit.size} "
            f'"{hit.method} https://{HOST}:443{hit.target} HTTP/1.1" "{hit.agent}" '
            f"{CIPHER} TLSv1.2")


def alb(hit: Hit) -> str:
    return (f"https {elb(hit, 'app/shop/50dc6c495c0c9188')} "
            f'{BALANCER_ARN}:targetgroup/shop/73e2d6bc24d8a067 "Root=1-{hit.id[:8]}-{hit.id[8:]}" '
            f'"{HOST}" "session-reused" 0 {hit.iso}.000000Z "forward" "-" "-" "10.0.1.17:80" '
            f'"{hit.status}" "-" "-" TID_{hit.id}')


def haproxy(hit: Hit) -> str:
    return (f"{hit.time:%b %e %T} edge haproxy[812]: {hit.client}:{hit.port} "
            f"[{hit.stamp[:20]}.{hit.nanos // 10**6:03}] https~ shop/web1 0/0/1/{hit.millis}/"
            f'{hit.millis + 1} {hit.status} {hit.size} - - ---- 12/12/3/1/0 0/0 "{hit.request}"')


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def docker(hit: Hit) -> str:
    return compact({"log": hit.line + "\n", "stream": "stdout", "time": hit.nano_stamp})


def if_referred(hit: Hit, fields: dict[str, object]) -> dict[str, object]:
    return {} if hit.referrer == "-" else fields


def caddy_json(hit: Hit) -> str:
    headers = {"User-Agent": [hit.agent], "Accept": [ACCEPT], "Accept-Encoding": ["gzip, br"],
               "Accept-Language": ["en-US,en;q=0.5"], "Sec-Fetch-Mode": ["navigate"],
               **if_referred(hit, {"Referer": [hit.referrer]})}
    # Go writes the keys of a map in another order each time.
    shuffled = random.Random(hit.id).sample(list(headers.items()), len(headers))
    return compact({
        "level": "info", "ts": hit.time.timestamp() + hit.nanos // 1000 / 1e6,
        "logger": "http.log.access.log0", "msg": "handled request",
        "request": {"remote_ip": hit.client, "remote_port": str(hit.port), "client_ip": hit.client,
                    "proto": "HTTP/2.0", "method": hit.method, "host": HOST, "uri": hit.target,
                    "headers": dict(shuffled),
                    "tls": {"resumed": False, "version": 772, "cipher_suite": 4865, "proto": "h2",
                            "server_name": HOST}},
        "bytes_read": 0, "user_id": "", "duration": hit.millis / 1000 + hit.nanos % 10**6 / 1e9,
        "size": int(hit.size), "status": int(hit.status),
        "resp_headers": {"Server": ["Caddy"], "Etag": [f'"{hit.id[:12]}"'],
                         "Content-Type": ["text/html; charset=utf-8"],
                         "Content-Length": [hit.size]}})


def nginx_json(hit: Hit) -> str:
    return compact({
        "time_iso8601": hit.iso + "+00:00", "remote_addr": hit.client, "remote_user": "",
        "host": HOST, "request": hit.request, "status": hit.status, "body_bytes_sent": hit.size,
        "request_time": hit.seconds, "http_referer": hit.referrer.strip("-"),
        "http_user_agent": hit.agent, "http_x_forwarded_for": "", "request_id": hit.id})


def traefik_json(hit: Hit) -> str:
    nanos = hit.millis * 10**6 + hit.nanos % 10**6
    return compact({
        "ClientAddr": f"{hit.client}:{hit.port}", "ClientHost": hit.client,
        "ClientPort": str(hit.port), "ClientUsername": "-", "DownstreamContentSize": int(hit.size),
        "DownstreamStatus": int(hit.status), "Duration": nanos + hit.port,
        "OriginContentSize": int(hit.size), "OriginDuration": nanos,
        "OriginStatus": int(hit.status), "Overhead": hit.port, "RequestAddr": HOST,
        "RequestContentSize": 0, "RequestCount": hit.nanos // 1000, "RequestHost": HOST,
        "RequestMethod": hit.method, "RequestPath": hit.target, "RequestPort": "-",
        "RequestProtocol": "HTTP/2.0", "RequestScheme": "https", "RetryAttempts": 0,
        "RouterName": "shop@docker", "ServiceAddr": "172.18.0.3:80", "ServiceName": "shop@docker",
        "ServiceURL": "http://172.18.0.3:80", "StartLocal": hit.nano_stamp,
        "StartUTC": hit.nano_stamp, "TLSCipher": "TLS_AES_128_GCM_SHA256", "TLSVersion": "1.3",
        "entryPointName": "websecure", "level": "info", "msg": "",
        **if_referred(hit, {"request_Referer": hit.referrer}),
        "request_User-Agent": hit.agent, "time": hit.iso + "Z"})


def cloudflare_json(hit: Hit) -> str:
    return compact({
        "CacheCacheStatus": "dynamic", "ClientCountry": "de", "ClientIP": hit.client,
        "ClientRequestHost": HOST, "ClientRequestMethod": hit.method,
        "ClientRequestReferer": hit.referrer.strip("-"), "ClientRequestURI": hit.target,
        "ClientRequestUserAgent": hit.agent, "EdgeEndTimestamp": hit.iso + "Z",
        "EdgeResponseBytes": int(hit.size), "EdgeResponseStatus": int(hit.status),
        "EdgeStartTimestamp": hit.iso + "Z", "EdgeTimeToFirstByteMs": hit.millis,
        "RayID": hit.id[:16]})


@dataclass
class Layout:
    name: str
    format: str  # what cleopatra calls it
    write: Callable[[Hit], str]
    header: str = ""
    options: tuple[str, ...] = ()


TEXT_LAYOUTS = [
    Layout("common", "common", common),
    Layout("virtual host", "vhost_combined", lambda hit: f"{HOST}:443 {hit.line}"),
    Layout("combined with extras", "combined",
           lambda hit: f'{hit.line} "-" rt={hit.seconds} urt={hit.seconds}'),
    Layout("combined behind a proxy", "combined",
           lambda hit: f'{hit.line.replace(hit.client, "127.0.0.1", 1)} "{hit.client}"'),
    Layout("combined from IPv6", "combined", from_ipv6),
    Layout("own log.format", "custom", own_format, options=("--set", f"log.format={OWN_FORMAT}")),
    Layout("IIS", "w3c", iis, f"#Version: 1.0\r\n#Fields: {IIS_FIELDS}\r\n"),
    Layout("CloudFront", "cloudfront", cloudfront,
           f"#Version: 1.0\n#Fields: {CLOUDFRONT_FIELDS}\n"),
    Layout("ALB", "alb", alb),
    Layout("ELB", "elb", elb),
    Layout("HAProxy", "haproxy", haproxy),
    Layout("Traefik", "combined", lambda hit: (
        f'{hit.line} {hit.nanos // 1000} "shop@docker" "http://172.18.0.3:80" {hit.millis}ms')),
    Layout("syslog", "combined", lambda hit: f"{hit.time:%b %e %T} web1 nginx: {hit.line}"),
    Layout("Docker", "combined", docker),
    Layout("CRI", "combined", lambda hit: f"{hit.nano_stamp} stdout F {hit.line}"),
]
JSON_LAYOUTS = [
    Layout("Caddy JSON", "caddy_json", caddy_json),
    Layout("nginx JSON", "json", nginx_json),
    Layout("Traefik JSON", "traefik_json", traefik_json),
    Layout("Cloudflare JSON", "cloudflare_json", cloudflare_json),
]


def converted(log: Path, layout: Layout) -> Path:
    def pieces() -> Iterator[bytes]:
        yield layout.header.encode()
        yield from (f"{layout.write(hit)}\n".encode() for hit in read_hits(log))

    version = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]
    return kept(f"{log.stem}-{version}-{layout.name.replace(' ', '-')}", pieces())


def gzipped(log: Path, count: int) -> list[Path]:
    """The log cut into `count` files, oldest first, and compressed as logrotate does."""
    def pieces(part: int) -> Iterator[bytes]:
        lines = log.read_bytes().splitlines(keepends=True)
        first, end = (len(lines) * place // count for place in (part, part + 1))
        yield gzip.compress(b"".join(lines[first:end]), 6)

    return [kept(f"{log.stem}-gzipped{part + 1}of{count}", pieces(part)) for part in range(count)]
