// `stillso/langgraph`: a LangGraph store in which a put is a revision, with history.

import {
  BaseStore,
  type GetOperation,
  type Item,
  type ListNamespacesOperation,
  type Operation,
  type OperationResults,
  type PutOperation,
  type SearchItem,
  type SearchOperation,
} from "@langchain/langgraph-checkpoint";
import { StillsoError } from "./errors.ts";
import * as items from "./langgraph-items.ts";
import type { Evidence, ListArgs, Listed, Memory, Status } from "./public.ts";
import { refuseUnknown } from "./unknown-options.ts";

export interface StillsoStoreOptions {
  /** The scope below which namespaces lie. By default the handle's first scope, if it is bounded. */
  scope?: string | undefined;
  /** Refuse every put and delete. */
  readOnly?: boolean | undefined;
}

const STANDING: readonly Status[] = ["current", "challenged", "conflicted"];
const PAGE = 200;
const MAX_RANKED = 10_000;
const MAX_BUDGET = 2_000_000;

/** Keeps LangGraph's items as facts. Deleting an item erases all its revisions. */
export class StillsoStore extends BaseStore {
  readonly #memory: Memory;
  /** The segments of the scope above all namespaces. */
  readonly #root: string[];
  readonly #readOnly: boolean;

  /** @param memory A handle of the host or of a person, since a delete is an erasure. */
  constructor(memory: Memory, options: StillsoStoreOptions = {}) {
    super();
    refuseUnknown(options, ["scope", "readOnly"]);
    this.#readOnly = Boolean(options.readOnly);
    if (!this.#readOnly && memory.actor.startsWith("agent:")) {
      const help = 'pass a handle of the host, such as view({ actor: "host:graph" })';
      throw new StillsoError("forbidden", "an agent cannot erase, so it cannot keep a store", { path: "memory", help });
    }
    this.#memory = memory;
    this.#root = (options.scope ?? memory.scopes?.[0])?.split("/") ?? [];
  }

  /** As in LangGraph's own stores, the reads come first, and of several puts on one item the last wins. */
  async batch<Op extends Operation[]>(operations: Op): Promise<OperationResults<Op>> {
    const results: unknown[] = [];
    const puts = new Map<string, PutOperation>();
    for (const op of operations) {
      if ("value" in op) puts.set(JSON.stringify([op.namespace, op.key]), op);
      results.push("value" in op ? null : await this.#read(op));
    }
    if (this.#readOnly && puts.size > 0) throw new StillsoError("forbidden", "this store is read-only");
    const calls = (await Promise.all([...puts.values()].map((put) => this.#write(put)))).flat();
    if (calls.length > 0) await this.#memory.call("batch", { calls });
    return results as OperationResults<Op>;
  }

  #read(op: Exclude<Operation, PutOperation>): Promise<unknown> {
    if ("key" in op) return this.#get(op);
    return "namespacePrefix" in op ? this.#search(op) : this.#namespaces(op);
  }

  async #write(put: PutOperation): Promise<{ op: string; args: object }[]> {
    if (put.value !== null) {
      return [{ op: "remember", args: items.toRecord(this.#root, put, await this.#revisions(put, STANDING)) }];
    }
    const ids = (await this.#revisions(put)).map((record) => record.id);
    return ids.length > 0 ? [{ op: "erase", args: { ids, marker: false } }] : [];
  }

  async #get(op: GetOperation): Promise<Item | null> {
    const [latest] = await this.#revisions(op, STANDING);
    return latest ? items.toItem(this.#root, latest) : null;
  }

  /** What answers the query comes first, best first; then the rest, in the order of creation and with no score. */
  async #search({ namespacePrefix, filter, query, offset = 0, limit = 10 }: SearchOperation): Promise<SearchItem[]> {
    const filters = items.filters(this.#root, namespacePrefix);
    const wanted = offset + limit;
    const seen = new Set<string>();
    const found: SearchItem[] = [];
    for await (const record of this.#inOrder(filters, query, wanted)) {
      const place = JSON.stringify([record.scope, record.subject]);
      if (seen.has(place)) continue;
      seen.add(place);
      const written = items.toItem(this.#root, record);
      const item = record.status === "current" ? written : await this.#get(written);
      if (item && items.passes(item, filter))
        found.push({ ...item, score: "score" in record ? record.score : undefined });
      if (found.length >= wanted) break;
    }
    return found.slice(offset, wanted);
  }

  /** The matches of the query, asking for more only as they are used up; then every revision, oldest first. */
  async *#inOrder(filters: ListArgs, query: string | undefined, wanted: number): AsyncGenerator<Evidence | Listed> {
    const { scope } = filters;
    for (let limit = 0; query?.trim() && limit < MAX_RANKED; ) {
      limit = Math.min(Math.max(wanted, limit * 8, 1), MAX_RANKED);
      const scopes = scope === undefined ? undefined : [scope];
      const { evidence } = await this.#memory.recall(query, { scopes, kinds: ["fact"], limit, budget: MAX_BUDGET });
      // A recall also brings the facts that a scope above shares.
      yield* evidence.filter(
        (record) => items.isItem(record) && (!scope || `${record.scope}/`.startsWith(`${scope}/`)),
      );
      if (evidence.length < limit) break;
    }
    yield* this.#scan(filters);
  }

  async #namespaces({ matchConditions = [], maxDepth, offset, limit }: ListNamespacesOperation): Promise<string[][]> {
    const prefix = [...(matchConditions.find((each) => each.matchType === "prefix")?.path ?? []), "*"];
    const filters = items.filters(this.#root, prefix.slice(0, prefix.indexOf("*")));
    const found = new Map<string, string[]>();
    for await (const record of this.#scan({ ...filters, statuses: STANDING })) {
      const namespace = items.namespaceOf(this.#root, record);
      const shown = namespace.slice(0, maxDepth);
      if (matchConditions.every((each) => items.fits(namespace, each))) found.set(JSON.stringify(shown), shown);
    }
    return [...found.values()].sort((a, b) => a.join(":").localeCompare(b.join(":"))).slice(offset, offset + limit);
  }

  /** An item's records, newest first. */
  async #revisions({ namespace, key }: GetOperation, statuses?: readonly Status[]): Promise<Listed[]> {
    const filters = { ...items.filters(this.#root, namespace, key), statuses, newestFirst: true };
    if (!filters.scope) return [];
    const found: Listed[] = [];
    for await (const record of this.#scan(filters)) if (record.scope === filters.scope) found.push(record);
    return found;
  }

  async *#scan(filters: ListArgs): AsyncGenerator<Listed> {
    let cursor: string | undefined;
    do {
      const page = await this.#memory.list({ ...filters, limit: PAGE, cursor });
      yield* page.records.filter(items.isItem);
      cursor = page.next ?? undefined;
    } while (cursor);
  }
}
