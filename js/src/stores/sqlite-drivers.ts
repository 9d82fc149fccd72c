// Finds the SQLite library of this runtime, and gives each the same small face.

import { messageOf, StoreError } from "../errors.ts";
import type { Sql, SqlValue } from "./sqlite-tables.ts";

export interface Connection {
  sql: Sql;
  close(): void;
}

export type Connect = (path: string, readOnly?: boolean) => Connection;

type Prepared = (values: SqlValue[]) => SqlValue[][];

/** The part of `node:sqlite` and `bun:sqlite` in use here. */
interface BuiltInDatabase {
  prepare(statement: string): {
    all(...values: SqlValue[]): Record<string, SqlValue>[];
    values(...values: SqlValue[]): SqlValue[][] | null;
    finalize(): void;
  };
  close(): void;
}

type BuiltInModule = Record<"Database" | "DatabaseSync", new (path: string, options?: object) => BuiltInDatabase>;

type Backup = (source: BuiltInDatabase, path: string, options: { rate: number }) => unknown;

function connection(prepare: (statement: string) => Prepared, close: () => void): Connection {
  const kept = new Map<string, Prepared>();
  const sql: Sql = (statement, ...values) => {
    // Many pragmas act when they are prepared, not when they run.
    if (statement.startsWith("PRAGMA")) return prepare(statement)(values);
    let prepared = kept.get(statement);
    if (!prepared) {
      prepared = prepare(statement);
      kept.set(statement, prepared);
    }
    return prepared(values);
  };
  return { sql, close };
}

async function betterSqlite(): Promise<Connect> {
  try {
    const { default: Database } = await import("better-sqlite3");
    // The native part loads with the first database.
    new Database(":memory:").close();
    return (path, readOnly = false) => {
      const database = new Database(path, { readonly: readOnly });
      const prepare = (text: string): Prepared => {
        const statement = database.prepare<[SqlValue[]], SqlValue[]>(text);
        if (statement.reader) return (values) => statement.raw().all(values);
        return (values) => {
          statement.run(values);
          return [];
        };
      };
      return connection(prepare, () => database.close());
    };
  } catch (cause) {
    // Bundlers let a missing package pass only when its import stands inside a `try`.
    const advice = "use Node 22.13 or later, or run `npm install better-sqlite3@12.9` and allow its install script";
    const reason = messageOf(cause).split("\n")[0];
    throw new StoreError(`SQLite is missing: ${advice}. Loading better-sqlite3 gave: ${reason}`, { cause });
  }
}

function nodeSqlite({ DatabaseSync }: BuiltInModule): Connect {
  return (path, readOnly = false) => {
    const database = new DatabaseSync(path, { readOnly });
    const prepare = (text: string): Prepared => {
      const statement = database.prepare(text);
      return (values) => statement.all(...values).map(Object.values);
    };
    return connection(prepare, () => database.close());
  };
}

function bunSqlite({ Database }: BuiltInModule): Connect {
  return (path, readOnly = false) => {
    const database = new Database(path, readOnly ? { readonly: true } : undefined);
    const statements: { finalize(): void }[] = [];
    const prepare = (text: string): Prepared => {
      const statement = database.prepare(text);
      statements.push(statement);
      return (values) => statement.values(...values) ?? [];
    };
    return connection(prepare, () => {
      // Bun keeps the file open for as long as any statement lives.
      for (const statement of statements) statement.finalize();
      database.close();
    });
  };
}

/** Asked for by name at run time, so that no bundler looks for it. */
function builtIn(name: string): BuiltInModule | undefined {
  return process.getBuiltinModule?.(name) as BuiltInModule | undefined;
}

/** Deno allows no `VACUUM` without all permissions, so there the library's own backup copies the pages, in one step. */
export async function copyInDeno(source: string, target: string): Promise<void> {
  const { DatabaseSync, backup } = builtIn("node:sqlite") as BuiltInModule & { backup: Backup };
  const database = new DatabaseSync(source, { readOnly: true });
  try {
    await backup(database, target, { rate: 2 ** 31 - 1 });
  } finally {
    database.close();
  }
}

/** Node prefers better-sqlite3, because its own module prints a warning in some releases. */
export async function findSqlite(): Promise<Connect> {
  if (process.versions.bun) return bunSqlite(builtIn("bun:sqlite") as BuiltInModule);
  if (process.versions.deno) return nodeSqlite(builtIn("node:sqlite") as BuiltInModule);
  return betterSqlite().catch((missing: unknown) => {
    const module = builtIn("node:sqlite");
    if (!module) throw missing;
    return nodeSqlite(module);
  });
}
