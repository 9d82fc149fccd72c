import { Memory, StillsoError } from "stillso";
import { job } from "../../../job.mjs";

export async function POST(request) {
  const target = await request.text();
  return new Response(await job({ Memory, StillsoError }, () => target));
}
