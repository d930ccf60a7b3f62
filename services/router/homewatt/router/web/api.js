// The public API, as the page calls it.

const MOST_THROUGH_HOST_BYTES = 4_000_000;

/** Where the server's paths begin: empty, or Home Assistant's ingress path. This file is in static/EDITION/. */
export const ROOT = new URL("../..", import.meta.url).pathname.slice(0, -1);

export class Refusal extends Error {
  constructor(status, body) {
    super(typeof body.detail === "string" ? body.detail : `Homewatt answered with an error (${status}). Try again.`);
    Object.assign(this, { status, code: body.code, body });
  }
}

const given = (values) => Object.entries(values ?? {}).filter(([, value]) => value != null && value !== "");

async function reach(url, options) {
  try {
    return await fetch(url, options);
  } catch {
    throw new Refusal(0, { detail: "Homewatt cannot be reached. Check that it is running, then try again." });
  }
}

async function send(method, path, body) {
  const isJson = body && !(body instanceof FormData);
  const response = await reach(ROOT + path, {
    method,
    headers: { "X-Requested-With": "homewatt", ...(isJson && { "Content-Type": "application/json" }) },
    body: isJson ? JSON.stringify(body) : body,
  });
  const reply = await response.json().catch(() => null);
  if (response.status === 401 && !reply && ROOT) {
    throw new Refusal(401, { detail: "Home Assistant has ended this visit. Open Homewatt again from its sidebar." });
  }
  if (response.status === 401 && path !== "/v1/session") dispatchEvent(new Event("signed-out"));
  if (!response.ok || !reply) throw new Refusal(response.status, reply ?? {});
  return reply;
}

/** Poll work that outlasted its request. */
export async function finished(reply) {
  for (let pauseMs = 150; reply.poll_at; pauseMs = Math.min(1500, pauseMs * 1.5)) {
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    reply = await send("GET", reply.poll_at);
  }
  return reply;
}

/** The file, or a reference to it where the server wants large files put straight into storage. */
async function staged(file) {
  const place = await send("POST", "/v1/uploads", { name: file.name });
  if (!place.url) return file;
  const body = new FormData();
  for (const [name, value] of [...Object.entries(place.fields), ["file", file]]) body.append(name, value);
  const stored = await reach(place.url, { method: "POST", body });
  if (!stored.ok) throw new Refusal(stored.status, { detail: `Storage refused ${file.name}. Check its size.` });
  return place.reference;
}

export function client(base) {
  const url = (path) => [base, path].filter(Boolean).join("/");
  const call = (method) => async (path, body) => finished(await send(method, url(path), body));
  return {
    url,
    href: (path) => ROOT + url(path),
    get(path, query) {
      const search = new URLSearchParams(given(query)).toString();
      return send("GET", url(path) + (search && `?${search}`));
    },
    post: call("POST"),
    put: call("PUT"),
    patch: call("PATCH"),
    delete: call("DELETE"),
    async upload(method, path, files, options) {
      const isLarge = files.reduce((bytes, file) => bytes + file.size, 0) > MOST_THROUGH_HOST_BYTES;
      const form = new FormData();
      for (const file of files) form.append("file", isLarge ? await staged(file) : file);
      for (const [name, value] of given(options)) for (const each of [value].flat()) form.append(name, each);
      return call(method)(path, form);
    },
  };
}

export const api = client("/v1");

export const homeLink = (name, path) => `#/${encodeURIComponent(name)}/${path}`;

/** A home's settings, with its own routes and the addresses of its views. */
export const openHome = (record) => ({
  ...record,
  api: client(`/v1/homes/${encodeURIComponent(record.name)}`),
  link: (path) => homeLink(record.name, path),
});

/** Show a view, read afresh even if it is the one on show. */
export function go(hash = location.hash) {
  if (hash === location.hash) dispatchEvent(new Event("hashchange"));
  else location.hash = hash;
}
