"""Making, listing and revoking tokens."""

import secrets
from datetime import timedelta
from typing import Literal

from pydantic import BaseModel, Field

from homewatt.router.skills.homes import HomeName
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.errors import Forbidden, NotFound
from homewatt.shared.home import Role
from homewatt.shared.hosting.directory import Token, token_hash
from homewatt.shared.records import NEW, Delete, Found, Put
from homewatt.shared.skills import Input, Nothing, skill

LINK_LIFE = timedelta(hours=24)


class TokenRequest(Input):
    role: Role = Field(description="Only `human` approves and rejects.")
    home: HomeName | None = Field(None, description="Without one, it covers all homes.")
    label: str = Field("", max_length=80, description="How the audit log names its holder.")
    days: int | None = Field(None, ge=1, le=3650, description="Without it, it never expires.")


class IssuedToken(Token):
    token: str = Field(description="Shown this once; only its hash is kept.")


class TokenList(BaseModel):
    tokens: list[Token]
    links: list[Token] = Field(description="The sign-in links that can still be used.")


class TokenId(Input):
    id: str


class LinkRequest(Input):
    label: str = Field("", max_length=80, description="A name for the browser that will use it.")


class SignInLink(BaseModel):
    path: str = Field(description="Opens the web page once, within a day.")


def issue(
    ctx: Context,
    request: TokenRequest,
    kind: Literal["api", "link", "session"],
    life: timedelta | None,
    link: Token | None = None,
) -> IssuedToken:
    secret, now = f"hw_{secrets.token_urlsafe(32)}", ctx.runtime.now()
    token = Token(
        id=new_id(),
        kind=kind,
        created_at=now,
        expires_at=now + life if life else None,
        made_by=link.made_by if link else ctx.caller.actor,
        made_with=link.made_with if link else ctx.caller.token_id,
        **request.model_dump(exclude={"days"}),
    )
    tokens = ctx.runtime.ports.directory.tokens
    tokens.store.commit([tokens.write(Put(token_hash(secret), token, NEW))])
    return IssuedToken(token=secret, **token.model_dump())


@skill("write", "POST /v1/tokens", human_only=True)
def create_token(ctx: Context, request: TokenRequest) -> IssuedToken:
    """Make a token for a person or an agent. It can reach no more than the caller's own."""
    if ctx.caller.home not in (None, request.home):
        raise Forbidden(f"This token makes tokens for {ctx.caller.home} alone. Give that `home`.")
    return issue(ctx, request, "api", timedelta(days=request.days) if request.days else None)


@skill("write", "POST /v1/sign-in-links", human_only=True)
def create_sign_in_link(ctx: Context, link: LinkRequest) -> SignInLink:
    """Make a link that signs one browser in with the caller's own reach, while that lasts."""
    request = TokenRequest(role="human", home=ctx.caller.home, label=link.label)
    # After the #, the secret is never sent in a request line, so it reaches no log.
    return SignInLink(path=f"/#sign-in={issue(ctx, request, 'link', LINK_LIFE).token}")


@skill("read", "GET /v1/tokens", human_only=True)
def list_tokens(ctx: Context, _: Nothing) -> TokenList:
    """The live tokens, browser sessions and unused links in the caller's reach, oldest first."""
    live = [token for token in usable_tokens(ctx) if ctx.caller.home in (None, token.home)]
    return TokenList(
        tokens=[token for token in live if token.kind != "link"],
        links=[token for token in live if token.kind == "link"],
    )


@skill("write", "DELETE /v1/tokens/{id}", human_only=True)
def revoke_token(ctx: Context, which: TokenId) -> Token:
    """Revoke a token, a browser session or a link, at once. The links that it made end with it."""
    tokens = ctx.runtime.ports.directory.tokens
    for found in _within_reach(ctx):
        if found.value.id == which.id:
            tokens.store.commit([tokens.write(Delete(found.key))])
            return found.value
    raise NotFound("No token has that id. Check it against the list of tokens.")


def usable_tokens(ctx: Context) -> list[Token]:
    """A link lasts no longer than its maker's access, or a revoked browser could get back in."""
    every = (found.value for found in ctx.runtime.ports.directory.tokens.all(Token, ""))
    live = {token.id: token for token in every if token.is_live(ctx.runtime.now())}
    usable = (t for t in live.values() if t.kind != "link" or t.made_with in (None, *live))
    return sorted(usable, key=lambda token: token.id)


def _within_reach(ctx: Context) -> list[Found[Token]]:
    tokens = ctx.runtime.ports.directory.tokens.all(Token, "")
    return [found for found in tokens if ctx.caller.home in (None, found.value.home)]
