// Usage: writer.mjs TARGET NAME COUNT [UID]. Writes records, and prints each id once it is acknowledged.

import { writeSync } from "node:fs";
import { Memory } from "stillso";

const [target, name, count, user] = process.argv.slice(2);
if (user) {
  // Everything is loaded while the checkout can still be read.
  await (await Memory.open(`${target}.warm-up`)).close();
  process.setuid(Number(user));
}
try {
  const memory = await Memory.open(target);
  for (let number = 0; number < Number(count); number++) {
    const { id } = await memory.remember(`note ${number} ${"of some length ".repeat(50)}`, { id: `${name}-${number}` });
    writeSync(1, `${id}\n`);
  }
  await memory.close();
} catch (error) {
  writeSync(2, `${error.code}: ${error.message}`);
}
