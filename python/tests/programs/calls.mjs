// Arguments: TARGET NOW. Makes the calls that the input lists, and prints their answers.

import { json } from "node:stream/consumers";
import { Memory } from "stillso";

const [target, now] = process.argv.slice(1);
const memory = await Memory.open(target, { clock: () => new Date(now) });
const answers = [];
for (const [op, args] of await json(process.stdin)) answers.push(await memory.call(op, args));
await memory.close();
console.log(JSON.stringify(answers));
