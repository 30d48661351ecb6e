"""conf/grafana.json against a running daemon, with this file in Grafana's place."""
import datetime as dt
import itertools
import json
from string import Template

import pytest

from harness import ROOT
from populated import DAY, DAYS, START, serve_populated

DASHBOARD = json.loads((ROOT / "conf/grafana.json").read_text())
ANNOTATIONS = DASHBOARD["annotations"]["list"]
QUERIES = [pytest.param(target, id=panel["title"])
           for panel in DASHBOARD["panels"] for target in panel["targets"]]
QUERIES += [pytest.param(marks["target"], id=f"{marks['name']} marks") for marks in ANNOTATIONS]
FITS = {
    "string": lambda value: isinstance(value, str),
    "number": lambda value: type(value) in (int, float),
    "boolean": lambda value: isinstance(value, bool),
    "timestamp": lambda value: dt.datetime.strptime(value, "%Y-%m-%dT%H:%M:%S%z"),
}


@pytest.fixture(scope="module")
def daemon(new_db):
    with serve_populated(new_db()) as running:
        yield running


def urls(query, first_day, days):
    """With each choice of the variables. Grafana's range is in milliseconds, and not round."""
    choices = {variable["name"]: variable["query"].split(",")
               for variable in DASHBOARD["templating"]["list"] if variable["type"] == "custom"}
    start = (START + first_day * DAY) * 1000 + 1234
    times = {"__from": start, "__to": start + days * DAY * 1000 - 5678}
    return {Template(query["url"]).substitute(times, **dict(zip(choices, chosen)))
            for chosen in itertools.product(*choices.values())}


@pytest.mark.parametrize("query", QUERIES)
def test_a_query_gets_rows_with_the_columns_that_it_names(daemon, query):
    for url in urls(query, DAYS - 14, 14):
        rows = daemon.get(url)[query["root_selector"]]
        assert rows, url
        for column in query["columns"]:
            values = [row[column["selector"]] for row in rows]
            assert all(value is None or FITS[column["type"]](value) for value in values), column


@pytest.mark.parametrize("query", QUERIES)
def test_a_range_with_no_traffic_is_not_an_error(daemon, query):
    for url in urls(query, -400, 30):
        assert daemon.get(url)["items"] == [] or url == "/v1/models"


def test_annotations_have_the_fields_that_grafana_reads():
    assert [marks["name"] for marks in ANNOTATIONS] == ["Drift", "Alerts"]
    for marks in ANNOTATIONS:
        names = [column["text"] for column in marks["target"]["columns"]]
        assert names == ["time", "title", "text", "tags"]


def test_panels_style_and_arrange_only_the_columns_that_they_ask_for():
    for panel in DASHBOARD["panels"]:
        used = {override["matcher"]["options"] for override in panel["fieldConfig"]["overrides"]}
        for step in panel.get("transformations", []):
            used.update(step["options"].get("fields") or step["options"]["indexByName"])
        assert used <= {column["text"] for column in panel["targets"][0]["columns"]}
