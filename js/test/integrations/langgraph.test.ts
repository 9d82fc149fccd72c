import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Annotation, InMemoryStore, START, StateGraph } from "@langchain/langgraph";
import { Memory } from "../../src/index.ts";
import { StillsoStore } from "../../src/langgraph.ts";
import { PYTHON } from "../support/command.ts";
import { scratchFile } from "../support/scratch.ts";

const NAMESPACES = [
  ["a"],
  ["A"],
  ["a", "b"],
  ["a/b"],
  ["ab"],
  ["a", "b", "c"],
  ["john_doe"],
  ["john-doe"],
  [" ", "50%"],
];
const KEYS = ["k", "K", " k", "", "é", "e\u0301", "a_b", "a-b", "%4B", "鍵"];
const FILTERS = [
  undefined,
  { n: 2 },
  { tag: "x", n: { $gte: 1, $lt: 3 } },
  { n: { $gt: 0, $lte: 2 } },
  { tag: { $ne: "x" }, n: { $eq: 1 } },
  { tag: { $in: ["x", " y"] } },
  { n: { $nin: [0, 1] } },
  { nested: { deep: [1, null] } },
];

const plain = (item) => item && { namespace: item.namespace, key: item.key, value: item.value };
const asSet = (items) => items.map((item) => JSON.stringify(plain(item))).sort();

test("random operations give the answers of LangGraph's own store", async () => {
  let seed = 7;
  const pick = (from) => {
    seed = (seed * 48271) % 2147483647;
    return from[seed % from.length];
  };
  const stores = [new StillsoStore(await Memory.open()), new InMemoryStore()];
  const agree = async (ask, shape) => assert.deepEqual(...(await Promise.all(stores.map(ask))).map(shape), String(ask));
  // LangGraph's store goes on listing a namespace that was emptied.
  for (const namespace of NAMESPACES) await agree((store) => store.put(namespace, "kept", {}), String);

  for (let step = 0; step < 200; step++) {
    const [namespace, key, filter] = [pick(NAMESPACES), pick(KEYS), pick(FILTERS)];
    const value = { tag: pick(["x", " y", "z"]), n: pick([0, 1, 2, 3]), nested: { deep: [1, null] } };
    const change = pick([value, value, value, null]);
    await agree((store) => (change ? store.put(namespace, key, change) : store.delete(namespace, key)), String);

    const [asked, askedKey] = [pick(NAMESPACES), pick(KEYS)];
    await agree((store) => store.get(asked, askedKey), plain);
    const prefix = asked.slice(0, pick([0, 1, 2]));
    await agree((store) => store.search(prefix, { filter, limit: 1000, query: step % 3 ? undefined : "x" }), asSet);
    const listing = { prefix: pick([undefined, prefix, ["*", "b"]]), suffix: pick([undefined, ["b"], ["b", "*"]]) };
    const page = { maxDepth: pick([undefined, 1, 2]), limit: pick([2, 100]), offset: pick([0, 1]) };
    await agree(
      (store) => store.listNamespaces({ ...listing, ...page }),
      (found) => found,
    );
  }
  await agree(
    (store) => store.search(["john_doe"], { offset: 1, limit: 3 }),
    (found) => found.map(plain),
  );
});

test("a put is a revision with history, and a delete leaves no text in the files", async (t) => {
  const db = scratchFile(t);
  const memory = await Memory.open(db);
  const store = new StillsoStore(memory);
  await store.put(["ana"], "home", { city: "Lisbon" });
  await store.put(["omar"], "home", { city: "Nairobi" });
  const first = await store.get(["ana"], "home");
  await store.put(["ana"], "home", { city: "Berlin" });
  assert.deepEqual((await store.get(["ana"], "home")).createdAt, first.createdAt);
  const { changes } = await memory.history("home", "value", { scope: "ana" });
  assert.deepEqual(
    changes.map((change) => change.value),
    ['{"city":"Lisbon"}', '{"city":"Berlin"}'],
  );

  await store.delete(["ana"], "home");
  const bytes = readdirSync(dirname(db))
    .map((name) => readFileSync(join(dirname(db), name), "latin1"))
    .join();
  assert.match(bytes, /Nairobi/);
  assert.doesNotMatch(bytes, /Lisbon|Berlin/i);
  await store.put(["ana"], "home", { city: "Berlin" });
  assert.deepEqual((await store.get(["ana"], "home")).value, { city: "Berlin" });
  await memory.close();
});

test("a query ranks the indexed text in any language, with no embedder", async () => {
  const store = new StillsoStore(await Memory.open());
  await store.put(["u"], "1", { note: "Likes hiking" });
  await store.put(["u"], "2", { note: "Lives by the sea", hidden: "東京" }, ["note"]);
  await store.put(["u"], "3", { note: "東京に住んでいます" });
  const found = await store.search(["u"], { query: "東京" });
  assert.deepEqual(
    found.map((item) => [item.key, item.score > 0]),
    [
      ["3", true],
      ["1", false],
      ["2", false],
    ],
  );
  await store.put(["u"], "2", { note: "Lives by the sea", hidden: "Oslo" }, ["note"]);
  assert.deepEqual(
    (await store.search(["u"], { query: "sea" })).map((item) => item.value.hidden),
    ["Oslo", undefined, undefined],
  );
});

test("concurrent puts leave one item, and a bounded handle keeps to its scope", async () => {
  const memory = await Memory.open();
  const [acme, other] = ["acme", "other"].map((scope) => new StillsoStore(memory.view({ scopes: [scope] })));
  await Promise.all([1, 2, 3].flatMap((n) => [acme.put(["u"], "k", { n }), other.put(["u"], "k", { n: -n })]));
  assert.deepEqual((await acme.search([])).map(plain), [{ namespace: ["u"], key: "k", value: { n: 3 } }]);
  assert.throws(() => new StillsoStore(memory.view({ actor: "agent:x" })), { code: "forbidden" });
});

test("a graph's nodes use it", async () => {
  const graph = new StateGraph(Annotation.Root({ visits: Annotation() }))
    .addNode("count", async (_, { store }) => {
      const visits = ((await store.get(["site"], "visits"))?.value.n ?? 0) + 1;
      await store.put(["site"], "visits", { n: visits });
      return { visits };
    })
    .addEdge(START, "count")
    .compile({ store: new StillsoStore(await Memory.open()) });
  await graph.invoke({});
  assert.deepEqual(await graph.invoke({}), { visits: 2 });
});

test("Python reads these items, and its revisions are read here", async (t) => {
  const db = scratchFile(t);
  const memory = await Memory.open(db);
  t.after(() => memory.close());
  const store = new StillsoStore(memory);
  const places = [...NAMESPACES, ["no\u00a0break", "\ufeff\u2028é"]].flatMap((namespace) =>
    KEYS.map((key) => ({ namespace, key })),
  );
  await store.batch(places.map((place) => ({ ...place, value: { from: "JS 🙂" } })));
  const program = `
import json, sys
from stillso import Memory
from stillso.langgraph import StillsoStore
with Memory.open(sys.argv[1]) as memory:
    store = StillsoStore(memory)
    for place in json.load(sys.stdin.buffer):
        namespace, key = tuple(place["namespace"]), place["key"]
        store.put(namespace, key, {**store.get(namespace, key).value, "and": "Python"})
`;
  execFileSync(PYTHON, ["-c", program, db], { input: JSON.stringify(places) });
  const expected = places.map((place) => ({ ...place, value: { from: "JS 🙂", and: "Python" } }));
  assert.deepEqual(asSet(await store.search([], { limit: 1000 })), asSet(expected));
});
