import { removal } from "../../components/dialog.js";
import { fileDrop } from "../../components/file-drop.js";
import { badge, items } from "../../components/layout.js";
import { bullets } from "../../components/result.js";
import { loaded, notice } from "../../components/states.js";
import { h } from "../../dom.js";
import { count, day } from "../../format.js";
import { section } from "./section.js";

export function documents(home) {
  const list = loaded(home, (reload) => library(home, reload));
  const send = async (files) => {
    const added = await home.api.upload("POST", "documents", files);
    list.reload();
    return notice("good", h("p", `You can now ask about “${added.title}”.`), bullets(added.notes));
  };
  return [
    section(
      "Add a document",
      "Manuals, rebate terms, letters from your utility. Replies quote them and name the page.",
      fileDrop({ title: "Drop a document here", hint: "PDF, HTML, Markdown or plain text", send }),
    ),
    section("Your documents", "Only this home can search them.", list),
  ];
}

async function library(home, reload) {
  const { documents: all, notes } = await home.api.get("documents");
  if (!all.length) return h("p.unknown", "None yet. Homewatt's own energy guide is always there.");
  const entry = ({ id, title, pages, added, status }) => ({
    title: [h("a", { href: home.api.url(`documents/${id}/file`), download: "" }, title), " ", status === "indexing" && badge("Being read", "warn")],
    detail: `Added ${day(added)}${pages ? ` · ${count(pages, "page")}` : ""}`,
    aside: removal("Delete", title, "Replies will no longer quote it.", () => home.api.delete(`documents/${id}`).then(reload)),
  });
  return [items(all.map(entry)), bullets(notes)];
}
