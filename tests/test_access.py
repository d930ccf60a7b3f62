"""Every route, taken from the route table so that none is missed."""

import re

from homewatt.shared.messages import SERVICES
from homewatt.shared.runtime.service import discover

SKILLS = [skill for name in SERVICES for skill in discover(name).skills.values() if skill.path]
OPEN_TO_ALL = ("/", "/health", "/api/health", "/docs", "/openapi.json", "/v1/session")


def address(path):
    return re.sub(r"{[^}]+}", "x", path.replace("{home}", "default"))


def test_every_route_checks_the_token_the_home_and_the_role(start):
    world = start()
    world.home(), world.home("other")
    stranger, agent = world.token("human", "other"), world.token("agent")

    def status(method, path, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return world.client.request(method, address(path), headers=headers).status_code

    routes = [(m, r.path) for r in world.app.routes for m in getattr(r, "methods", None) or ()]
    assert len(routes) > len(SKILLS) > 0
    for method, path in routes:
        if path not in OPEN_TO_ALL and not path.startswith("/static/"):
            assert (status(method, path), status(method, path, "wrong")) == (401, 401), path
    for skill in SKILLS:
        if "{home}" in skill.path or skill.scope == "all":
            assert status(skill.method, skill.path, stranger) == 403, skill.path
        if skill.human_only:
            assert status(skill.method, skill.path, agent) == 403, skill.path


def test_no_two_skills_share_a_name_or_a_route():
    assert len({skill.name for skill in SKILLS}) == len(SKILLS)
    assert len({(skill.method, address(skill.path)) for skill in SKILLS}) == len(SKILLS)


def test_reading_routes_only_read_and_models_never_write():
    assert [s.name for s in SKILLS if s.method == "GET" and s.effect != "read"] == []
    assert [s.name for s in SKILLS if s.model and s.effect not in ("read", "propose")] == []
