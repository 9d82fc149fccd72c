// The arguments of `Memory.open`, and their checks.

import { inputToWire, toWire } from "../convert.ts";
import { invalid } from "../errors.ts";
import type { OptionsArgs, Preset, SetPolicyArgs } from "../generated/types.ts";
import type { Store } from "../stores/contract.ts";
import { InMemoryStore } from "../stores/in-memory.ts";
import type { Embedder, Model } from "./effects.ts";
import { platform } from "./platform.ts";
import { areSources, listOf, type Sources } from "./sources.ts";

export interface OpenOptions {
  /** Sets `options` and `defaults` for one kind of use. What you give in those wins. */
  preset?: Preset | undefined;
  /** The model of every call that takes one and is given none. */
  model?: Model | undefined;
  /** How calls behave when their own arguments do not say. */
  options?: OptionsArgs | undefined;
  /** Told the ids of the records that a user asked to have forgotten, so that you can erase your own copies too. */
  onForget?: ((ids: string[], space: string) => unknown) | undefined;
  /** The space to open: one tenant's, or one user's. By default, `default`. */
  space?: string | undefined;
  /** Gives the present time. By default, the system's. */
  clock?: (() => Date) | undefined;
  /** Lets recall match by meaning as well as by words. `local` needs `@huggingface/transformers`. */
  embedder?: Embedder | "local" | undefined;
  /** Reads what records cite, so that each read checks their quotes. See stillso/sources. */
  sources?: Sources | readonly Sources[] | undefined;
  /** The policy of each new space. */
  defaults?: SetPolicyArgs | undefined;
  /** A `head` token from `report`. Opening fails with `corrupt` if the store no longer holds that state. */
  expect?: string | undefined;
  /** Idle spaces leave RAM when those loaded hold more bytes than this. 512 MiB; less in browsers and workers. */
  memoryLimit?: number | undefined;
}

const STORE_METHODS = ["read", "get", "commit", "spaces", "scrub", "close"];

const CHECKS: Record<keyof OpenOptions, [expected: string, passes: (value: unknown) => boolean]> = {
  preset: ["the name of a preset", (value) => typeof value === "string"],
  model: ["a function, such as `openAIModel` and `aiSdkModel` make", (value) => typeof value === "function"],
  options: ["an object", (value) => typeof value === "object"],
  onForget: ["a function", (value) => typeof value === "function"],
  space: ["text", (value) => typeof value === "string"],
  clock: ["a function that returns a Date", (value) => typeof value === "function"],
  embedder: [
    '"local", or an object with a `name` and an `embed` method',
    (value) =>
      value === "local" || (typeof Object(value).name === "string" && typeof Object(value).embed === "function"),
  ],
  sources: ["an object with a `prefix` and a `read` method, or a list of them", areSources],
  defaults: ["an object with the fields of a policy", (value) => typeof value === "object"],
  expect: ["text", (value) => typeof value === "string"],
  memoryLimit: ["a number of bytes", (value) => typeof value === "number" && value >= 0],
};

/** @internal */
export function checkOptions(options: OpenOptions): void {
  if (typeof options !== "object" || options === null) throw invalid("options", "expected an object");
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(CHECKS, name)) {
      throw invalid(name, `unknown option \`${name}\``, `use one of: ${Object.keys(CHECKS).join(", ")}`);
    }
    const [expected, passes] = CHECKS[name as keyof OpenOptions];
    if (value !== undefined && value !== null && !passes(value)) throw invalid(name, `expected ${expected}`);
  }
}

/** @internal */
export async function embedderOf({ embedder }: OpenOptions): Promise<Embedder | undefined> {
  if (embedder !== "local") return embedder;
  if (platform.localEmbedder) return platform.localEmbedder();
  const help = "pass `new TransformersEmbedder()` from stillso/transformers";
  throw invalid("embedder", '"local" is for Node, Bun and Deno', help);
}

/** @internal The options that the core needs to know, in the wire form. */
export function settingsOf(
  { preset, options, sources, defaults }: OpenOptions,
  embedder: Embedder | undefined,
): object {
  return {
    preset,
    options: options && inputToWire("OptionsArgs", options),
    embedder: embedder && { name: embedder.name, sensitive: embedder.sensitive },
    sources: listOf(sources).map(({ prefix }) => prefix),
    defaults: defaults && toWire("set_policy", defaults),
  };
}

/** @internal */
export function storeOf(target: string | URL | Store | null | undefined): Store {
  if (target === undefined || target === null || target === ":memory:") return new InMemoryStore();
  if (target === "") throw invalid("target", "the path is empty", "leave it out to keep the memory in RAM");
  if (typeof target === "string" || target instanceof URL) return platform.openNamed(target);
  const missing = STORE_METHODS.find((method) => typeof Object(target)[method] !== "function");
  if (!missing) return target;
  const help = "give a path, a URL or a store; options come second, as in `Memory.open(undefined, options)`";
  throw invalid("target", `not a store: it has no \`${missing}\` method`, help);
}
