import { h } from "../../dom.js";

/** A setting's name and purpose, beside its controls. */
export const section = (title, purpose, ...content) =>
  h("section.setting", h("div", h("h2", title), h("p.muted", purpose)), h("div.card", content));
