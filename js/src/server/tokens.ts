// Verifies a bearer token, and gives the handle that it names.

import { createRemoteJWKSet, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from "jose";
import { invalid, messageOf } from "../errors.ts";
import { type Memory, StillsoError } from "../public.ts";
import { refuseUnknown } from "../unknown-options.ts";
import { Failure } from "./messages.ts";
import { type Access, type HttpApiOptions, secretBytes } from "./options.ts";

/** Whoever sent a request. */
export interface Caller {
  memory: Memory;
  /** Whether its token names no space, and so reaches them all. */
  reachesAllSpaces: boolean;
  /** When its token expires, in milliseconds since 1970. */
  expiresAt: number;
}

interface Verified {
  access: Access;
  caller: Caller;
  trustedUntil: number;
}

/** Checking a signature takes longer than most calls, so a token is checked once in this time. */
const TRUSTED_MS = 60_000;
const REMEMBERED_TOKENS = 10_000;
const ACCESS_FIELDS = ["actor", "space", "scopes", "shared", "sensitive"];
const HELP = "send `Authorization: Bearer TOKEN`; `stillso token` makes one";

/** The handle that `access` allows. `space` is used only if it names none. */
export function handleFor(host: Memory, access: Access, space = host.spaceId): Memory {
  // A misspelt `scopes` would leave the token unbounded.
  refuseUnknown(access, ACCESS_FIELDS);
  const { actor, scopes, shared, sensitive } = access;
  if (typeof actor !== "string") throw invalid("actor", "the token names no actor");
  const own = access.space ?? undefined;
  if (own === undefined && actor !== "host") {
    throw invalid("space", "the token names no space", "only the token of `host` may leave it out");
  }
  return host.space(own ?? space, { shared }).view({ actor, scopes, sensitive });
}

function remoteKeys(url: string): JWTVerifyGetKey {
  const keys = createRemoteJWKSet(new URL(url));
  return async (header, token) => {
    try {
      return await keys(header, token);
    } catch (cause) {
      const faults = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported];
      if (faults.some((ofTheToken) => cause instanceof ofTheToken)) throw cause;
      throw new StillsoError("storage", `the keys at ${url} could not be read: ${messageOf(cause)}`, { cause });
    }
  };
}

function keysOf({ secret, publicKey, jwksUrl }: HttpApiOptions): JWTVerifyGetKey {
  if (jwksUrl !== undefined) return remoteKeys(jwksUrl);
  const key = secret === undefined ? (publicKey as CryptoKey) : secretBytes(secret);
  return () => key;
}

export class Tokens {
  readonly #host: Memory;
  readonly #options: HttpApiOptions;
  readonly #keys: JWTVerifyGetKey;
  readonly #verified = new Map<string, Verified>();

  constructor(host: Memory, options: HttpApiOptions) {
    this.#host = host;
    this.#options = options;
    this.#keys = keysOf(options);
  }

  /** `space` is the one that the request names, if it does. */
  async caller(authorization: string | undefined, space: string | null): Promise<Caller> {
    if (!authorization) throw new Failure("unauthorized", "the request has no token", { help: HELP });
    let verified = this.#verified.get(authorization);
    if (!verified || Date.now() >= verified.trustedUntil) {
      verified = await this.#verify(authorization);
      if (this.#verified.size >= REMEMBERED_TOKENS) this.#verified.clear();
      this.#verified.set(authorization, verified);
    }
    const { caller, access } = verified;
    if (space === null || space === caller.memory.spaceId) return caller;
    if (!caller.reachesAllSpaces) throw new Failure("forbidden", "this token is for another space", { path: "space" });
    return { ...caller, memory: handleFor(this.#host, access, space) };
  }

  async #verify(authorization: string): Promise<Verified> {
    const claims = await this.#claims(authorization);
    const access = this.#options.access ? await this.#options.access(claims) : (claims.stillso as Access | undefined);
    if (typeof access !== "object" || access === null) {
      const help = this.#options.access
        ? null
        : 'give it a claim such as "stillso": {"actor": "agent:a", "space": "b"}';
      throw new Failure("unauthorized", "the token's claims give no access", { help });
    }
    const expiresAt = Number(claims.exp) * 1000;
    try {
      const reachesAllSpaces = access.space === undefined || access.space === null;
      const caller = { memory: handleFor(this.#host, access), reachesAllSpaces, expiresAt };
      return { access, caller, trustedUntil: Math.min(expiresAt, Date.now() + TRUSTED_MS) };
    } catch (error) {
      if (!(error instanceof StillsoError) || error.code === "closed") throw error;
      const { code, message, path, help } = error;
      throw new Failure(code, `in the token's claims: ${message}`, { path, help, status: 401 });
    }
  }

  async #claims(authorization: string): Promise<JWTPayload> {
    const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    if (!token) throw new Failure("unauthorized", "this is not a bearer token", { help: HELP });
    const { issuer, audience } = this.#options;
    try {
      return (await jwtVerify(token, this.#keys, { issuer, audience, requiredClaims: ["exp"] })).payload;
    } catch (error) {
      if (error instanceof StillsoError) throw error;
      const reason = error instanceof errors.JOSEError ? error.message : "its algorithm does not suit the server's key";
      const message =
        error instanceof errors.JWTExpired ? "the token has expired" : `the token is not valid: ${reason}`;
      throw new Failure("unauthorized", message);
    }
  }
}
