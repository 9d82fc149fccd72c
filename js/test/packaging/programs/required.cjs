const assert = require("node:assert/strict");
const stillso = require("stillso");
const { SqliteStore } = require("stillso/sqlite");

async function main() {
  const { job } = await import("./job.mjs");
  const imported = await import("stillso");
  assert(new stillso.StillsoError("invalid", "") instanceof imported.StillsoError);
  console.log(await job(stillso, () => new SqliteStore(process.argv[2])));
}

main();
