// Everything on the page is built here, from nodes. A string only ever becomes text.

/** h("a.button", { href, onclick }, "Text", node, [more]). Null and false are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (isShown(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

const isShown = (value) => value !== null && value !== undefined && value !== false;

/** crypto.randomUUID is missing where the page is served without HTTPS. */
export const uniqueId = () => `u${crypto.getRandomValues(new Uint32Array(3)).join("-")}`;

export const isWebAddress = (url) => /^https?:\/\//i.test(url ?? "");

export const outsideLink = (href, ...children) =>
  isWebAddress(href) ? h("a", { href, target: "_blank", rel: "noopener noreferrer" }, children) : children;

/** Take the keyboard and a screen reader to something new. */
export function focusOn(element, options) {
  element.tabIndex = -1;
  element.focus(options);
}
