import { DurableObject } from "cloudflare:workers";
import { Memory, StillsoError } from "stillso";
import { DurableObjectStore } from "stillso/durable-object";
import { checkStore } from "stillso/testing";
import { job } from "./job.mjs";

export class Keeper extends DurableObject {
  job() {
    return job({ Memory, StillsoError }, () => new DurableObjectStore(this.ctx.storage));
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
