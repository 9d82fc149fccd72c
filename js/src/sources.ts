// `stillso/sources`: reads the files that records cite. The core decides whether a quote is still in one.

import { closeSync, constants, fstatSync, openSync, readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { invalid } from "./errors.ts";
import { localPath } from "./host/files.ts";
import type { Sources } from "./host/sources.ts";
import { refuseUnknown } from "./unknown-options.ts";

export type { Sources };

const SOURCE_BYTES = 4 << 20;
const ABSENT = ["ENOENT", "ENOTDIR"];
/** To close one of SQLite's files would drop this process's locks on it, so none is opened. */
const DATABASE = /\.(db|sqlite3?)$|-(wal|shm)$/i;

/** The files in one folder and below it, which records cite as `file:PATH`. Nothing outside it is read. */
export class FileSources implements Sources {
  readonly prefix = "file:";
  /** The folder, with its links resolved. */
  readonly root: string;

  constructor(root: string | URL);
  constructor(root: string | URL, options?: unknown) {
    refuseUnknown(options, []);
    const path = localPath(root, "root");
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      throw invalid("root", `${path} is not a folder`, "name the folder that holds the cited files");
    }
    this.root = realpathSync.native(path);
  }

  /** The bytes of the file that `source` names, or null if there is none. It throws for one that may not be read. */
  read(source: string): Uint8Array | null {
    const path = this.#find(source.slice(this.prefix.length));
    if (path === null) return null;
    if (DATABASE.test(path)) throw new Error("it is a database");
    // A named pipe must not make this wait, and a link that has just taken the file's place must not be followed.
    const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    try {
      const stats = fstatSync(file);
      if (!stats.isFile()) throw new Error("it is not a plain file");
      if (stats.size > SOURCE_BYTES) throw new Error(`it is over the limit of ${SOURCE_BYTES} bytes`);
      return readFileSync(file);
    } finally {
      closeSync(file);
    }
  }

  /** The path by which records cite a file, or null if it is not in the root. */
  pathOf(file: string): string | null {
    try {
      const inside = this.#within(realpathSync.native(file));
      return inside === null ? null : inside.replaceAll(sep, "/");
    } catch {
      return null;
    }
  }

  #find(name: string): string | null {
    const path = resolve(this.root, name);
    // An absolute path may reach the root through a link, as /tmp does on macOS.
    if (!isAbsolute(name) && this.#within(path) === null) throw new Error("it lies outside the root");
    try {
      const real = realpathSync.native(path);
      if (this.#within(real) !== null) return real;
    } catch (error) {
      // What is said of a path outside the root does not depend on what is there.
      if (this.#within(path) !== null) {
        if (ABSENT.includes(Object(error).code)) return null;
        throw error;
      }
    }
    throw new Error("it lies outside the root");
  }

  #within(path: string): string | null {
    const inside = relative(this.root, path);
    return inside === ".." || inside.startsWith(`..${sep}`) || isAbsolute(inside) ? null : inside;
  }
}
