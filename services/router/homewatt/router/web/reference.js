// The API reference, drawn from /openapi.json.

import { client } from "./api.js";
import { badge, table } from "./components/layout.js";
import { failure, withCode } from "./components/states.js";
import { fill, h } from "./dom.js";
import { label } from "./format.js";
import { brand } from "./icons.js";
import { applyTheme } from "./preferences.js";

const HOME = "/v1/homes/{home}";
const COMPATIBLE = "HEMA and BuildOcc routes";
const DEEPEST = 3;

function reference({ info, paths, components }) {
  const resolved = (schema = {}) => (schema.$ref ? (components.schemas[schema.$ref.split("/").at(-1)] ?? {}) : schema);
  const variants = (schema) => (schema.anyOf ?? schema.oneOf ?? [schema]).map(resolved);

  function typeOf(given, depth = 0) {
    const names = variants(resolved(given)).map((schema) => {
      if (schema.enum || "const" in schema)
        return (schema.enum ?? [schema.const]).map((value) => JSON.stringify(value)).join(" | ");
      if (schema.type === "array") return depth < DEEPEST ? `list of ${typeOf(schema.items, depth + 1)}` : "list";
      return schema.format === "binary" ? "file" : (schema.format ?? schema.type ?? "any");
    });
    return names.join(" | ");
  }

  function fieldRows(given, prefix = "", depth = 1) {
    const [schema] = variants(resolved(given));
    if (schema.items) return depth > DEEPEST ? [] : fieldRows(schema.items, prefix.replace(/\.$/, "[]."), depth);
    return Object.entries(schema.properties ?? {}).flatMap(([name, property]) => [
      fieldRow(prefix + name, property, schema.required?.includes(name)),
      ...(depth < DEEPEST && !["chart", "facts"].includes(name)
        ? fieldRows(property, `${prefix}${name}.`, depth + 1)
        : []),
    ]);
  }

  const fieldRow = (name, schema, isRequired) => [
    [h("code", name), isRequired && h("span.muted", " *")],
    typeOf(schema),
    withCode(schema.description ?? ""),
  ];
  const fieldTable = (title, rows) =>
    rows.length > 0 && [h("h3", title), table(title, ["Name", "Type", "Meaning"], rows)];

  function operation({ method, path, summary = "", description, parameters = [], requestBody, responses }) {
    const body = h("div.stack");
    const details = h(
      "details.operation",
      h(
        "summary",
        badge(method.toUpperCase(), method === "get" ? "good" : "warn"),
        h("code", path.replace(HOME, "H")),
        h("span.muted", withCode(summary)),
      ),
      body,
    );
    const build = () =>
      fill(
        body,
        description && h("p.prose", withCode(description)),
        fieldTable(
          "Query",
          parameters
            .filter((each) => each.in === "query")
            .map(({ name, schema, required }) => fieldRow(name, schema, required)),
        ),
        Object.entries(requestBody?.content ?? {}).map(([type, { schema }]) =>
          fieldTable(`Body (${type})`, fieldRows(schema)),
        ),
        fieldTable("Reply", fieldRows(responses?.[200]?.content?.["application/json"]?.schema)),
      );
    details.addEventListener("toggle", build, { once: true });
    return details;
  }

  const all = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, rest]) => ({ path, method, ...rest })),
  );
  const subjectOf = ({ path }) =>
    path.startsWith("/v1/") ? path.replace(`${HOME}/`, "/v1/").split(/[/.]/)[2] : COMPATIBLE;
  const list = h("div.stack.roomy");
  const show = (words) => {
    const found = all.filter(({ path, summary }) => `${path} ${summary}`.toLowerCase().includes(words.toLowerCase()));
    const subjects = [...new Set(found.map(subjectOf))].sort(
      (a, b) => (a === COMPATIBLE) - (b === COMPATIBLE) || a.localeCompare(b),
    );
    const group = (subject) =>
      h(
        "section.card",
        h("h2", label(subject.replaceAll("-", " "))),
        h("div", found.filter((each) => subjectOf(each) === subject).map(operation)),
      );
    fill(list, found.length ? subjects.map(group) : h("p.unknown", "No route matches that."));
  };
  show("");
  return [
    h("h1", `API reference, version ${info.version}`),
    h(
      "p.prose",
      withCode(
        `Send \`Authorization: Bearer TOKEN\`. \`H\` stands for \`${HOME}\`. An error has a \`code\` and a \`detail\` for a person. A * marks a field that is always there. A 202 names a \`Location\` to poll. `,
      ),
      "The same, for programs: ",
      h("a", { href: "openapi.json" }, "openapi.json"),
      ".",
    ),
    h("input", {
      type: "search",
      "aria-label": "Find a route",
      placeholder: "Find a route",
      oninput: ({ target }) => show(target.value.trim()),
    }),
    list,
  ];
}

applyTheme();
const content = await client("/openapi.json")
  .get("")
  .then(reference)
  .catch((error) => failure(error, () => location.reload()));
fill(document.body, h("main.view.reference", brand(), content));
