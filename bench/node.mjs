// The measurements that need Node. `node node.mjs JOB WORKLOAD ARGUMENT...` prints the job's answer as JSON.

import { readFileSync } from "node:fs";
import MiniSearch from "minisearch";
import { Memory } from "../js/dist/index.js";

// As in workload.py and report.py.
const LIMIT = 10;
const DIMENSIONS = 384;
const WARM_UPS = 3;
const MS_PER_MEDIAN = 700;

const [job, workloadFile, ...parameters] = process.argv.slice(2);
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const { queries, recordsFile } = readJson(workloadFile);

const randomEmbedder = {
  name: "random",
  embed: (texts) => texts.map(() => new Float32Array(DIMENSIONS).map(() => Math.random() - 0.38)),
};
const miniSearchOptions = { fields: ["text"], storeFields: ["text", "scope"] };

const recall = (memory, [text, scope]) => memory.recall(text, { limit: LIMIT, scopes: scope ? [scope] : undefined });
const search = (index, [text, scope]) =>
  index.search(text, scope ? { filter: (hit) => hit.scope === scope } : {}).slice(0, LIMIT);

function loadMiniSearch() {
  const index = new MiniSearch(miniSearchOptions);
  index.addAll(readJson(recordsFile).map(([scope, , text], id) => ({ id, text, scope })));
  return index;
}

async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function medians(work) {
  const byName = {};
  for (const [name, set] of Object.entries(queries)) {
    for (const query of set.slice(0, WARM_UPS)) await work(query);
    const times = [];
    while (times.reduce((sum, time) => sum + time, 0) < MS_PER_MEDIAN) {
      for (const query of set) times.push(await milliseconds(() => work(query)));
    }
    byName[name] = times.sort((a, b) => a - b)[times.length >> 1];
  }
  return byName;
}

const jobs = {
  async recall(path, vectors) {
    const memory = await Memory.open(path, vectors ? { embedder: randomEmbedder } : {});
    return medians((query) => recall(memory, query));
  },
  minisearch() {
    const index = loadMiniSearch();
    return medians((query) => search(index, query));
  },
  async firstRecall(path, number) {
    await (await Memory.open(":memory:")).close();
    return milliseconds(async () => recall(await Memory.open(path), queries["common words"][Number(number)]));
  },
  async countTokens(path) {
    const { countTokens } = await import("gpt-tokenizer/encoding/o200k_base");
    return readJson(path).map((text) => countTokens(text));
  },
};

console.log(JSON.stringify((await jobs[job](...parameters)) ?? null));
