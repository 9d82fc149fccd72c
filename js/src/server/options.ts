// The options of the HTTP API, and their checks.

import { invalid } from "../errors.ts";
import type { Model } from "../public.ts";
import { refuseUnknown } from "../unknown-options.ts";

/** What a token allows. */
export interface Access {
  /** `person:NAME`, `agent:NAME`, `host:NAME` or `host`. */
  actor: string;
  /** The one space that it reaches. Only `host` may leave it out, and then names a space in each request. */
  space?: string | undefined;
  /** The scopes that it is bounded to. The first is the default for writes. */
  scopes?: readonly string[] | undefined;
  /** Spaces that it also reads. */
  shared?: readonly string[] | undefined;
  /** Whether it reads sensitive records. By default an agent does not. */
  sensitive?: boolean | undefined;
}

/** Give one of `secret`, `publicKey` and `jwksUrl`. */
export interface HttpApiOptions {
  /** Verifies tokens that are signed with HS256, HS384 or HS512. At least 32 bytes. */
  secret?: string | undefined;
  /** Verifies tokens that are signed with its private key: a `CryptoKey`, a `KeyObject` or a JWK. */
  publicKey?: object | undefined;
  /** Where an identity provider publishes its keys. It needs `audience`. */
  jwksUrl?: string | undefined;
  /** The `iss` that a token must have. */
  issuer?: string | undefined;
  /** The `aud` that a token must have. */
  audience?: string | undefined;
  /** Turns a verified token's claims into what it allows, or nothing to refuse it. By default, its `stillso` claim. */
  access?: ((claims: Record<string, unknown>) => Access | undefined | Promise<Access | undefined>) | undefined;
  /** For `ingest`, `draft` and the other operations that ask a model. */
  model?: Model | undefined;
  /** The sites whose pages may call it, such as `https://app.example.com`. */
  origins?: readonly string[] | undefined;
  /** Requests a second for each actor in each space: 1,000 by default. */
  rate?: number | undefined;
  /** The largest body of a request: 32 MiB by default. */
  maxBodyBytes?: number | undefined;
  /** Told of each fault of the store or the server, whose cause only the host's token is shown. By default, logged. */
  onError?: ((error: unknown) => void) | undefined;
}

const TYPES: Record<keyof HttpApiOptions, string> = {
  secret: "string",
  publicKey: "object",
  jwksUrl: "string",
  issuer: "string",
  audience: "string",
  access: "function",
  model: "function",
  origins: "object",
  rate: "number",
  maxBodyBytes: "number",
  onError: "function",
};

/** RFC 7518 asks for a key as long as the hash. */
const SECRET_BYTES = 32;

/** @internal */
export function secretBytes(secret: string): Uint8Array {
  const bytes = new TextEncoder().encode(secret);
  if (bytes.length >= SECRET_BYTES) return bytes;
  throw invalid("secret", `a secret needs ${SECRET_BYTES} bytes or more`, "make one with `openssl rand -hex 32`");
}

function isWebUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

/** @internal */
export function checkOptions(options: HttpApiOptions): void {
  refuseUnknown(options, Object.keys(TYPES));
  for (const [name, value] of Object.entries(options ?? {})) {
    const type = TYPES[name as keyof HttpApiOptions];
    if (value !== undefined && (value === null || typeof value !== type)) throw invalid(name, `expected a ${type}`);
  }
  const { secret, publicKey, jwksUrl, audience, origins = [], rate, maxBodyBytes } = options ?? {};
  if ([secret, publicKey, jwksUrl].filter((key) => key !== undefined).length !== 1) {
    throw invalid(
      "secret",
      "the API needs exactly one way to verify tokens",
      "give a secret, a public key or a JWKS URL",
    );
  }
  if (jwksUrl !== undefined && !isWebUrl(jwksUrl)) throw invalid("jwksUrl", "not an HTTP URL");
  if (jwksUrl !== undefined && !audience) {
    throw invalid(
      "audience",
      "a provider also signs tokens for other services",
      "name the `aud` of those for this one",
    );
  }
  if (!Array.isArray(origins) || !origins.every(isWebUrl)) {
    throw invalid("origins", "expected a list of origins", "write each like https://app.example.com");
  }
  for (const [name, limit] of Object.entries({ rate, maxBodyBytes })) {
    if (limit !== undefined && !(Number.isInteger(limit) && limit > 0))
      throw invalid(name, "expected a whole number above 0");
  }
}
