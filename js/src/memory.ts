/// <reference lib="esnext.disposable" preserve="true" />
// The handle that callers hold: one actor's view of one space.

import { fromWire, toWire } from "./convert.ts";
import { invalid, memoryClosed, StillsoError } from "./errors.ts";
import { Operations } from "./generated/operations.ts";
import type { ExportArgs, Exported, FeedEntry, ImportArgs, Imported, ViewArgs } from "./generated/types.ts";
import { core, guarded, loadCore } from "./host/core.ts";
import type { Extras, Model } from "./host/effects.ts";
import { Host } from "./host/host.ts";
import { toJson } from "./host/json.ts";
import { checkOptions, embedderOf, type OpenOptions, storeOf } from "./host/options.ts";
import { files } from "./host/platform.ts";
import type { Source } from "./host/source.ts";
import type { Store } from "./stores/contract.ts";
import { type FeedSource, type SubscribeOptions, subscribe } from "./subscription.ts";
import { refuseUnknown } from "./unknown-options.ts";

export interface ImportOptions extends ImportArgs {
  /** Extracts facts and preferences from a chat log. */
  model?: Model | undefined;
  /** Called with the number of bytes that have been read so far. */
  onProgress?: ((bytes: number) => void) | undefined;
}

export interface SpaceOptions {
  /** Other spaces that the handle also reads, such as a company's rules. It never writes to them. */
  shared?: readonly string[] | undefined;
}

function checkSpace(handle: string, id: string): void {
  if (typeof id !== "string") throw invalid("space", "expected text");
  // Half of a surrogate pair would reach the core as U+FFFD, and so join spaces whose names differ.
  if (/\p{Surrogate}/u.test(id)) throw invalid("space", "the name is not well-formed Unicode");
  guarded(() => core.checkSpace(handle, id));
}

/**
 * A handle on a memory. Every method that fails throws a `StillsoError`, and changes nothing.
 *
 * ```ts
 * const memory = await Memory.open("memory.db");
 * await memory.remember("Payments writes use path B", { subject: "payments", attribute: "write path", value: "B" });
 * const { text } = await memory.recall("why do writes duplicate?", { budget: 800 });
 * ```
 */
export class Memory extends Operations {
  readonly #host: Host;
  /** The core's own account of this handle. */
  readonly #handle: string;
  readonly #isRoot: boolean;
  #closed = false;
  /** The space that this handle reads and writes. */
  readonly spaceId: string;
  /** The other spaces that it reads. */
  readonly shared: readonly string[];
  /** Who writes through this handle. */
  readonly actor: string;
  /** The scopes that it is bounded to. Null if it is not bounded. */
  readonly scopes: readonly string[] | null;
  /** Whether it reads sensitive records. */
  readonly sensitive: boolean;

  private constructor(host: unknown, space: string, handle: string, shared: readonly string[] = [], isRoot = false) {
    super();
    if (!(host instanceof Host))
      throw invalid(null, "a memory is not made with `new`", "use `await Memory.open(path)`");
    const { actor, scopes, sensitive } = JSON.parse(handle);
    this.#host = host;
    this.#handle = handle;
    this.#isRoot = isRoot;
    this.spaceId = space;
    this.shared = Object.freeze([...shared]);
    this.actor = actor;
    this.scopes = scopes;
    this.sensitive = sensitive;
  }

  /**
   * Opens a memory, as the actor `host`.
   *
   * @param target The path of a SQLite file (in a browser, the name of an IndexedDB database), a `postgres://` URL or
   * a store. With none, the memory is kept in RAM.
   */
  static async open(target?: string | URL | Store | null, options: OpenOptions = {}): Promise<Memory> {
    checkOptions(options);
    const embedder = await embedderOf(options);
    const store = storeOf(target);
    await loadCore();
    const space = options.space ?? "default";
    const handle = guarded(() => core.rootHandle());
    checkSpace(handle, space);
    const host = new Host(store, options, embedder);
    try {
      await host.open(space, options.expect);
    } catch (error) {
      if (store !== target) await host.close();
      throw error;
    }
    return new Memory(host, space, handle, [], true);
  }

  /** Returns a narrower handle: another actor's, or one bounded to some scopes. A string is the actor. */
  view(options: ViewArgs | string = {}): Memory {
    const host = this.#open();
    const view = toJson(typeof options === "string" ? { actor: options } : options);
    const handle = guarded(() => core.narrow(this.#handle, view));
    return new Memory(host, this.spaceId, handle, this.shared);
  }

  /** Returns a handle on another space, over the same connections. The space is loaded when it is first used. */
  space(id: string, options?: SpaceOptions): Memory;
  space(id: string): Memory;
  space(id: string, options?: SpaceOptions): Memory {
    // As a callback of `map`, it is also given an index.
    if (typeof options !== "number") refuseUnknown(options, ["shared"]);
    const host = this.#open();
    const shared = options?.shared ?? [];
    if (!Array.isArray(shared)) throw invalid("shared", "expected a list of spaces", 'write { shared: ["company"] }');
    for (const each of [id, ...shared]) checkSpace(this.#handle, each);
    return new Memory(host, id, this.#handle, shared);
  }

  /** Runs any operation in the wire form: plain JSON data with snake_case names, in and out. */
  call<Answer = Record<string, unknown>>(op: string, args?: object): Promise<Answer>;
  async call<Answer>(op: string, args: object = {}, options?: unknown): Promise<Answer> {
    refuseUnknown(options, [], "put arguments in `args`; for a model, use the typed method");
    return this.callWith(op, args);
  }

  /** @internal `call`, for an operation that needs a model or input. */
  async callWith<Answer = Record<string, unknown>>(op: string, args: object, extras?: Extras): Promise<Answer> {
    return JSON.parse(await this.callForText(op, args, extras));
  }

  /** @internal `callWith`, with the answer as JSON text. */
  callForText(op: string, args: object, extras?: Extras): Promise<string> {
    return this.#open().call(this.spaceId, this.#handle, op, args, { ...extras, shared: this.shared });
  }

  /** Gives each change after `since`, as `changes` does, and then waits for more, until the handle is closed. */
  subscribe(options: SubscribeOptions = {}): AsyncGenerator<FeedEntry, void> {
    const host = this.#open();
    const source: FeedSource = {
      changes: (args) => this.changes(args),
      listen: (listener) => host.commits.listen(this.spaceId, listener),
      isClosed: () => this.#closed || host.isClosed,
    };
    return subscribe(source, options);
  }

  /**
   * Gives the whole space as JSON Lines, one line at a time and without its newline. With a `scope`, `subject`, `source`
   * or `actor`, it gives all that `erase` would take for that, in a form to hand to the person concerned.
   */
  async *exportLines(options: ExportArgs = {}): AsyncGenerator<string, void> {
    for await (const lines of this.#open().stream(this.spaceId, this.#handle, "export", options)) yield* lines;
  }

  /** Writes what `exportLines` gives to a file. An earlier file is replaced only if that succeeds. */
  async exportFile(
    path: string | URL,
    options: ExportArgs & { onProgress?: (lines: number) => void } = {},
  ): Promise<Exported> {
    const { onProgress, ...args } = options ?? {};
    const batches = this.#open().stream(this.spaceId, this.#handle, "export", args);
    let answer = "";
    async function* all(): AsyncGenerator<string[]> {
      answer = yield* batches;
    }
    async function* text(): AsyncGenerator<string> {
      let written = 0;
      for await (const lines of all()) {
        yield lines.map((line) => `${line}\n`).join("");
        written += lines.length;
        onProgress?.(written);
      }
    }
    await files().write(files().pathOf(path, this.#host.store), text());
    return fromWire("export", JSON.parse(answer), {}) as Exported;
  }

  /**
   * Copies the whole SQLite store, with all its spaces, to a file that `open` takes. It may be in use meanwhile. An
   * earlier file is replaced only once the copy is complete.
   */
  backup(path: string | URL): Promise<void>;
  async backup(path: string | URL, options?: unknown): Promise<void> {
    refuseUnknown(options, [], "a backup holds every space: `exportFile` writes one");
    const host = this.#open();
    try {
      // Whoever may not move to another space may not copy them all.
      checkSpace(this.#handle, this.spaceId);
    } catch (error) {
      const { code, message, help } = error as StillsoError;
      throw new StillsoError(code, message.replace("`space`", "`backup`"), { help });
    }
    await host.backUp(path);
  }

  /** Reads an export, a rule table, a chat log or another memory's records into this space: all of it, or nothing. */
  async importLines(source: Source, options: ImportOptions = {}): Promise<Imported> {
    const { model, onProgress, ...args } = options;
    return this.invoke("import", args, { input: source, model, onProgress }) as Promise<Imported>;
  }

  /** As `importLines`, from a file. */
  async importFile(path: string | URL, options: ImportOptions = {}): Promise<Imported> {
    const file = files().pathOf(path, this.#host.store);
    return this.importLines(files().read(file), { fileName: this.citedName(file), ...options });
  }

  /** @internal The path by which records cite a file. */
  citedName(file: string): string {
    return this.#host.citedName(file);
  }

  /** @internal */
  get preset(): OpenOptions["preset"] {
    return this.#host.preset;
  }

  /**
   * Closes this handle. Closing the one that `open` returned waits for the calls in flight, and then closes the store
   * and every handle on it.
   */
  async close(): Promise<void> {
    this.#closed = true;
    this.#host.commits.announce(this.spaceId);
    if (this.#isRoot) await this.#host.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  protected async invoke(op: string, args: object, extras?: Extras): Promise<unknown> {
    const wire = toWire(op, args);
    return fromWire(op, await this.callWith(op, wire, extras), wire);
  }

  protected async invokeWithModel(op: string, given: object): Promise<unknown> {
    if (Array.isArray(given)) return this.invoke(op, given);
    const { model, ...args } = given as Extras;
    return this.invoke(op, args, { model });
  }

  #open(): Host {
    if (this.#closed || this.#host.isClosed) throw memoryClosed();
    return this.#host;
  }
}
