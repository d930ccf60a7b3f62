import json
import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from homewatt.router.markdown import nodes_of
from homewatt.router.static_files import FOLDER
from homewatt.shared.hosting.directory import token_hash
from homewatt.shared.ports.store import Write

FROM_THE_PAGE = {"X-Requested-With": "homewatt"}


@pytest.fixture
def world(start):
    return start("router")


def link_secret(api):
    return api.post("/v1/sign-in-links")["path"].partition("=")[2]


def sign_in(world, secret, **headers):
    return world.client.post(
        "/v1/session", json={"secret": secret}, headers=FROM_THE_PAGE | headers
    )


def test_a_link_opens_one_session_however_many_browsers_race_for_it(world):
    secret = link_secret(world.api)
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: sign_in(world, secret), range(6)))
    assert sorted(reply.status_code for reply in replies) == [200, *[401] * 5]
    cookie = next(reply.headers["set-cookie"] for reply in replies if reply.is_success)
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    assert "Secure" not in cookie and secret not in cookie


def test_a_session_reaches_what_its_link_did_and_ends_on_signing_out(world):
    world.home(), world.home("other")
    sign_in(world, link_secret(world.api_as("human", "default")))
    stolen = {"Authorization": f"Bearer {world.client.cookies['homewatt_session']}"}
    assert world.client.get("/v1/homes/default").status_code == 200
    assert world.client.get("/v1/homes/other").status_code == 403
    world.client.delete("/v1/session", headers=FROM_THE_PAGE)
    assert world.client.get("/v1/session").json() == {"signed_in": False}
    assert world.client.get("/v1/homes/default", headers=stolen).status_code == 401


def test_an_unused_link_is_listed_and_can_be_withdrawn(world):
    secret = link_secret(world.api)
    (link,) = world.api.get("/v1/tokens")["links"]
    world.api.delete(f"/v1/tokens/{link['id']}")
    assert sign_in(world, secret).status_code == 401


def test_a_revoked_browser_cannot_get_back_in_with_a_link_that_it_made(world):
    session = sign_in(world, link_secret(world.api)).json()["token_id"]
    path = world.client.post("/v1/sign-in-links", headers=FROM_THE_PAGE).json()["path"]
    world.api.delete(f"/v1/tokens/{session}")
    assert world.api.get("/v1/tokens")["links"] == []
    assert sign_in(world, path.partition("=")[2]).status_code == 401


def test_a_session_is_named_by_its_link_or_else_by_its_browser(world):
    phone = {"User-Agent": "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Safari/604.1"}
    sign_in(world, link_secret(world.api), **phone)
    named = world.api.post("/v1/sign-in-links", {"label": "Kitchen tablet"})
    sign_in(world, named["path"].partition("=")[2], **phone)
    sessions = [t for t in world.api.get("/v1/tokens")["tokens"] if t["kind"] == "session"]
    assert [each["label"] for each in sessions] == ["Safari on iPhone", "Kitchen tablet"]


def test_a_token_stored_in_format_1_still_signs_in(world):
    tokens = world.host.directory.tokens
    data = {"id": "1", "role": "human", "home": None, "created_at": "2018-01-01T00:00:00Z"}
    body = json.dumps({"format": 1, "data": data})
    tokens.store.commit([Write("put", tokens.partition, token_hash("hw_old"), body, None)])
    assert sign_in(world, "hw_old").json()["token_id"] == "1"


def test_links_and_sessions_expire(world):
    unused = link_secret(world.api)
    sign_in(world, link_secret(world.api))
    world.advance(hours=25)
    assert sign_in(world, unused).status_code == 401
    assert world.client.get("/v1/session").json()["signed_in"]
    world.advance(days=30)
    assert not world.client.get("/v1/session").json()["signed_in"]


def test_a_pasted_token_outlives_signing_out_and_its_browser_does_not_outlive_it(world):
    made = world.api.post("/v1/tokens", {"role": "human"})
    sign_in(world, made["token"])
    world.client.delete("/v1/session", headers=FROM_THE_PAGE)
    assert sign_in(world, made["token"]).status_code == 200
    world.api.delete(f"/v1/tokens/{made['id']}")
    assert world.client.get("/v1/homes").status_code == 401


def test_agents_other_sites_and_bad_bodies_cannot_sign_in(world):
    secret = link_secret(world.api)
    assert sign_in(world, world.token("agent")).status_code == 403
    assert sign_in(world, secret, Origin="https://elsewhere.example").status_code == 403
    assert world.client.post("/v1/session", json={"secret": secret}).status_code == 403
    assert sign_in(world, 7).status_code == 422
    assert sign_in(world, "x" * 5000).status_code == 413
    behind_https = sign_in(world, secret, **{"X-Forwarded-Proto": "https"})
    assert "Secure" in behind_https.headers["set-cookie"]


def test_the_page_allows_nothing_inline_and_json_clients_get_hemas_reply(world):
    page = world.client.get("/")
    policy = page.headers["content-security-policy"]
    assert "<title>Homewatt" in page.text
    assert "script-src 'self';" in policy and "unsafe" not in policy
    assert world.client.get("/", headers={"Accept": "application/json"}).json()["docs"] == "/docs"


def test_files_are_cached_by_edition_and_fit_a_lambda_reply(world):
    plain = {"Accept-Encoding": "identity"}
    folder = re.search(r'"(static/\w+)/main.js"', world.client.get("/").text)[1]
    plotly = world.client.get(f"{folder}/plotly.min.js", headers=plain)
    assert "immutable" in plotly.headers["cache-control"]
    assert b"plotly.js" in plotly.content[:100]
    compressed = world.client.head(f"{folder}/plotly.min.js", headers={"Accept-Encoding": "gzip"})
    assert int(compressed.headers["content-length"]) * 4 / 3 < 6_000_000  # as base64
    assert world.client.head("/static/older/main.js").headers["cache-control"] == "no-store"
    assert world.client.get(f"{folder}/..%2Fstatic_files.py").status_code == 404


def test_the_policy_admits_the_deployments_storage():
    from homewatt.router.skills.web_page import content_policy

    storage = SimpleNamespace(upload_form=lambda key, size: ("https://files.example/bucket", {}))
    assert "connect-src 'self' https://files.example;" in content_policy(storage)
    assert "connect-src 'self';" in content_policy(None)


def test_no_script_turns_a_string_into_html():
    sinks = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|DOMParser|\beval\(")
    scripts = list(FOLDER.rglob("*.js"))
    assert scripts and [s.name for s in scripts if sinks.search(s.read_text("utf-8"))] == []


def tags_and_text(nodes):
    def spelled(node):
        if isinstance(node, str):
            return node
        return f"({node['tag']}{node.get('href', '')} {tags_and_text(node['children'])})"

    return "".join(map(spelled, nodes))


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("**$12** in `June`", "(p (strong $12) in (code June))"),
        ("- a\n- b", "(ul (li a)(li b))"),
        ("|a|\n|-|\n|1|", "(table (thead (tr (th a)))(tbody (tr (td 1))))"),
        ("<script>x</script>", "(p <script>x</script>)"),
        ("![plan](https://a.example/p.png)", "(p plan)"),
        ("[a](https://a.example)", "(p (ahttps://a.example a))"),
        ("[a](/v1/session) [b](//a.example)", "(p a b)"),
        ("[a](javascript:x)", "(p [a](javascript:x))"),
    ],
)
def test_markdown_keeps_structure_and_drops_what_could_act(text, tree):
    assert tags_and_text(nodes_of(text)) == tree


def test_deeply_nested_markdown_is_still_answered(world):
    texts = ["*" * 2000 + "deep" + "*" * 2000, ">" * 2000]
    assert "deep" in tags_and_text(world.api.post("/v1/markdown", {"texts": texts})["trees"][0])
