// Makes the calls that the input lists for each file, and prints their answers. Each call's seed is its number.

import { json } from "node:stream/consumers";
import { seeds } from "../../src/host/core.ts";
import { Memory, StillsoError } from "../../src/index.ts";

const files = [];
for (const [path, calls] of Object.entries(await json(process.stdin))) {
  const answers = [];
  let now = new Date("2026-01-01");
  seeds.next = () => new Uint8Array(new Uint32Array([answers.length, 0, 0, 0]).buffer);
  const memory = await Memory.open(path, { clock: () => now });
  for (const [space, at, view, op, args] of calls) {
    now = new Date(at);
    try {
      answers.push(await memory.space(space).view(view).call(op, args));
    } catch (error) {
      if (!(error instanceof StillsoError)) throw error;
      answers.push({ code: error.code, message: error.message, path: error.path ?? null, help: error.help ?? null });
    }
  }
  await memory.close();
  files.push(answers);
}
console.log(JSON.stringify(files));
