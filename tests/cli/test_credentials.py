"""Application Default Credentials, against a mock OAuth server and proxies that speak TLS."""

import json
import time
from contextlib import ExitStack
from types import SimpleNamespace

import grpc
import pytest

from support.certificates import self_signed
from support.proxies import grpc_proxy, rest_proxy


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    trusted, with_key = self_signed(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
    return with_key


@pytest.fixture
def oauth(tmp_path, monkeypatch, certificate):
    """A token server that the default credentials point at."""
    state = SimpleNamespace(issued=0, fields={"expires_in": 3600, "token_type": "Bearer"})

    def issue(request):
        assert b"refresh_token=secret-refresh" in request.body
        state.issued += 1
        return (
            200,
            {},
            json.dumps({"access_token": f"secret-{state.issued}"} | state.fields).encode(),
        )

    with rest_proxy("", issue, certificate) as url:
        user = {"type": "authorized_user", "client_id": "id", "client_secret": "secret-client"}
        user |= {"refresh_token": "secret-refresh", "token_uri": url + "/token"}
        (tmp_path / "adc.json").write_text(json.dumps(user))
        monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "adc.json"))
        yield state


@pytest.fixture
def watch(remote, server, certificate):
    """Routes the table through proxies, and yields the authorization of each call to them."""

    def route(stack, tls):
        seen = []

        def rest(request):
            seen.append(("rest", request.headers.get("Authorization")))
            return request.forward()

        def storage(_method, requests, context, forward):
            seen.append(("grpc", dict(context.invocation_metadata()).get("authorization")))
            return forward(requests)

        key = certificate if tls else None
        remote.flags[1] = stack.enter_context(rest_proxy(server.rest_url, rest, key))
        remote.flags[3] = stack.enter_context(grpc_proxy(server.grpc_address, storage, key))
        return seen

    with ExitStack() as stack:
        yield lambda tls: route(stack, tls)


def test_one_token_serves_both_apis_over_tls(remote, oauth, watch):
    seen = watch(tls=True)
    remote.load("id\n1\n", "--method", "STORAGE_WRITE_API")
    assert set(seen) == {("rest", "Bearer secret-1"), ("grpc", "Bearer secret-1")}
    remote.load("id\n2\n")
    assert remote.ids() == [1, 2]


def test_an_expiring_token_is_renewed(remote, oauth, watch):
    oauth.fields["expires_in"] = 30
    seen = watch(tls=True)
    remote.load("id\n1\n")
    assert len(set(seen)) > 1


def test_a_plain_endpoint_gets_no_credentials_and_none_are_fetched(remote, oauth, watch):
    seen = watch(tls=False)
    remote.load("id\n1\n", "--method", "STORAGE_WRITE_API")
    assert (set(seen), oauth.issued) == ({("rest", None), ("grpc", None)}, 0)


def test_a_malformed_token_reply_is_not_shown(remote, oauth, watch):
    del oauth.fields["expires_in"]
    seen = watch(tls=True)
    message = remote.load("id\n1\n", status=1).stderr
    assert "no access token" in message and "secret" not in message
    assert seen == []


def test_missing_credentials_are_reported_at_once(remote, watch, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    seen = watch(tls=True)
    message = remote.load("id\n1\n", status=1).stderr
    assert "application-default login" in message and "attempt" not in message
    assert seen == []


@pytest.fixture
def iam(certificate):
    """The IAM Credentials API, which lets the default credentials act as one account."""
    state = SimpleNamespace(requests=[], lifetime=3600)

    def issue(request):
        state.requests.append((request.headers["Authorization"], json.loads(request.body)))
        if request.path != "/v1/projects/-/serviceAccounts/etl%40example.com:generateAccessToken":
            return 404, {}, b'{"error": {"message": "no such account"}}'
        expiry = time.strftime("%FT%T.123456789Z", time.gmtime(time.time() + state.lifetime))
        reply = {"accessToken": f"secret-etl-{len(state.requests)}", "expireTime": expiry}
        return 200, {}, json.dumps(reply).encode()

    with rest_proxy("", issue, certificate) as url:
        state.flags = ["--iam_endpoint", url, "--impersonate_service_account"]
        yield state


def test_an_impersonated_token_serves_every_api(remote, oauth, iam, watch, bucket, certificate):
    seen = watch(tls=True)
    bucket.put("in.csv", "id\n1\n")

    def storage(request):
        seen.append(("gcs", request.headers.get("Authorization")))
        return request.forward()

    with rest_proxy(bucket.endpoint, storage, certificate) as url:
        flags = ["--method=STORAGE_WRITE_API", "--gcs_endpoint", url]
        flags += [*iam.flags, "team@example.com,etl@example.com"]
        remote.run("load", bucket.url("in.csv"), remote.name, *flags)
    assert {api for api, _ in seen} == {"gcs", "rest", "grpc"}
    assert all(token.startswith("Bearer secret-etl-") for _, token in seen)
    assert len(iam.requests) == 2  # for Cloud Storage, and for BigQuery
    caller, body = iam.requests[0]
    assert caller == "Bearer secret-1"
    assert body["delegates"] == ["projects/-/serviceAccounts/team@example.com"]


def test_an_impersonated_token_is_renewed_and_a_refusal_is_named(remote, oauth, iam, watch):
    seen = watch(tls=True)
    error = remote.load("id\n1\n", *iam.flags, "other@example.com", status=1).stderr
    assert "cannot act as other@example.com: no such account" in error and seen == []
    iam.lifetime = 30
    remote.load("id\n1\n", *iam.flags, "etl@example.com")
    assert len(set(seen)) == len(seen) > 1


def test_a_resumed_read_takes_a_fresh_token(remote, server, oauth, certificate, watch):
    remote.load("id\n1\n")
    oauth.fields["expires_in"] = 30
    watch(tls=True)
    tokens = []

    def break_once(method, requests, context, forward):
        if method == "ReadRows":
            tokens.append(dict(context.invocation_metadata())["authorization"])
        if len(tokens) == 1:
            context.abort(grpc.StatusCode.UNAVAILABLE, "connection closed")
        return forward(requests)

    with grpc_proxy(server.grpc_address, break_once, certificate) as remote.flags[3]:
        assert remote.ids() == [1]
    assert len(set(tokens)) == 2
