// What all the handles of one `open` share: the store, the loaded spaces and the calls in flight.

import { invalid, memoryClosed, messageOf, StillsoError } from "../errors.ts";
import type { Store } from "../stores/contract.ts";
import { Background } from "./background.ts";
import { Commits } from "./commits.ts";
import { core, generation, guarded, seeds } from "./core.ts";
import type { Embedder, Extras, Model, World } from "./effects.ts";
import { Engines, type Loaded } from "./engines.ts";
import { toJson } from "./json.ts";
import { plainMessages } from "./messages.ts";
import { type OpenOptions, settingsOf } from "./options.ts";
import { files, platform } from "./platform.ts";
import { type Pause, Run } from "./run.ts";
import { chunksOf } from "./source.ts";
import { citedName, listOf } from "./sources.ts";
import { CallTrace } from "./tracing.ts";

/** Starts one of the core's tasks. */
type Start = (engine: core.Engine, now: number, seed: Uint8Array) => core.Task;

/** The operations whose answer may list what a user asked to have forgotten. */
const MAY_FORGET = ["ingest", "import", "resume"];

export class Host {
  readonly #background = new Background();
  readonly #onForget: OpenOptions["onForget"];
  readonly commits = new Commits();
  readonly preset: OpenOptions["preset"];
  readonly #world: World;
  readonly #clock: (() => Date) | undefined;
  readonly #settings: object;
  readonly #settingsJson: string;
  readonly #engines: Engines;
  /** The work that `close` waits for. */
  readonly #running = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  constructor(store: Store, options: OpenOptions, embedder: Embedder | undefined) {
    const sources = listOf(options.sources);
    this.#world = { store, embedder, model: options.model ?? undefined, sources, commits: this.commits };
    this.preset = options.preset;
    this.#onForget = options.onForget;
    this.#clock = options.clock;
    const memoryLimit = options.memoryLimit ?? platform.memoryLimit;
    this.#settings = { ...settingsOf(options, embedder), memory_limit: Math.min(memoryLimit, Number.MAX_SAFE_INTEGER) };
    this.#settingsJson = toJson(this.#settings);
    this.#engines = new Engines(memoryLimit);
  }

  async open(space: string, expect: string | undefined): Promise<void> {
    const settings = toJson({ ...this.#settings, expect });
    await this.#complete(space, (engine, now, seed) => engine.open(now, seed), this.#world, settings);
  }

  /** Runs an operation on arguments in the wire form, and returns its answer as JSON text. */
  call(space: string, handle: string, op: string, args: unknown, extras?: Extras): Promise<string> {
    if (typeof op !== "string") throw invalid("op", "expected the name of an operation");
    const hasMessages = op === "ingest" && typeof args === "object" && args !== null && "messages" in args;
    const text = toJson(hasMessages ? { ...args, messages: plainMessages(args.messages) } : args);
    const model = extras?.model ?? this.#world.model;
    if (model !== undefined && typeof model !== "function") {
      throw invalid("model", "a model is a function", "make one with `openAIModel` or `aiSdkModel`");
    }
    const input = extras && "input" in extras ? chunksOf(extras.input, extras.onProgress) : undefined;
    const trace = CallTrace.start(op, space, text);
    const world = { ...this.#world, model, input, trace };
    const start: Start = (engine, now, seed) => engine.start(handle, op, text, now, seed, Boolean(model));
    const complete = () => this.#complete(space, start, world, this.#settingsJson, extras?.shared);
    const run = trace ? () => trace.until(complete()) : complete;
    if (!MAY_FORGET.includes(op)) return this.#track(run());
    const answer = op === "resume" ? this.#background.queue(space, run) : run();
    const goesOn = op === "ingest" && Object(args).wait === false;
    return this.#track(answer.then((text) => this.#followUp(space, text, goesOn ? model : undefined)));
  }

  /** Starts the work that waits for `model`, and tells the application what was forgotten. */
  async #followUp(space: string, answer: string, model: Model | undefined): Promise<string> {
    const { deferred, forgotten } = JSON.parse(answer);
    if (deferred && model) {
      const root = guarded(() => core.rootHandle());
      // What fails stays in the store, for the next `resume` to do or to report.
      this.call(space, root, "resume", {}, { model }).catch(() => {});
    }
    if (forgotten.length > 0) await this.#onForget?.(forgotten, space);
    return answer;
  }

  /** Runs an operation for its output, and returns its answer. While the reader dawdles, it holds nothing up. */
  async *stream(space: string, handle: string, op: string, args: object): AsyncGenerator<string[], string> {
    const text = toJson(args);
    const loaded = this.#engines.take(space, this.#settingsJson);
    const trace = CallTrace.start(op, space, text);
    const world = { ...this.#world, trace };
    let run: Run | undefined;
    try {
      run = this.#start(loaded, (engine, now, seed) => engine.start(handle, op, text, now, seed, false), world);
      for (;;) {
        const pause: Pause = await this.#track(run.advance());
        if (pause.type === "done") return pause.answer;
        yield pause.lines;
        if (this.isClosed) throw memoryClosed();
      }
    } catch (error) {
      trace?.failed(error);
      throw error;
    } finally {
      trace?.end();
      run?.end();
      await this.#retire(this.#engines.giveBack(loaded));
    }
  }

  backUp(path: string | URL): Promise<void> {
    return this.#track(files().backUp(path, this.#world.store));
  }

  citedName(path: string): string {
    return citedName(this.#world.sources, path);
  }

  get store(): Store {
    return this.#world.store;
  }

  get isClosed(): boolean {
    return this.#closing !== undefined;
  }

  close(): Promise<void> {
    this.#closing ??= this.#shutDown();
    this.commits.announceAll();
    return this.#closing;
  }

  async #shutDown(): Promise<void> {
    // A call may leave work behind as it ends.
    while (this.#running.size > 0) await Promise.allSettled(this.#running);
    await this.#retire(this.#engines.drain());
    try {
      await this.#world.store.close();
    } catch (cause) {
      throw new StillsoError("storage", messageOf(cause), { cause });
    }
  }

  async #complete(
    space: string,
    start: Start,
    world: World,
    settings: string,
    shared: readonly string[] = [],
  ): Promise<string> {
    const loaded = this.#engines.take(space, settings);
    const others = shared.map((other) => this.#engines.take(other, settings));
    try {
      return await finish(this.#start(loaded, start, world, others));
    } finally {
      const evicted = [loaded, ...others].flatMap((each) => this.#engines.giveBack(each));
      if (evicted.length) await this.#retire(evicted);
    }
  }

  /** Lets each engine save what makes its next load quick, and frees it. */
  async #retire(engines: Loaded[]): Promise<void> {
    for (const loaded of engines) {
      try {
        if (loaded.generation !== generation) continue;
        await finish(this.#start(loaded, (engine, now, seed) => engine.close(now, seed), this.#world));
      } catch {
        // The log is whole without this work, so its failure is no call's failure.
      }
      if (loaded.generation === generation) guarded(() => loaded.engine.free());
    }
  }

  #start({ engine, locks }: Loaded, start: Start, world: World, shared: Loaded[] = []): Run {
    const now = this.#now();
    const seed = seeds.next();
    const task = guarded(() => start(engine, now, seed));
    for (const other of shared) guarded(() => other.engine.shareWith(task));
    return new Run(task, world, shared[0] ? { ...locks, shared: shared[0].locks.shared } : locks);
  }

  #now(): number {
    if (!this.#clock) return Date.now();
    const now: number | undefined = this.#clock()?.getTime?.();
    if (now === undefined || Number.isNaN(now)) throw invalid("clock", "the clock must return a valid Date");
    return now;
  }

  #track<T>(work: Promise<T>): Promise<T> {
    this.#running.add(work);
    return work.finally(() => this.#running.delete(work));
  }
}

async function finish(run: Run): Promise<string> {
  try {
    const pause = await run.advance();
    if (pause.type === "done") return pause.answer;
    throw invalid("op", "this operation gives a stream", "use `exportLines` or `exportFile`");
  } finally {
    run.end();
  }
}
