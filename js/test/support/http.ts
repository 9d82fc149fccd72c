// Tokens, servers and requests for the tests of the HTTP API.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { SignJWT } from "jose";
import { Memory } from "../../src/index.ts";
import { Api } from "../../src/server/api.ts";
import { listen } from "../../src/server/listen.ts";
import { MAIN } from "./command.ts";

export const SECRET = "a secret for tests, which is long enough";
export const WITH_SECRET = { ...process.env, STILLSO_JWT_SECRET: SECRET };
export const HOST = { actor: "host" };

export function sign(claims, key = new TextEncoder().encode(SECRET), alg = "HS256") {
  return new SignJWT({ exp: Math.floor(Date.now() / 1000) + 600, ...claims }).setProtectedHeader({ alg }).sign(key);
}

/** `access` is what a token should allow, or a token. A `body` that is text or bytes is sent as it is. */
export async function send(url, access, route, body = {}, init = {}) {
  const token = typeof access === "string" ? access : await sign({ stillso: access });
  const isRaw = typeof body === "string" || body instanceof Uint8Array || body instanceof ReadableStream;
  return fetch(`${url}${route}`, {
    method: "POST",
    body: isRaw ? body : JSON.stringify(body),
    duplex: "half",
    ...init,
    headers: { authorization: `Bearer ${token}`, ...init.headers },
  });
}

export function client(url) {
  return {
    url,
    send: (...given) => send(url, ...given),
    /** The answer of a call that must succeed. */
    async call(access, op, body) {
      const response = await send(url, access, `/v1/${op}`, body);
      assert.equal(response.status, 200, await response.clone().text());
      return response.json();
    },
    /** The error of a call that must fail with `status`. */
    async refusal(status, access, op, body) {
      const response = await send(url, access, `/v1/${op}`, body);
      assert.equal(response.status, status, await response.clone().text());
      return (await response.json()).error;
    },
  };
}

/** The API in this process, on a free port. */
export async function served(t, options = {}, memory = undefined) {
  const host = memory ?? (await Memory.open());
  const listening = await listen(new Api(host, { secret: SECRET, ...options }), "127.0.0.1", 0);
  t.after(() => listening.close());
  return { ...client(listening.url), memory: host };
}

/** `stillso serve --api`, on a free port. */
export async function started(t, db, ...flags) {
  const args = [MAIN, "serve", "--api", "--db", db, "--port", "0", ...flags];
  const child = spawn(process.execPath, args, { env: WITH_SECRET, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  t.after(() => child.kill("SIGKILL"));
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  assert.match(String(url), /^http:\/\/127\.0\.0\.1:\d+$/);
  return { ...client(url), child, exited };
}
