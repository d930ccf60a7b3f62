import { api, go } from "../api.js";
import { field, form } from "../components/forms.js";
import { card } from "../components/layout.js";
import { failure } from "../components/states.js";
import { h } from "../dom.js";

export function signIn(linkRefusal) {
  const submit = async ({ secret }) => {
    await api.post("session", { secret: /sign-in=([^&]+)/.exec(secret)?.[1] ?? secret ?? "" });
    go();
  };
  return card(
    null,
    h("h1", "Sign in"),
    linkRefusal
      ? failure(linkRefusal)
      : h("p.muted", "Open the link that Homewatt printed when it started, or paste it here."),
    form(
      "Sign in",
      submit,
      field("Link or token", { name: "secret", type: "password", required: true, autocomplete: "off" }),
    ),
    h("p.small.muted", "No link? Make a token with", h("br"), h("code", "homewatt token create --role human")),
  );
}
