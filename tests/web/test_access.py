import pytest

from sgraph.errors import SgraphError, UsageError
from sgraph.web.access import access_for
from sgraph.web.server import Server


def test_only_its_own_page_and_programs_on_this_machine_get_in(api):
    own = str(api.base_url).rstrip("/")
    for headers in ({}, {"Host": "localhost:1"}, {"Host": "[::1]:1"}, {"Origin": own}):
        assert api.get("/api/clips", headers=headers).status_code == 200, headers
    for headers in (
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "other.example@localhost"},
        {"Host": "192.0.2.1"},
        {"Host": "["},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert api.get("/api/clips", headers=headers).status_code == 403, headers
    page = api.get("/", headers={"Sec-Fetch-Site": "cross-site"})
    assert page.is_success and "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert api.post("/api/cypher", json={"query": "x" * 2**20}).status_code == 413


def test_any_other_address_needs_the_token(serve):
    api = serve(host="0.0.0.0")
    token = api.link.partition("token=")[2]
    for path in ("/", "/?token=wrong", "/?token=\u00e9", "/openapi.json", "/static/main.js"):
        assert api.get(path).status_code == 401
    bearer = {"Authorization": f"Bearer {token}"}
    assert api.get("/api/clips", headers=bearer | {"Host": "192.0.2.1:80"}).is_success
    assert api.get("/api/clips", headers=bearer | {"Host": "other.example"}).status_code == 403
    assert "HttpOnly" in api.get(api.link).headers["set-cookie"]
    assert api.get("/api/clips").is_success


def test_a_proxys_name_needs_a_token_too_and_not_a_short_one(monkeypatch):
    access = access_for("127.0.0.1", ["Cams.example"], 0)
    assert access.token and access.knows("cams.example")
    monkeypatch.setenv("SGRAPH_TOKEN", "1234")
    with pytest.raises(UsageError, match="16 characters"):
        access_for("0.0.0.0", (), 0)


def test_a_port_in_use_is_explained(api, corpus):
    with pytest.raises(SgraphError, match="another --port"):
        Server(corpus, "auto", access_for("127.0.0.1", (), 0), "127.0.0.1", api.base_url.port)
