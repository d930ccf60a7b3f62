import { askFor } from "../../components/dialog.js";
import { action, field, select, withoutBlanks } from "../../components/forms.js";
import { badge, items, row } from "../../components/layout.js";
import { toast } from "../../components/states.js";
import { h } from "../../dom.js";
import { label } from "../../format.js";

export async function circuits(home, reload) {
  const { circuits: all, kinds } = await home.api.get("circuits");
  if (!all.length) return h("p.unknown", "None yet. They come from a circuit monitor's or a smart plug's file.");
  const change = async (circuit, changes) => {
    toast((await home.api.patch("circuits", { circuit: circuit.name, ...changes })).summary);
    reload();
  };

  function edit(circuit) {
    const ownName = circuit.label.replace(` (${kinds[circuit.kind ?? "other"]})`, "");
    const others = all.filter((other) => other !== circuit).map(({ name, label }) => [name, label]);
    const save = ({ name, kind, merge_into }) =>
      change(
        circuit,
        merge_into
          ? { merge_into }
          : withoutBlanks({
              name: name === ownName ? null : name,
              kind: kind === (circuit.kind ?? "other") ? null : kind,
            }),
      );
    askFor(
      circuit.label,
      "Save circuit",
      save,
      field("Name", { name: "name", required: true, maxlength: 100, value: ownName }),
      field(
        "Kind of appliance",
        select(
          { name: "kind" },
          Object.entries(kinds).map(([kind, words]) => [kind, label(words)]),
          circuit.kind ?? "other",
        ),
        "Advice and plans go by it.",
      ),
      others.length > 0 &&
        field(
          "Merge it into",
          select({ name: "merge_into" }, [["", "Keep it apart"], ...others]),
          "Such as the two legs of one circuit.",
        ),
    );
  }

  const entry = (circuit) => {
    const { label: title, name, kind, hidden, sources } = circuit;
    const isChanged = sources.length > 1 || sources[0] !== name;
    const button = (text, work) =>
      action("button.small.quiet", text, async () => work(), { "aria-label": `${text} ${title}` });
    return {
      title: [title, " ", hidden && badge("Hidden")],
      detail: [kind && label(kinds[kind]), isChanged && `From ${sources.map(label).join(" and ")}`]
        .filter(Boolean)
        .join(" · "),
      aside:
        home.name !== "demo" &&
        row(
          isChanged && button("Reset", () => change(circuit, { reset: true })),
          button(hidden ? "Show" : "Hide", () => change(circuit, { hidden: !hidden })),
          button("Edit", () => edit(circuit)),
        ),
    };
  };
  return items(all.map(entry));
}
