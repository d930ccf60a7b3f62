import { pageAddress } from "../../add-on.js";
import { removal } from "../../components/dialog.js";
import { action, choices, field, fields, form, tick, withoutBlanks } from "../../components/forms.js";
import { badge, card, items, row } from "../../components/layout.js";
import { empty, loaded, notice, toast } from "../../components/states.js";
import { fill, h, outsideLink } from "../../dom.js";
import { moment } from "../../format.js";
import { section } from "./section.js";

const TOPICS = [
  ["approvals", "A proposal waits for approval"],
  ["failures", "A device or a plan has failed"],
  ["needs", "A need is at risk, such as a car that is not plugged in"],
  ["health", "Readings show a fault, or a bill over budget"],
];
const STATUSES = {
  sent: ["Sent", "good"],
  waiting: ["Waiting", "warn"],
  failed: ["Failed", "bad"],
  dropped: ["Not sent", "plain"],
};

export function notices(home) {
  if (home.template)
    return card(
      null,
      empty(
        "plug",
        "The demo home sends no notices",
        "Add a home of your own from the menu of homes, then set them here.",
      ),
    );
  return loaded(home, async (reload) => {
    const [set, offered] = await Promise.all([home.api.get("notices"), home.api.get("notices/phones")]);
    // Until someone says otherwise, links lead to where this page was opened.
    const save = (wishes) => home.api.patch("notices", { page_url: set.page_url ?? pageAddress(), ...wishes });
    const saveAndShow = async (wishes) => {
      toast((await save(wishes)).summary);
      await reload();
    };
    return [
      section(
        "Phones",
        "Through Home Assistant's app. A tap opens the proposal here.",
        phones(home, set, offered, saveAndShow),
      ),
      section("Other services", "ntfy, Telegram, Pushover, Signal, email and more.", services(home, set, save, reload)),
      set.phones.length + set.services.length > 0 && section("Try it", set.summary, trial(home, set)),
      section(
        "What and when",
        "Repeats are left out, and notices that come together make one message.",
        wishes(set, saveAndShow),
      ),
      set.recent.length > 0 &&
        section(
          "Latest notices",
          "With the reason for any that did not go.",
          items(set.recent.map((each) => told(home, each))),
        ),
    ];
  });
}

function phones(home, set, offered, save) {
  const named = new Map([
    ...set.phones.map((id) => [id, `${id.replace("mobile_app_", "").replaceAll("_", " ")} (not found now)`]),
    ...offered.phones.map(({ id, name }) => [id, name]),
  ]);
  const none =
    !offered.phones.length &&
    h(
      "p.muted",
      offered.summary,
      " ",
      h("a", { href: home.link("settings/home-assistant") }, "Home Assistant settings"),
    );
  return [
    none,
    named.size > 0 && form("Save phones", save, choices("Send to", { name: "phones" }, [...named], set.phones)),
  ];
}

function services(home, set, save, reload) {
  const add = async (service) => {
    await home.api.post("notices/services", withoutBlanks(service));
    toast((await save({})).summary);
    await reload();
  };
  const entry = ({ id, name }) => ({
    title: name,
    aside: removal("Remove", name, "It will get no more notices, and its address will be forgotten.", () =>
      home.api.delete(`notices/services/${id}`).then(reload),
    ),
  });
  const help = [
    "Such as ntfys://ntfy.sh/your-topic. ",
    outsideLink("https://github.com/caronc/apprise#supported-notifications", "Apprise lists the forms"),
    ". It is a secret, so it is not shown again.",
  ];
  return [
    set.services.length > 0 && items(set.services.map(entry)),
    form(
      "Add a service",
      add,
      field("Apprise address", { name: "url", type: "password", required: true, autocomplete: "off" }, help),
      field("Name", { name: "name", maxlength: 80, placeholder: "Optional" }),
    ),
  ];
}

function trial(home, set) {
  const outcome = h("div.stack", { "aria-live": "polite" });
  const send = async () => {
    const { destinations } = await home.api.post("notices/test");
    fill(
      outcome,
      destinations.map(({ name, problem }) =>
        problem ? notice("bad", `${name}: ${problem}`) : notice("good", `Sent to ${name}.`),
      ),
    );
  };
  const isLocal = !set.page_url || /^https?:\/\/(localhost|127\.|\[::1\])/.test(set.page_url);
  return [
    isLocal &&
      notice(
        "warn",
        "A phone cannot open the links yet. Below, give the address at which your phone reaches this page.",
      ),
    row(action("button", "Send a test", send)),
    outcome,
  ];
}

function wishes(set, save) {
  return form(
    "Save",
    ({ urgent, ...rest }) => save({ ...rest, needs_break_quiet: urgent.length > 0 }),
    choices("Tell me when", { name: "topics" }, TOPICS, set.topics),
    fields(
      field("Quiet from", { name: "quiet_from", type: "time", required: true, value: set.quiet_from.slice(0, 5) }),
      field(
        "Until",
        { name: "quiet_until", type: "time", required: true, value: set.quiet_until.slice(0, 5) },
        "The same time for no quiet hours.",
      ),
      field(
        "Most messages a day",
        { name: "most_a_day", type: "number", required: true, min: 1, max: 100, step: 1, value: set.most_a_day },
        "A need at risk goes even so.",
      ),
    ),
    tick("In quiet hours, still tell me of a need that cannot wait until morning", {
      name: "urgent",
      checked: set.needs_break_quiet,
    }),
    field(
      "Links lead to",
      { name: "page_url", type: "url", required: true, value: set.page_url ?? pageAddress() },
      "The address at which your phone reaches this page.",
    ),
  );
}

const told = (home, { title, text, view, raised_at: at, status, why }) => ({
  title: h("a", { href: home.link(view) }, title),
  detail: [h("div", text), h("div", [moment(at, home), why].filter(Boolean).join(" · "))],
  aside: badge(...STATUSES[status]),
});
