// Which pending proposals are worth a decision.

/** `superseded` have been asked for again since. The rest are read singly, to see if they are fresh. */
export async function pendingProposals(home) {
  const lists = await Promise.all(
    [{ status: "pending" }, { limit: 20 }].map((query) => home.api.get("proposals", query)),
  );
  const [pending, recent] = lists.map(({ proposals }) => proposals);
  const superseded = pending.filter(({ id, request_key: key }) =>
    [...recent, ...pending].some((other) => other.request_key === key && other.id > id),
  );
  const checked = await Promise.all(
    pending.filter((each) => !superseded.includes(each)).map(({ id }) => home.api.get(`proposals/${id}`)),
  );
  return {
    waiting: checked.filter(({ fresh }) => fresh),
    outdated: checked.filter(({ fresh }) => !fresh),
    superseded,
    recent,
  };
}
