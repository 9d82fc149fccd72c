// `stillso/postgres`: the store for many workers on many machines. It needs `npm install pg`.

import { invalid, messageOf, StoreError, storeClosed } from "./errors.ts";
import * as sql from "./generated/postgres.ts";
import type { Row, Store, StoreChange } from "./stores/contract.ts";
import { commit, type Statement } from "./stores/postgres-sql.ts";
import { refuseUnknown } from "./unknown-options.ts";

/** The part of a `pg.Pool` that the store uses. */
export interface PostgresPool {
  connect(): Promise<{
    query(query: { text: string; values: unknown[]; rowMode: "array" }): Promise<{ rows: unknown[][] }>;
    on(event: "error", listener: () => void): unknown;
    off(event: "error", listener: () => void): unknown;
    release(destroy: boolean): void;
  }>;
}

// A lost connection, a server that is restarting or full, or a lost race.
const PASSING_CODE = /^(08|40|57P0|53300|ECONN|EPIPE|ETIMEDOUT|EAI_AGAIN)/;
const PASSING_WORDS = /^(Connection terminated|timeout exceeded|Client has encountered a connection error)/;

/** A connection's fault also fails its query. But an `error` event that no one hears would end the process. */
function ignore(): void {}

async function makePool(url: string): Promise<PostgresPool & { end(): Promise<void> }> {
  try {
    const { default: pg } = await import("pg");
    const settings = { connectionString: url, connectionTimeoutMillis: 10_000, keepAlive: true, allowExitOnIdle: true };
    return new pg.Pool(settings).on("error", ignore);
  } catch (cause) {
    throw new StoreError("PostgreSQL needs the pg package: run `npm install pg`", { cause });
  }
}

/** Returns the rows of the first statement. If there are any, the rest run in one transaction with it. */
async function execute(pool: PostgresPool, first: Statement, ...rest: Statement[]): Promise<unknown[][]> {
  const client = await pool.connect();
  const query = async ([text, ...values]: Statement): Promise<unknown[][]> =>
    (await client.query({ text, values, rowMode: "array" })).rows;
  client.on("error", ignore);
  try {
    if (rest.length) await query(["BEGIN"]);
    const rows = await query(first);
    for (const statement of rows.length ? rest : []) await query(statement);
    if (rest.length) await query(["COMMIT"]);
    client.off("error", ignore);
    client.release(false);
    return rows;
  } catch (error) {
    // Ending the connection rolls back whatever it left open.
    client.release(true);
    throw error;
  }
}

function fault(cause: unknown): Error {
  if (cause instanceof StoreError) return cause;
  const code = String(Object(cause).code);
  if (code === "ERR_INVALID_URL" || cause instanceof URIError) {
    // The parser's own error holds the URL, password and all.
    const help = "write postgres://user:password@host:5432/database, with special characters percent-encoded";
    return invalid("target", "not a PostgreSQL URL", help);
  }
  const message = messageOf(cause);
  return new StoreError(message, { retry: PASSING_CODE.test(code) || PASSING_WORDS.test(message), cause });
}

/**
 * Keeps spaces in three tables, which it creates on first use. It keeps no session state and names no statements, so
 * it works behind a transaction pooler.
 */
export class PostgresStore implements Store {
  readonly #target: string | PostgresPool;
  #ownPool: ReturnType<typeof makePool> | undefined;
  #ready: Promise<PostgresPool> | undefined;
  #closed = false;

  /** @param target A URL, for up to ten connections of its own, or a `pg.Pool`, which it never closes. */
  constructor(target: string | PostgresPool);
  constructor(target: string | PostgresPool, options?: unknown) {
    refuseUnknown(options, [], "put settings in the URL, or pass a pool of your own");
    this.#target = target;
  }

  async read(space: string, after: number, until: number): Promise<[Uint8Array | null, Row[]]> {
    const found = await this.#run<Row>([sql.READ, space, after, until]);
    return found[0]?.[0] === 0 ? [found[0][1], found.slice(1)] : [null, []];
  }

  get(space: string, first: string, last: string, limit: number): Promise<[string, Uint8Array][]> {
    return this.#run([sql.GET, space, first, last, limit]);
  }

  async getMany(space: string, keys: string[], positions: number[]): Promise<[[string, Uint8Array][], Row[]]> {
    const found = await this.#run<[string | null, ...Row]>([sql.GET_MANY, space, keys, positions]);
    const values = found.flatMap(([key, , value]): [string, Uint8Array][] => (key === null ? [] : [[key, value]]));
    return [values, found.flatMap(([key, ...row]): Row[] => (key === null ? [row] : []))];
  }

  async commit(space: string, change: StoreChange): Promise<boolean> {
    return (await this.#run(...commit(space, change))).length > 0;
  }

  spaces(after: string, due: number | null, limit: number): Promise<[string, Uint8Array][]> {
    return this.#run([sql.SPACES, after, due, limit]);
  }

  scrub(): boolean {
    return true;
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    await this.#ownPool?.then((pool) => pool.end(), ignore);
  }

  async #run<T>(...statements: [Statement, ...Statement[]]): Promise<T[]> {
    if (this.#closed) throw storeClosed();
    this.#ready ??= this.#prepare();
    try {
      return (await execute(await this.#ready, ...statements)) as T[];
    } catch (error) {
      this.#ready = undefined;
      throw fault(error);
    }
  }

  async #prepare(): Promise<PostgresPool> {
    let pool = this.#target;
    if (typeof pool === "string") {
      this.#ownPool ??= makePool(pool);
      pool = await this.#ownPool;
    }
    if ((await execute(pool, [sql.HAS_TABLES])).length === 0) {
      const [lock, ...tables] = sql.CREATE_TABLES;
      await execute(pool, [lock], ...tables.map((text): Statement => [text]));
    }
    return pool;
  }
}
