"""The edges of a request's body that is packed with gzip."""

import gzip

import pytest


def post(warehouse, body):
    url = f"{warehouse.rest_url}/bigquery/v2/projects/edges/datasets"
    return warehouse.http.post(url, body, headers={"Content-Encoding": "gzip"})


@pytest.mark.parametrize("size", [2**16 - 1, 2**16, 2**16 + 1, 2**17])
def test_a_body_may_end_with_the_servers_buffer(warehouse, size):
    body = b'{"datasetReference": {"datasetId": "d%d"}}' % size
    assert post(warehouse, gzip.compress(body.rjust(size))).json()["id"] == f"edges:d{size}"


def test_nothing_may_follow_the_packed_bytes(warehouse):
    assert "not gzip" in post(warehouse, gzip.compress(b"{}") + b"more").text
