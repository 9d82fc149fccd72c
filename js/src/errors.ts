// The error that callers see, and the one that a store throws to describe its fault.

import type { ErrorCode } from "./generated/types.ts";

// A program can load this package twice, by `import` and by `require`. These marks keep `instanceof` true across both.
const STILLSO_ERROR = Symbol.for("stillso.StillsoError");
const STORE_ERROR = Symbol.for("stillso.StoreError");

/** A failed call. It changed nothing. */
export class StillsoError extends Error {
  override readonly name: string = "StillsoError";
  /** Why it failed. Programs may branch on it. */
  readonly code: ErrorCode;
  /** The field at fault, such as `records[1].valid_from`. Fields have their wire names here. */
  readonly path: string | null;
  /** What to do about it. */
  readonly help: string | null;

  constructor(
    code: ErrorCode,
    message: string,
    details: { path?: string | null; help?: string | null; cause?: unknown } = {},
  ) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    this.path = details.path ?? null;
    this.help = details.help ?? null;
    Object.defineProperty(this, STILLSO_ERROR, {});
  }

  toJSON(): { code: ErrorCode; message: string; path: string | null; help: string | null } {
    return { code: this.code, message: this.message, path: this.path, help: this.help };
  }

  override toString(): string {
    return `${this.name}: ${this.path ? `${this.path}: ` : ""}${this.message}${this.help ? ` (${this.help})` : ""}`;
  }

  /** @internal */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return STILLSO_ERROR in Object(value);
  }
}

/** What a store throws to say which kind of fault it met. Any other error counts as a lasting `storage` fault. */
export class StoreError extends Error {
  override readonly name: string = "StoreError";
  /** The code of the `StillsoError` that the caller gets. */
  readonly code: "storage" | "corrupt" | "newer_format" | "closed";
  /** Whether the fault may pass, as a lost connection does. The engine then tries again for a while. */
  readonly retry: boolean;

  constructor(message: string, details: { code?: StoreError["code"]; retry?: boolean; cause?: unknown } = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = details.code ?? "storage";
    this.retry = details.retry ?? false;
    Object.defineProperty(this, STORE_ERROR, {});
  }

  /** @internal */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return STORE_ERROR in Object(value);
  }
}

/** @internal */
export function invalid(path: string | null, message: string, help?: string): StillsoError {
  return new StillsoError("invalid", message, { path, help });
}

/** @internal */
export function memoryClosed(): StillsoError {
  return new StillsoError("closed", "this memory was closed", { help: "open it again" });
}

/** @internal */
export function storeClosed(): StoreError {
  return new StoreError("the store was closed", { code: "closed" });
}

/** @internal The words of anything thrown. */
export function messageOf(error: unknown): string {
  // A host name with several addresses fails with one error for each, and no message of its own.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
