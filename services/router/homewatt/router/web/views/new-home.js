import { api, go, homeLink } from "../api.js";
import { action, field, form } from "../components/forms.js";
import { card } from "../components/layout.js";
import { notice } from "../components/states.js";
import { zoneField } from "../components/zone-field.js";
import { h } from "../dom.js";

export function newHome(homes, session) {
  const isTaken = (name) => homes.some((home) => home.name === name);
  // A first home is the one that commands use when they name none.
  const givenName = session.home ?? (isTaken("default") ? null : "default");

  /** Addresses and commands need a plain name: "Mum's flat" is mums-flat. */
  function freeName(title) {
    const plain =
      title
        .normalize("NFKD")
        .toLowerCase()
        .replace(/['’\p{M}]/gu, "")
        .match(/[a-z0-9]+/g)
        ?.join("-")
        .slice(0, 60) ?? "home";
    let name = plain;
    for (let n = 2; isTaken(name) || name === "demo"; n += 1) name = `${plain}-${n}`;
    return name;
  }

  async function create({ title, timezone }) {
    if (title && homes.some((home) => (home.title ?? home.name) === title))
      return notice("bad", `You already have a home named ${title}. Choose another name.`);
    const name = givenName ?? freeName(title ?? "");
    await api.put(`homes/${encodeURIComponent(name)}`, { timezone, title });
    go(homeLink(name, "start/readings"));
  }

  async function openDemo() {
    await api.put("homes/demo", { template: "demo" });
    go(homeLink("demo", "overview"));
  }

  return card(
    null,
    h("h1", givenName ? "See where your electricity goes" : "Add a home"),
    h(
      "p.muted",
      "Bring a meter file from your utility and the prices from your bill. Homewatt works out what you pay, why, and how to pay less.",
    ),
    form(
      "Set up my home",
      create,
      !givenName && field("Name", { name: "title", required: true, maxlength: 64, placeholder: "Cabin" }),
      zoneField(Intl.DateTimeFormat().resolvedOptions().timeZone),
    ),
    homes.length > 0 && h("a.back", { href: "#" }, "Back"),
    !homes.length &&
      !session.home &&
      h("p.small.muted", "No file to hand? ", action("button.link", "Look round a demo home", openDemo)),
  );
}
