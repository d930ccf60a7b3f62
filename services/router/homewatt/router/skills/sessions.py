"""Signing a browser in and out."""

from datetime import timedelta

from fastapi import FastAPI
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from homewatt.router.browser_names import browser_name
from homewatt.router.skills.tokens import TokenRequest, issue, usable_tokens
from homewatt.shared.context import Context
from homewatt.shared.errors import Forbidden, Invalid, Unauthorized
from homewatt.shared.hosting.directory import Token, token_hash
from homewatt.shared.http.access import SESSION_COOKIE, SESSION_HEADER, Gate
from homewatt.shared.http.arguments import limited
from homewatt.shared.http.web_routes import WebRoutes
from homewatt.shared.records import Delete, Found, until_committed

SESSION_LIFE = timedelta(days=30)
MAX_BODY_BYTES = 4_000


class SignIn(BaseModel):
    secret: str


@WebRoutes
def serve_sessions(app: FastAPI, gate: Gate) -> None:
    def describe(request: Request) -> Response:
        if ingress := gate.policy.ingress_of(request):
            gate.caller(request)  # so that someone who may not come in is told why
            add_on = {"panel_path": ingress.panel_path, "direct_url": ingress.direct_url(request)}
            return JSONResponse({"signed_in": True, "home": None, "add_on": add_on})
        found = _live(gate.admit(request, "public"), request.cookies.get(SESSION_COOKIE, ""))
        return _described(found.value if found and found.value.kind != "link" else None)

    async def sign_in(request: Request) -> Response:
        _require_own_page(request)
        if gate.policy.ingress_of(request):  # its cookie would be sent to every other add-on
            raise Forbidden("Home Assistant has signed you in already. Reload the page.")
        try:
            given = SignIn.model_validate_json(await limited(request, MAX_BODY_BYTES).body())
        except ValidationError:
            raise Invalid('Send a sign-in link\'s secret or a token as {"secret": ...}.') from None
        ctx = gate.admit(request, "public")
        browser = browser_name(request.headers.get("user-agent", ""))
        token, secret = await run_in_threadpool(_exchange, ctx, given.secret.strip(), browser)
        return _with_cookie(_described(token), request, secret, SESSION_LIFE)

    def sign_out(request: Request) -> Response:
        _require_own_page(request)
        ctx = gate.admit(request, "public")
        found = _live(ctx, request.cookies.get(SESSION_COOKIE, ""))
        if found and found.value.kind == "session":
            tokens = ctx.runtime.ports.directory.tokens
            tokens.store.commit([tokens.write(Delete(found.key))])
        return _with_cookie(_described(None), request, "", timedelta(0))

    app.add_route("/v1/session", describe, ["GET"])
    app.add_route("/v1/session", sign_in, ["POST"])
    app.add_route("/v1/session", sign_out, ["DELETE"])


def _exchange(ctx: Context, secret: str, browser: str) -> tuple[Token, str]:
    """The cookie for a link, which is spent, or for an API token.

    An API token is its own cookie, so revoking it signs the browser out.
    """
    tokens = ctx.runtime.ports.directory.tokens

    def claim() -> Token:
        found = _live(ctx, secret)
        if found is None or (found.value.kind == "link" and found.value not in usable_tokens(ctx)):
            raise Unauthorized(
                "That link or token is unknown, used or expired. A link works once: start "
                "Homewatt again for a new one, or paste a token."
            )
        if found.value.kind == "link":  # on its version, so that of two browsers only one wins
            tokens.store.commit([tokens.write(Delete(found.key, found.version))])
        return found.value

    token = until_committed(claim)
    if token.role != "human":
        raise Forbidden("That is an agent's token. The page needs one with the human role.")
    if token.kind != "link":
        return token, secret
    reach = TokenRequest(role="human", home=token.home, label=token.label or browser or "web page")
    session = issue(ctx, reach, "session", SESSION_LIFE, token)
    return session, session.token


def _live(ctx: Context, secret: str) -> Found[Token] | None:
    found = ctx.runtime.ports.directory.tokens.find(Token, token_hash(secret))
    return found if found and found.value.is_live(ctx.runtime.now()) else None


def _require_own_page(request: Request) -> None:
    if SESSION_HEADER not in request.headers:
        raise Forbidden(f"Signing in or out needs the header {SESSION_HEADER}. Use the web page.")


def _described(token: Token | None) -> Response:
    if token is None:
        return JSONResponse({"signed_in": False})
    return JSONResponse({"signed_in": True, "token_id": token.id, "home": token.home})


def _with_cookie(response: Response, request: Request, secret: str, life: timedelta) -> Response:
    # Behind a proxy that ends TLS, only the headers tell how the browser came.
    schemes = (request.headers.get(name, "") for name in ("origin", "x-forwarded-proto"))
    response.set_cookie(
        SESSION_COOKIE,
        secret,
        max_age=int(life.total_seconds()),
        httponly=True,
        samesite="strict",
        secure=any(scheme.startswith("https") for scheme in (request.url.scheme, *schemes)),
    )
    return response
