"""/openapi.json against a standard validator, the real answers and the manual."""
import csv
import io
import json
import re
import socket
from urllib.parse import urlencode

import jsonschema
import pytest

from harness import ROOT, execute, log_line
from populated import START, TOKEN, serve_populated

VALIDATOR = ROOT / "tests/web/node_modules/.bin/validate-api"
AUTHORIZED = {"Authorization": f"Bearer {TOKEN}"}
SESSION = {"agent": "curl/8", "hits": ["/shop/", {"path": "/a", "time": START, "status": 404}]}
BODIES = {"application/json": json.dumps(SESSION), "text/plain": log_line("/shop/", START)}


class Client:
    """Knows the API only from its document, and holds each answer against it."""

    def __init__(self, daemon):
        self.daemon = daemon
        self.document = daemon.get("/openapi.json")
        self.resolver = jsonschema.RefResolver.from_schema(self.document)
        self.operations = [(method.upper(), path, operation)
                           for path, methods in self.document["paths"].items()
                           for method, operation in methods.items()]
        ids = {name: next((row["id"] for row in daemon.get(f"/v1/{name}")["items"]), "1" * 16)
               for name in ("paths", "clusters")}
        self.keys = {**ids, "runs": "latest", "models": "goal"}
        self.samples = {
            "from": "2026-01-20", "to": "2026-02-03", "q": "/", "page": "/shop/", "cursor": "1",
            "limit": 2, "source": "web-1", "run": "latest", "cluster": ids["clusters"],
            "parent": ids["paths"], "path": ids["paths"]}

    def resolved(self, node):
        return self.resolver.resolve(node["$ref"])[1] if "$ref" in node else node

    def validate(self, value, schema):
        jsonschema.Draft202012Validator(
            schema, resolver=self.resolver, format_checker=jsonschema.FormatChecker()
        ).validate(value)

    def call(self, method, path, operation, query=None, headers=AUTHORIZED):
        required = {parameter["name"]: self.samples[parameter["name"]]
                    for parameter in query_parameters(operation) if parameter["required"]}
        url = re.sub(r"(\w+)/\{\w+\}", lambda match: f"{match[1]}/{self.keys[match[1]]}", path)
        url += "?" + urlencode({**required, **(query or {})}, doseq=True)
        body = next(map(BODIES.get, operation.get("requestBody", {}).get("content", {})), None)
        response = self.daemon.request(method, url, body, headers)
        promise = self.resolved(operation["responses"][str(response.status)])
        kind = response.headers["Content-Type"]
        value = response.json() if kind.endswith("json") else response.body.decode()
        self.validate(value, promise["content"][kind]["schema"])
        return response

    def lists(self):
        """Each operation that gives rows, with their schema."""
        for method, path, operation in self.operations:
            if "format" in (parameter["name"] for parameter in operation["parameters"]):
                page = operation["responses"]["200"]["content"]["application/json"]["schema"]
                yield (method, path, operation), self.resolved(page["properties"]["items"]["items"])


def query_parameters(operation):
    return [parameter for parameter in operation["parameters"] if parameter["in"] == "query"]


def choices(parameter):
    return parameter["schema"].get("items", parameter["schema"]).get("enum")


def nodes(tree):
    if isinstance(tree, dict):
        yield tree
    if isinstance(tree, (dict, list)):
        for child in tree.values() if isinstance(tree, dict) else tree:
            yield from nodes(child)


@pytest.fixture(scope="module")
def client(new_db):
    with serve_populated(new_db()) as daemon:
        yield Client(daemon)


def test_a_standard_validator_accepts_it(client, tmp_path):
    if not VALIDATOR.exists():
        pytest.skip("needs Node.js 26 and the validator that 'make lint-web' installs")
    (tmp_path / "openapi.json").write_text(json.dumps(client.document))
    assert json.loads(execute([VALIDATOR, tmp_path / "openapi.json"]).stdout)["valid"]


def test_every_schema_is_valid_and_leaves_no_row_or_array_vague(client):
    schemas = client.document["components"]["schemas"]
    inline = [node["schema"] for node in nodes(client.document["paths"]) if "schema" in node]
    for schema in [*schemas.values(), *inline]:
        jsonschema.Draft202012Validator.check_schema(schema)
    for node in nodes(schemas):
        if node.get("type") in ("array", ["array", "null"]):
            assert "items" in node, node
        if node.get("type") in ("object", ["object", "null"]):
            assert "additionalProperties" in node, node
    names = [operation["operationId"] for _, _, operation in client.operations]
    assert len(set(names)) == len(names)


def test_every_list_has_rows_that_fit_and_the_same_columns_in_csv(client):
    for route, row in client.lists():
        query = {"from": "2026-01-20", "to": "2026-02-03"} if route[1] == "/v1/movers" else {}
        rows = client.call(*route, query).json()["items"]
        assert rows, route[1]
        table = client.call(*route, {**query, "format": "csv"}).body.decode()
        header, *lines = csv.reader(io.StringIO(table))
        assert header == list(row["properties"]) and len(lines) == len(rows), route[1]


def test_every_route_answers_and_takes_each_of_its_parameters(client):
    for route in client.operations:
        assert client.call(*route).status in (200, 202), route[1]
        for parameter in query_parameters(route[2]):
            name, schema = parameter["name"], parameter["schema"]
            for value in choices(parameter) or [client.samples[name]]:
                query = {name: [value] if schema["type"] == "array" else value}
                client.validate(query[name], schema)
                if route[1] == "/v1/history" and name in ("page", "path"):
                    query["of"] = {"page": "sections", "path": "paths"}[name]
                elif query == {"of": "paths"}:
                    query["path"] = client.samples["path"]
                response = client.call(*route, {"limit": 2, **query} if name == "sort" else query)
                assert response.status in (200, 202), (route[1], query, response.body)


def test_refusals_fit_too_and_name_the_same_parameters_and_choices(client):
    for route in client.operations:
        names = [parameter["name"] for parameter in query_parameters(route[2])]
        detail = client.call(*route, {"nonsense": 1}).json()["detail"]
        assert detail.endswith("takes " + (", ".join(names) or "none"))
        for parameter in filter(choices, query_parameters(route[2])):
            detail = client.call(*route, {parameter["name"]: "?"}).json()["detail"]
            told = re.split(", | or ", re.search("must be (.*), not", detail)[1])
            assert parameter["name"] == "sort" or told == choices(parameter)
        if "security" in route[2]:
            assert client.call(*route, headers={}).status == 401


def test_the_bodies_that_it_describes_are_those_that_classify_takes(client):
    body = client.document["paths"]["/v1/classify"]["post"]["requestBody"]
    schema = body["content"]["application/json"]["schema"]
    for session in SESSION, SESSION["hits"]:
        client.validate(session, schema)
        assert client.daemon.request("POST", "/v1/classify", json.dumps(session)).status == 200
    for session in {}, [], {"hits": [{"status": 200}]}:
        with pytest.raises(jsonschema.ValidationError):
            client.validate(session, schema)
        assert client.daemon.request("POST", "/v1/classify", json.dumps(session)).status == 400


@pytest.mark.parametrize("lines", [[], [log_line("/")], [log_line("/a", status=404)]],
                         ids=["empty", "one page", "one error"])
def test_answers_fit_when_there_is_little_to_tell(db, lines):
    db.import_lines(lines)
    db.run("analyze", status=None)
    with db.serve() as daemon:
        client = Client(daemon)
        for route in client.operations:
            assert client.call(*route).status in (200, 202, 403, 404), route[1]


def test_the_status_fits_with_a_webhook(db):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        with db.serve(settings={"alert.webhook": url}) as daemon:
            status = daemon.wait_status(lambda status: status["webhook"])
            Client(daemon).validate(status, {"$ref": "#/components/schemas/StatusRow"})


def test_the_manual_lists_the_same_routes(client):
    section = (ROOT / "docs/api.md").read_text().split("## Routes")[1].split("\n## ")[0]
    listed = {(method or "GET", path)
              for method, path in re.findall(r"^\| `(?:(POST) )?(/\S+)`", section, re.MULTILINE)}
    assert listed == {(method, path) for method, path, _ in client.operations}
