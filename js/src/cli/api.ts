// `stillso serve --api` and `stillso token`. The server and the JWT library are loaded only when they are called.

import { createPublicKey, type KeyObject } from "node:crypto";
import { readFileSync } from "node:fs";
import { type Command, Option } from "commander";
import { invalid } from "../errors.ts";
import { Memory, type Model } from "../index.ts";
import type { Access, HttpApiOptions } from "../server/options.ts";
import { addFields, dashed, type ReadArguments } from "./fields.ts";
import { type Globals, withHost } from "./store.ts";
import { note, print } from "./terminal.ts";
import type { FieldSchema } from "./values.ts";

const SECRET = "STILLSO_JWT_SECRET";
const MAKE_SECRET = `run \`export ${SECRET}=$(openssl rand -hex 32)\``;
const DEFAULT_PORT = 8377;
const NAMES: FieldSchema = { type: "array", items: { type: "string" } };
const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800, y: 31_536_000 };

const API_FIELDS: Record<string, FieldSchema> = {
  api: { type: "boolean", description: `Serve the HTTP API and MCP instead. Tokens are verified with ${SECRET}.` },
  host: { type: "string", description: "The address of the API: 127.0.0.1 by default." },
  public_key: { type: "string", description: "Verify tokens with the public key in this PEM file." },
  jwks_url: { type: "string", description: "Verify tokens with the keys that an identity provider publishes here." },
  issuer: { type: "string", description: "The `iss` that a token must have." },
  audience: { type: "string", description: "The `aud` that a token must have." },
  claims: {
    type: "object",
    description: "Make `actor`, `space`, `scopes` and `shared` from a token's own claims: actor=person:{sub}.",
  },
  origins: { ...NAMES, description: "The sites whose pages may call the API." },
  rate: { type: "integer", description: "Requests a second for each actor in each space: 1000 by default." },
  max_body_bytes: { type: "integer", description: "The largest body of a request: 32 MiB by default." },
};

interface ApiFlags {
  api?: boolean;
  host?: string;
  public_key?: string;
  jwks_url?: string;
  issuer?: string;
  audience?: string;
  claims?: Record<string, unknown>;
  origins?: string[];
  rate?: number;
  max_body_bytes?: number;
}

/** Adds the API's flags to `serve`. What it returns reads them, or gives nothing if the API was not asked for. */
export function addApiFlags(command: Command): () => ApiFlags | undefined {
  const read: ReadArguments = addFields(command, API_FIELDS);
  return () => {
    const { api, ...flags } = read();
    if (api) return flags;
    const [stray] = Object.keys(flags);
    if (stray) throw invalid(stray, `--${dashed(stray)} is for the API`, "add --api");
  };
}

function readPublicKey(file: string): KeyObject {
  const pem = readFileSync(file);
  try {
    return createPublicKey(pem);
  } catch {
    throw invalid("public_key", `${file} holds no public key in PEM`);
  }
}

/** Fills templates such as `person:{sub}`. A token that lacks one of their claims gets no access. */
function accessFrom(templates: Record<string, unknown>): HttpApiOptions["access"] {
  const names = Object.keys(templates);
  const isKnown = (name: string): boolean => /^(actor|space|scopes|shared)$/.test(name);
  if (!names.every(isKnown) || !names.includes("actor") || !names.includes("space")) {
    const help = "write --claims actor=person:{sub} --claims space={org_id}";
    throw invalid("claims", "give `actor` and `space`, and perhaps `scopes` and `shared`", help);
  }
  return (claims) => {
    let isComplete = true;
    const fill = (template: string): string =>
      template.replace(/\{([^{}]+)\}/g, (_, name: string) => {
        const value = claims[name];
        if (!(typeof value === "string" && value !== "") && !Number.isSafeInteger(value)) isComplete = false;
        return String(value);
      });
    const list = (given: unknown): string[] | undefined => given?.toString().split(",").map(fill);
    const { actor, space, scopes, shared } = templates;
    const access = {
      actor: fill(String(actor)),
      space: fill(String(space)),
      scopes: list(scopes),
      shared: list(shared),
    };
    return isComplete ? access : undefined;
  };
}

function apiOptions(flags: ApiFlags, model: Model | undefined): HttpApiOptions {
  const { public_key: keyFile, jwks_url: jwksUrl, issuer, audience, origins, rate } = flags;
  const hasOtherKey = keyFile !== undefined || jwksUrl !== undefined;
  const secret = hasOtherKey ? undefined : process.env[SECRET];
  if (!hasOtherKey && !secret) {
    throw invalid("secret", "the API never runs without tokens", `${MAKE_SECRET}, or add --jwks-url or --public-key`);
  }
  const publicKey = keyFile === undefined ? undefined : readPublicKey(keyFile);
  const access = flags.claims && accessFrom(flags.claims);
  const onError = (error: unknown): void => note(`error: ${error}`);
  const maxBodyBytes = flags.max_body_bytes;
  return { secret, publicKey, jwksUrl, issuer, audience, access, model, origins, rate, maxBodyBytes, onError };
}

export async function serveApi(
  program: Command,
  flags: ApiFlags,
  { port = DEFAULT_PORT, model }: { port: number | undefined; model: Model | undefined },
  stopped: () => Promise<unknown>,
): Promise<void> {
  const globals: Globals = program.opts();
  for (const name of ["as", "space", "shared"].filter((name) => program.getOptionValueSource(name) === "cli")) {
    throw invalid(name, "each request's token says who is calling, and where", `give --${name} to \`stillso token\``);
  }
  // Node takes an empty address for every address.
  if (flags.host === "") throw invalid("host", "the address is empty", "write 0.0.0.0 for every address");
  const options = apiOptions(flags, model);
  const { Api } = await import("../server/api.ts");
  const { listen } = await import("../server/listen.ts");
  await withHost(globals, "create", async (host) => {
    const listening = await listen(new Api(host, options), flags.host ?? "127.0.0.1", port);
    const stop = stopped();
    print(globals.json ? JSON.stringify({ url: listening.url }) : listening.url);
    note("The routes are described at /openapi.json, and MCP is at /mcp. Stop with Ctrl-C.");
    await stop;
    await listening.close();
  });
}

function seconds(duration: string): number {
  const [, count, unit = ""] = /^([1-9]\d{0,8})([smhdwy])$/.exec(duration) ?? [];
  if (!count) throw invalid("expires_in", "this is not a duration", "write one such as 90m, 12h, 7d or 1y");
  return Number(count) * (UNIT_SECONDS[unit] as number);
}

export function addToken(program: Command): void {
  const command = program
    .command("token")
    .description(`Makes a token for the HTTP API, for the actor of --as in --space. It is signed with ${SECRET}.`);
  const readArguments = addFields(command, {
    scopes: { ...NAMES, description: "The scopes that it is bounded to. The first is the default for writes." },
    sensitive: { type: "boolean", description: "Whether it reads sensitive records. By default an agent does not." },
    issuer: { type: "string", description: "Its `iss`." },
    audience: { type: "string", description: "Its `aud`." },
  });
  command.addOption(new Option("--expires-in <duration>", "How long it is valid.").default("24h"));

  command.action(async () => {
    const {
      as: actor = "host",
      space = actor === "host" ? undefined : "default",
      shared,
      json,
    }: Globals = program.opts();
    const { issuer, audience, ...bounds } = readArguments();
    const secret = process.env[SECRET];
    if (!secret) throw invalid("secret", "there is no secret to sign it with", `${MAKE_SECRET}, for the server too`);
    const { SignJWT } = await import("jose");
    const { secretBytes } = await import("../server/options.ts");
    const { handleFor } = await import("../server/tokens.ts");

    const access: Access = { actor, space, shared, ...bounds };
    // What the server would refuse is refused now.
    handleFor(await Memory.open(), access);
    const exp = Math.floor(Date.now() / 1000) + seconds(command.opts().expiresIn);
    const claims = { stillso: access, exp, iss: issuer as string | undefined, aud: audience as string | undefined };
    const token = await new SignJWT(claims).setProtectedHeader({ alg: "HS256", typ: "JWT" }).sign(secretBytes(secret));
    print(json ? JSON.stringify({ token, expires_at: new Date(exp * 1000) }) : token);
    if (space === undefined && !json) note("This token is the host's, in every space. --as and --space narrow it.");
  });
}
