import { fill, h, uniqueId } from "../dom.js";
import { failure, toast } from "./states.js";

export const select = (attributes, choices, current) =>
  h(
    "select",
    attributes,
    choices.map(([value, text]) => h("option", { value, selected: value === current }, text)),
  );

/** `control` is an element, or the attributes of an input. */
export function field(title, control, hint) {
  const input =
    control instanceof Element ? control : h("input", { step: control.type === "number" && "any", ...control });
  input.id = uniqueId();
  if (hint) input.setAttribute("aria-describedby", `${input.id}-hint`);
  return h(
    "div.field",
    h("label", { for: input.id }, title),
    input,
    hint && h("small", { id: `${input.id}-hint` }, hint),
  );
}

export const fields = (...content) => h("div.fields", content);

export const tick = (text, attributes) =>
  h("label.tick", h("input", { type: "checkbox", ...attributes }), h("span", text));

export const choices = (title, attributes, options, chosen = []) =>
  h(
    "fieldset",
    h("legend", title),
    h(
      "div.ticks",
      options.map(([value, text]) => tick(text, { ...attributes, value, checked: chosen.includes(value) })),
    ),
  );

/** By name: numbers as numbers, ticks as a list, and null for a box that is empty. */
export function valuesOf(container) {
  const values = {};
  for (const { name, type, value, checked } of container.querySelectorAll("[name]")) {
    if (type === "checkbox") values[name] = [...(values[name] ?? []), ...(checked ? [value] : [])];
    else if (type !== "radio" || checked)
      values[name] = value.trim() === "" ? null : type === "number" ? Number(value) : value.trim();
  }
  return values;
}

export const withoutBlanks = (values) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null));

/** Busy, not disabled, so that the button keeps the keyboard's focus. */
async function whileBusy(button, work) {
  if (button.ariaBusy === "true") return;
  button.ariaBusy = "true";
  try {
    await work();
  } finally {
    button.ariaBusy = "false";
  }
}

/** The browser cannot point at a wrong value in a closed section, and would do nothing. */
function reveal(control) {
  const closed = control.closest("details:not([open])");
  if (!closed) return;
  closed.open = true;
  reveal(closed);
}

/** A refusal shows under the form, which keeps what was typed; so does a node that `submit` returns. */
export function form(action, submit, ...content) {
  const button = h("button.primary", action);
  const outcome = h("div.outcome", { "aria-live": "polite" });
  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(button, async () => {
      const shown = await submit(valuesOf(event.target)).catch(failure);
      fill(outcome, shown instanceof Node && shown);
      // On a phone the button is often the last thing in sight.
      if (event.submitter && shown instanceof Node) outcome.scrollIntoView({ block: "nearest" });
    });
  };
  const element = h("form.stack", { onsubmit }, content, h("div.row", button), outcome);
  element.addEventListener("invalid", ({ target }) => reveal(target), true);
  return element;
}

export function action(selector, content, work, attributes) {
  const onclick = () => whileBusy(button, work).catch((error) => toast(error.message, "bad"));
  const button = h(selector, { type: "button", onclick, ...attributes }, content);
  return button;
}
