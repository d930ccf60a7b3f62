import { h, uniqueId } from "../dom.js";
import { icon } from "../icons.js";
import { form } from "./forms.js";

/** `build(close)` gives the contents. */
export function openDialog(title, build) {
  const id = uniqueId();
  const dialog = h("dialog", { "aria-labelledby": id, onclose: () => dialog.remove() });
  const close = () => dialog.close();
  dialog.append(
    h(
      "header",
      h("h2", { id }, title),
      h("button.quiet.square", { "aria-label": "Close", onclick: close }, icon("close")),
    ),
    h("div.stack", build(close)),
  );
  document.querySelector("main").append(dialog);
  dialog.showModal();
  dialog.querySelector("input, select")?.focus();
  return dialog;
}

/** A form in a dialog, which closes once `submit` has worked. */
export const askFor = (title, action, submit, ...content) =>
  openDialog(title, (close) => form(action, (values) => submit(values).then(close), content));

/** A button for what cannot be undone. It says what will be lost, and asks first. */
export function removal(verb, what, consequence, remove, text = verb) {
  const onclick = () => askFor(`${verb} ${what}?`, verb, remove, h("p", consequence)).classList.add("destructive");
  return h("button.small.quiet", { type: "button", "aria-label": `${verb} ${what}`, onclick }, text);
}
