import { api } from "../api.js";
import { h, outsideLink } from "../dom.js";

const TAGS = new Set("p br hr em strong s code pre blockquote ul ol li h3 table thead tbody tr th td".split(" "));

function build(node) {
  if (typeof node === "string") return node;
  const children = node.children.map(build);
  if (node.tag === "a") return outsideLink(node.href, children);
  return TAGS.has(node.tag) ? h(node.tag, { start: node.start }, children) : children;
}

/** An element for each text. If the server cannot parse them, they show as they were written. */
export async function markdown(texts) {
  if (!texts.length) return [];
  const asWritten = () => ({ trees: texts.map((text) => [{ tag: "p", children: [text] }]) });
  const { trees } = await api.post("markdown", { texts }).catch(asWritten);
  return trees.map((nodes) => h("div.markdown", nodes.map(build)));
}
