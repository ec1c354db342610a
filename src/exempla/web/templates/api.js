// Requests to the server.
export const NO_ANSWER = "The server does not answer. Is exempla serve still running?";

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// A list in `query` repeats its name, and an empty text is left out.
export function addressOf(path, query) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value === "" ? [] : [[name, value]])),
  );
  return `/api/${path}?${new URLSearchParams(pairs)}`;
}

// `options` are those of `fetch`.
export async function api(path, query = {}, options = {}) {
  let response;
  try {
    response = await fetch(addressOf(path, query), options);
  } catch {
    throw new ApiError(NO_ANSWER);
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new ApiError(
    answer?.detail ?? (response.ok ? NO_ANSWER : response.statusText),
    response.status,
  );
}

export function post(path, query, body) {
  const headers = { "Content-Type": "application/json" };
  return api(path, query, { method: "POST", headers, body: JSON.stringify(body) });
}
