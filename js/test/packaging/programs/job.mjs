// The main job, as every runtime must do it. It returns "ok", or throws.

function expect(found, wanted) {
  if (found !== wanted) throw new Error(`expected ${wanted}, found ${found}`);
}

/** `target` gives what to open, each time that it is called. */
export async function job({ Memory, StillsoError }, target) {
  let now = new Date("2026-03-02");
  const key = { subject: "payments", attribute: "write path" };
  let memory = await Memory.open(target(), { clock: () => now });
  await memory.remember("Payments writes use path B", { ...key, value: "B", validFrom: "2026-03-01" });
  now = new Date("2026-06-16");
  expect((await memory.check(key.subject, key.attribute)).status, "stale");
  await memory.remember("Payments writes use path C", { ...key, value: "C", validFrom: "2026-06-15" });
  await memory.close();

  memory = await Memory.open(target(), { clock: () => now });
  expect((await memory.check(key.subject, key.attribute)).require(), "C");
  expect((await memory.recall("which path do payments use?")).text.includes("path C"), true);
  expect(await memory.confirm("nothing").catch((error) => error instanceof StillsoError && error.code), "not_found");
  await memory.close();
  return "ok";
}
