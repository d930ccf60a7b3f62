import { addOn } from "../../add-on.js";
import { api } from "../../api.js";
import { askFor, openDialog, removal } from "../../components/dialog.js";
import { action, field, fields, form, select, withoutBlanks } from "../../components/forms.js";
import { badge, items, row } from "../../components/layout.js";
import { loaded, toast } from "../../components/states.js";
import { h } from "../../dom.js";
import { moment, who } from "../../format.js";
import { section } from "./section.js";

const ROLES = [
  ["agent", "An assistant: cannot approve"],
  ["human", "A person: can approve"],
];

export function access(home, _, session) {
  const list = loaded(home, (reload) => tokens(home, session, reload));
  const create = async (request) => {
    const { token } = await api.post("tokens", request);
    showSecret("Your new token", "Copy it now. It is not kept, so it cannot be shown again.", token);
    list.reload();
  };
  const makeLink = async (request) => {
    const { path } = await api.post("sign-in-links", withoutBlanks(request));
    showSecret(
      "Sign-in link",
      "It signs one browser in, once, within a day, while this one stays signed in.",
      location.origin + path,
    );
    list.reload();
  };
  const link = async () =>
    askFor(
      "Sign in another device",
      "Make a link",
      makeLink,
      field(
        "Whose is it?",
        { name: "label", maxlength: 80, placeholder: "Optional" },
        "The audit log will use this name.",
      ),
    );
  const signOut = async () => {
    await api.delete("session");
    dispatchEvent(new Event("signed-out"));
  };
  const reach = [[home.name, "This home"], ...(session.home ? [] : [["", "All homes"]])];
  return [
    section(
      "Who has access",
      addOn
        ? "Home Assistant's administrators, the people named in the add-on's configuration, and these tokens."
        : "Browsers that are signed in, links that nobody has used yet, and tokens for other programs.",
      list,
      !addOn &&
        row(action("button.small", "Sign in another device", link), action("button.small", "Sign out", signOut)),
    ),
    section(
      "New token",
      ["For scripts and MCP clients. See the ", h("a", { href: "docs" }, "API reference"), "."],
      form(
        "Make a token",
        create,
        fields(
          field("Name", { name: "label", required: true, maxlength: 80 }),
          field("For", select({ name: "role" }, ROLES)),
          field("Reaches", select({ name: "home" }, reach)),
          field("Lasts (days)", { name: "days", type: "number", min: 1, max: 3650, step: 1, placeholder: "For ever" }),
        ),
      ),
    ),
  ];
}

export function showSecret(title, advice, secret) {
  const box = h("input", { readonly: true, value: secret, onfocus: () => box.select() });
  const copy = () => navigator.clipboard.writeText(secret).then(() => toast("Copied."));
  openDialog(title, () => [field(advice, box), navigator.clipboard && row(action("button.primary", "Copy", copy))]);
}

async function tokens(home, session, reload) {
  const { tokens: all, links } = await api.get("tokens");
  const entry = ({ id, label, kind, role, home: reach, created_at, expires_at, made_by: maker }) => {
    const name =
      kind === "link" ? `Unused sign-in link${label && ` for ${label}`}` : label || `Unnamed token ${id.slice(-4)}`;
    const made =
      kind === "session"
        ? `signed in ${moment(created_at, home)}${maker && ` with a link from ${who(maker)}`}`
        : `made ${moment(created_at, home)}${maker && ` by ${who(maker)}`}`;
    const facts = [
      role === "human" ? "Can approve" : "Cannot approve",
      reach ?? "all homes",
      made,
      expires_at && `ends ${moment(expires_at, home)}`,
    ];
    const offspring = all
      .filter(({ made_with: madeWith }) => madeWith === id)
      .map((other) => other.label || "an unnamed token");
    const consequence = [
      kind === "link"
        ? "Nobody will be able to sign in with it."
        : "It will stop working at once, and so will any unused sign-in link that it made.",
      offspring.length > 0 && `It gave access to ${offspring.join(", ")}, which will go on working until revoked too.`,
    ];
    const revoke = () => api.delete(`tokens/${id}`).then(reload);
    return {
      title: name,
      detail: facts.filter(Boolean).join(" · "),
      aside:
        id === session.token_id
          ? badge("This browser", "good")
          : removal(kind === "link" ? "Withdraw" : "Revoke", name, consequence.filter(Boolean).join(" "), revoke),
    };
  };
  const every = [...all, ...links];
  return every.length ? items(every.map(entry)) : h("p.muted", "No tokens yet.");
}
