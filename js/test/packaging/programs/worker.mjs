import { DurableObject } from "cloudflare:workers";
import { Memory, StillsoError } from "stillso";
import { DurableObjectStore } from "stillso/durable-object";
import { checkStore } from "stillso/testing";
import { job } from "./job.mjs";

export class Keeper extends DurableObject {
  job() {
    return job({ Memory, StillsoError }, () => new DurableObjectStore(this.ctx.storage));
  }

  async disk() {
    const memory = await Memory.open(new DurableObjectStore(this.ctx.storage));
    await memory.remember("This is kept");
    const notes = Array.from({ length: 300 }, (_, number) => ({ text: `${number} ${"filler ".repeat(300)}` }));
    await memory.space("user").rememberMany(notes);
    const before = this.ctx.storage.sql.databaseSize;
    await memory.dropSpace("user");
    const after = this.ctx.storage.sql.databaseSize;
    return after < before / 10 && (await memory.verifyStore()).ok ? "ok" : `${before} bytes, and then ${after}`;
  }

  async kit() {
    await checkStore(() => new DurableObjectStore(this.ctx.storage));
    return "ok";
  }
}

export default {
  async fetch(request, env) {
    const name = new URL(request.url).pathname.slice(1);
    return new Response(await env.KEEPER.get(env.KEEPER.idFromName(name))[name]().catch(String));
  },
};
