const BASE = 'http://login:8080'

/** Sends JSON to the login service. */
export function post(path: string, body: unknown): Promise<Response> {
  return fetch(`${BASE}${path}`, { method: 'POST', body: JSON.stringify(body) })
}
