import { type Bundle, Memory, type Status, StillsoError } from "stillso";
import { OpenAIEmbedder } from "stillso/embedders";
import { SqliteStore } from "stillso/sqlite";

export async function typed(): Promise<[Status, Bundle, Date | undefined]> {
  await using memory = await Memory.open(new SqliteStore("memory.db"), { embedder: new OpenAIEmbedder("model") });
  await memory
    .remember("text", { validFrom: new Date() })
    .catch((error) => error instanceof StillsoError && error.code);
  // @ts-expect-error A misspelt field.
  await memory.remember("text", { validFrm: "2026" });
  const bundle = await memory.view({ actor: "agent:a" }).recall("query");
  return [(await memory.check("subject", "attribute")).status, bundle, bundle.evidence[0]?.recordedAt];
}
