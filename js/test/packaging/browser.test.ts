// The packed tarball in Chromium, on IndexedDB: through Vite, and with no bundler.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { launchChromium } from "../support/chromium.ts";
import { Project, tool } from "./project.ts";

const project = await Project.install();
const server = createServer(async ({ url }, response) => {
  const body = await readFile(project.path(url)).catch(() => undefined);
  response.writeHead(body ? 200 : 404, { "content-type": url.endsWith("html") ? "text/html" : "text/javascript" });
  response.end(body);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const browser = await launchChromium();
after(() => Promise.all([browser.close(), server.close()]));

/** Tabs that share one origin's storage. */
async function tabs(count, url = `http://127.0.0.1:${server.address().port}/plain.html`) {
  const context = await browser.newContext();
  const pages = await Promise.all(Array.from({ length: count }, () => context.newPage()));
  for (const page of pages) await page.goto(url);
  return pages;
}

test("a Vite build does the job, with no warning about Node's modules", async () => {
  const { stderr } = await project.run(tool("vite"), "build", "vite", "--base", "./");
  assert.doesNotMatch(stderr, /externalized/);
  const [page] = await tabs(1, `http://127.0.0.1:${server.address().port}/vite/dist/index.html`);
  assert.equal(await page.evaluate("job()"), "ok");
});

test("so does Vite's development server", async (t) => {
  const url = await project.serve(t, /(http:\/\/127\S+)/, tool("vite"), "vite", "--host", "127.0.0.1");
  const [page] = await tabs(1, url);
  assert.equal(await page.evaluate("job()"), "ok");
});

test("a page with no bundler does the job, and IndexedDB keeps the store contract", async () => {
  const [page] = await tabs(1);
  assert.equal(await page.evaluate("job()"), "ok");
  await page.evaluate("checkStore(() => new IndexedDbStore('kit'))");
});

test("tabs that write at once lose nothing, and see each other's erasures", async () => {
  const pages = await tabs(3);
  const write = async (tab) => {
    window.memory = await Memory.open("shared");
    for (let count = 0; count < 15; count++) await memory.remember(`note ${count}`, { id: `${tab}-${count}` });
  };
  await Promise.all(pages.map((page, tab) => page.evaluate(write, tab)));
  const count = "memory.list({ limit: 100 }).then(({ records }) => records.length)";
  for (const page of pages) assert.equal(await page.evaluate(count), 45);
  await pages[0].evaluate("memory.erase({ ids: ['1-1'] })");
  assert.equal(await pages[1].evaluate(count), 44);
  assert.equal((await pages[2].evaluate("memory.verifyStore()")).ok, true);
});

test("a tab notices that another has deleted the database", async () => {
  const [first, second] = await tabs(2);
  await first.evaluate("Memory.open('gone').then((opened) => (window.memory = opened).remember('a note'))");
  await second.evaluate("new Promise((done) => { indexedDB.deleteDatabase('gone').onsuccess = () => done(); })");
  assert.equal(await first.evaluate("memory.recall('note').catch((error) => error.code)"), "corrupt");
});

test("someone else's database, or a newer one, is refused untouched", async () => {
  const [page] = await tabs(1);
  const attempt = async ([name, version, tables]) => {
    const making = indexedDB.open(name, version);
    making.onupgradeneeded = () => tables.map((table) => making.result.createObjectStore(table));
    await new Promise((done) => making.addEventListener("success", done));
    const code = await Memory.open(name).catch((error) => error.code);
    return [code, (await indexedDB.databases()).find((each) => each.name === name).version];
  };
  assert.deepEqual(await page.evaluate(attempt, ["theirs", 1, ["todos"]]), ["corrupt", 1]);
  const ours = ["stillso_spaces", "stillso_log", "stillso_side"];
  assert.deepEqual(await page.evaluate(attempt, ["newer", 2, ours]), ["newer_format", 2]);
});
