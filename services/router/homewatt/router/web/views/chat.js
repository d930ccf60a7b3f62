import { finished, go } from "../api.js";
import { askFor, removal } from "../components/dialog.js";
import { field } from "../components/forms.js";
import { markdown } from "../components/markdown.js";
import { DEMO_NOTE } from "../components/result.js";
import { failure, loaded, working } from "../components/states.js";
import { fill, h, uniqueId } from "../dom.js";
import { moment } from "../format.js";
import { icon } from "../icons.js";
import { reply } from "./chat/reply.js";

const OPENERS = [
  "Why was my last bill higher?",
  "Which appliances use the most?",
  "Show my usage by month",
  "How can I save money?",
  "Would a battery pay for itself?",
  "Plan tonight at the lowest cost",
];
const TURNS_A_PAGE = 30;
const SLOW_MS = 4000;

const wordsOf = (turns) =>
  markdown(turns.map(({ text }) => text.replace(`\n\nNote: ${DEMO_NOTE}`, "").replace(DEMO_NOTE, "")));
const question = (message) => h("p.said", h("span.unseen", "You: "), message);

export function render(home, [openId]) {
  let conversation = openId;
  let isAnswering = false;
  const log = h("div.log", { role: "log", "aria-label": "Conversation" });
  const next = h("div.suggestions");
  const list = loaded(home, (reload) => conversations(home, conversation, reload));
  const offer = (texts) =>
    fill(
      next,
      texts.map((text) => h("button.chip", { onclick: () => ask(text) }, text)),
    );

  /** `pending()` gives the finished turn, and may be called again if the connection fails. */
  async function answer(exchange, pending) {
    isAnswering = true;
    const slot = exchange.appendChild(h("div", working("Working it out…")));
    const slow = setTimeout(() => fill(slot, working("Still working. This one takes a little longer…")), SLOW_MS);
    exchange.scrollIntoView({ block: "start" });
    try {
      const turn = await pending();
      const [words] = await wordsOf([turn]);
      fill(slot, reply(home, turn, words, ask));
      offer(turn.suggestions);
      conversation = turn.conversation;
      if (log.isConnected) history.replaceState(null, "", home.link(`chat/${conversation}`));
      if (turn.proposal) log.dispatchEvent(new Event("proposals-changed", { bubbles: true }));
      list.reload();
    } catch (error) {
      fill(
        slot,
        failure(error, () => {
          slot.remove();
          answer(exchange, pending);
        }),
      );
    }
    clearTimeout(slow);
    isAnswering = false;
    exchange.scrollIntoView({ block: "start" });
  }

  function ask(message, request) {
    if (isAnswering || !message.trim()) return false;
    log.querySelector(".opening")?.remove();
    offer([]);
    const body = { message, request, conversation, idempotency_key: uniqueId() };
    answer(log.appendChild(h("div.exchange", question(message))), () => home.api.post("chat", body));
    return true;
  }

  async function earlier(before) {
    const { turns } = await home.api.get(`conversations/${conversation}`, { limit: TURNS_A_PAGE, before });
    const words = await wordsOf(turns);
    const exchanges = turns.map((turn, i) =>
      h("div.exchange", question(turn.message), turn.status !== "pending" && reply(home, turn, words[i], ask)),
    );
    const more = h(
      "button.small",
      { onclick: () => earlier(turns[0].turn).then(() => more.remove()) },
      "Show earlier messages",
    );
    log.prepend(...(turns.length === TURNS_A_PAGE ? [more] : []), ...exchanges);
    turns.forEach(({ status, turn }, i) => {
      if (status === "pending")
        answer(exchanges[i], () => finished({ poll_at: home.api.url(`conversations/${conversation}/turns/${turn}`) }));
    });
    if (before) return;
    offer(turns.at(-1)?.suggestions ?? []);
    exchanges.at(-1)?.scrollIntoView({ block: "start" });
  }

  if (conversation) {
    const opening = log.appendChild(working("Opening the conversation…"));
    earlier().then(
      () => opening.remove(),
      (error) =>
        fill(
          log,
          failure(error, () => go()),
        ),
    );
  } else if (history.state?.question) ask(history.state.question);
  else log.append(opening(ask));

  const toggle = h(
    "button.small.list-toggle",
    { "aria-expanded": "false", onclick: () => (toggle.ariaExpanded = String(toggle.ariaExpanded !== "true")) },
    "Earlier",
  );
  return [
    h(
      "aside.conversations",
      { "aria-label": "Conversations" },
      h(
        "header",
        h("h1", "Ask"),
        toggle,
        h(
          "button.small",
          { "aria-label": "New conversation", onclick: () => go(home.link("chat")) },
          icon("plus"),
          "New",
        ),
      ),
      list,
    ),
    h("div.thread", log, next, composer(ask)),
  ];
}

const opening = (ask) =>
  h(
    "div.opening",
    h("h2", "What would you like to know?"),
    h("p.muted", "Every figure is worked out from your own readings and tariff. No device changes until you approve."),
    h(
      "div.openers",
      OPENERS.map((text) => h("button", { onclick: () => ask(text) }, text)),
    ),
  );

function composer(ask) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    box.form.requestSubmit();
  };
  const box = h("textarea", {
    rows: 1,
    "aria-label": "Your message",
    placeholder: "Ask about your use, bills or devices",
    onkeydown,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    if (ask(box.value)) box.value = "";
  };
  return h(
    "form.composer",
    { onsubmit },
    h("div", box, h("button.primary.square", { "aria-label": "Send" }, icon("send"))),
  );
}

async function conversations(home, currentId, reload) {
  const { conversations: all } = await home.api.get("conversations");
  if (!all.length) return h("p.small.muted", "Your conversations will be kept here.");
  const entry = ({ id, title, updated_at }) => {
    const path = `conversations/${id}`;
    const rename = () =>
      askFor(
        "Rename this conversation",
        "Rename",
        (body) => home.api.patch(path, body).then(reload),
        field("Title", { name: "title", value: title, required: true, maxlength: 120 }),
      );
    const remove = () => home.api.delete(path).then(() => go(home.link("chat")));
    return h(
      "li",
      h(
        "a",
        { href: home.link(`chat/${id}`), "aria-current": id === currentId && "page" },
        h("span", title),
        h("small", moment(updated_at, home)),
      ),
      id === currentId &&
        h(
          "div.row",
          h("button.small.quiet", { onclick: rename }, "Rename"),
          removal(
            "Delete",
            "this conversation",
            "Its messages will be gone for good. Proposals that it made stay.",
            remove,
          ),
        ),
    );
  };
  return h("ul", all.map(entry));
}
