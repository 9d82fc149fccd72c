// LangGraph: a graph keeps a user's city in its store, and the earlier city stays in the history.

import assert from "node:assert/strict";
import { Annotation, START, StateGraph } from "@langchain/langgraph";
import { Memory } from "stillso";
import { StillsoStore } from "stillso/langgraph";

const memory = await Memory.open();
const store = new StillsoStore(memory);

const graph = new StateGraph(Annotation.Root({ city: Annotation<string>() }))
  .addNode("save", async ({ city }, config) => {
    await config.store?.put(["users", "ana"], "home", { city });
    return {};
  })
  .addEdge(START, "save")
  .compile({ store });

await graph.invoke({ city: "Lisbon" });
await graph.invoke({ city: "Berlin" });

assert.deepEqual((await store.get(["users", "ana"], "home"))?.value, { city: "Berlin" });
const { changes } = await memory.history("home", "value", { scope: "users/ana" });
for (const change of changes) console.log(change.recordedAt.toISOString(), change.value);
assert.equal(changes.length, 2);
