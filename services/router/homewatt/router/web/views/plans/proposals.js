import { card, items } from "../../components/layout.js";
import { proposalCard, statusBadge } from "../../components/proposal.js";
import { empty, loaded } from "../../components/states.js";
import { h } from "../../dom.js";
import { moment } from "../../format.js";
import { noDevices } from "./devices.js";
import { planButtons } from "./requests.js";

const MOST_EARLIER = 20;

export const proposals = (home, [id]) => loaded(home, () => (id ? one(home, id) : all(home)));

async function one(home, id) {
  const proposal = await home.api.get(`proposals/${id}`);
  return [h("a.back", { href: home.link("plans") }, "All proposals"), proposalCard(home, proposal)];
}

async function all(home) {
  const [{ devices, running }, { proposals: pending }, { proposals: recent }] = await Promise.all([
    home.api.get("state"),
    home.api.get("proposals", { status: "pending" }),
    home.api.get("proposals", { limit: MOST_EARLIER }),
  ]);
  if (!devices.length && !recent.length) return noDevices(home);

  const live = await Promise.all(running.map(({ id }) => home.api.get(`proposals/${id}`)));
  const open = [...pending, ...live];
  const earlier = recent.filter(({ id }) => !open.some((proposal) => proposal.id === id));
  const entry = (proposal) => ({
    title: h("a", { href: home.link(`plans/proposals/${proposal.id}`) }, proposal.title),
    detail: `Proposed ${moment(proposal.created_at, home)} by ${proposal.proposed_by}`,
    aside: statusBadge(proposal),
  });
  const buttons = planButtons(home, devices, pending.length === 0);
  return [
    open.length
      ? [buttons, open.map((proposal) => proposalCard(home, proposal))]
      : card(null, empty("plans", "Nothing is waiting for you", "Homewatt can move charging, heating and pumps to the cheapest hours. You see the whole plan before anything runs.", buttons)),
    earlier.length > 0 && card("Earlier", items(earlier.map(entry))),
  ];
}
