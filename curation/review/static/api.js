// Talking to the server.

export function address(path, values = {}) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  return `api/${path}?${query}`;
}

export const photoAddress = (id, size) => address(`photos/${id}`, { size });
export const get = (path, values) => request(address(path, values));

export function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return request(address(path), { method: "POST", headers, body: JSON.stringify(body) });
}

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server does not answer. Run `curate review` again.");
  });
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail?.[0]?.msg ?? detail ?? `The server failed (${response.status}).`);
}
