// The page's two servers, each as a real process on a store that holds the playground's sample.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { OWNER, writeSample } from "../../page/playground/sample.ts";
import { Memory } from "../../src/index.ts";
import { MAIN, PYTHON } from "../support/command.ts";
import { scratchFile } from "../support/scratch.ts";

const TEAM_APP = fileURLToPath(new URL("team_app.py", import.meta.url));

export async function sampleStore(t) {
  const db = scratchFile(t);
  const clock = { daysAgo: 0 };
  const memory = await Memory.open(db, { clock: () => new Date(Date.now() - clock.daysAgo * 86_400_000) });
  t.after(() => memory.close());
  await writeSample(memory, clock);
  return { db, memory };
}

/** An OpenAI-compatible endpoint that understands one sentence, and finds no change in any other. */
async function scriptedModel(t) {
  const server = createServer(async (request, response) => {
    const prompt = JSON.parse(Buffer.concat(await request.toArray())).messages[0].content;
    const rule = Number(/\d+/.exec(prompt.split("\n").find((line) => line.includes("Monday to")) ?? ""));
    const edits = prompt.includes("no longer deliver on Fridays")
      ? [{ action: "change", rule, value: "Monday to Thursday" }]
      : [];
    response.end(JSON.stringify({ choices: [{ message: { content: JSON.stringify({ edits }) } }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/v1`;
}

async function firstLine(t, program, args) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"] });
  t.after(() => child.kill("SIGKILL"));
  for await (const line of createInterface(child.stdout)) return line;
  throw new Error(`the server ended without giving its address: ${await child.stderr.toArray()}`);
}

/** Each starts a server for one person, and gives the page's address. */
export const SERVERS = {
  async "stillso serve"(t, db, actor = OWNER) {
    const model = ["--model", "scripted", "--model-url", await scriptedModel(t)];
    return firstLine(t, process.execPath, [MAIN, "serve", "--db", db, "--as", actor, ...model]);
  },
  async "the ASGI app"(t, db, actor = OWNER) {
    const settings = { db, logins: { known: actor }, modelUrl: await scriptedModel(t) };
    return `http://127.0.0.1:${await firstLine(t, PYTHON, [TEAM_APP, JSON.stringify(settings)])}/review/?token=known`;
  },
};
