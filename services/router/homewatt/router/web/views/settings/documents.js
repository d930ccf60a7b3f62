import { removal } from "../../components/dialog.js";
import { fileDrop } from "../../components/file-drop.js";
import { badge, items } from "../../components/layout.js";
import { bullets } from "../../components/result.js";
import { failure, loaded, notice } from "../../components/states.js";
import { h } from "../../dom.js";
import { count, day } from "../../format.js";
import { section } from "./section.js";

export function documents(home) {
  const list = loaded(home, (reload) => library(home, reload));
  const add = async (file) => {
    const added = await home.api.upload("POST", "documents", [file]);
    return notice("good", h("p", `You can now ask about “${added.title}”.`), bullets(added.notes));
  };
  const send = async (files) => {
    const outcomes = [];
    for (const file of files)
      outcomes.push(await add(file).catch((error) => [files.length > 1 && h("p", file.name), failure(error)]));
    list.reload();
    return h("div.stack", outcomes);
  };
  return [
    section(
      "Add a document",
      "Manuals, rebate terms, letters from your utility. Replies quote them and name the page.",
      fileDrop({ title: "Drop documents here", hint: "PDF, HTML, Markdown or plain text", multiple: true, send }),
    ),
    section("Your documents", "Only this home can search them.", list),
  ];
}

async function library(home, reload) {
  const { documents: all, notes } = await home.api.get("documents");
  if (!all.length) return h("p.unknown", "None yet. Homewatt's own energy guide is always there.");
  const entry = ({ id, title, pages, added, status }) => ({
    title: [
      h("a", { href: home.api.href(`documents/${id}/file`), download: "" }, title),
      " ",
      status === "indexing" && badge("Being read", "warn"),
    ],
    detail: `Added ${day(added)}${pages ? ` · ${count(pages, "page")}` : ""}`,
    aside: removal("Delete", title, "Replies will no longer quote it.", () =>
      home.api.delete(`documents/${id}`).then(reload),
    ),
  });
  return [items(all.map(entry)), bullets(notes)];
}
