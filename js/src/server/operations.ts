// The route of each operation: `POST /v1/NAME`.

import { invalid } from "../errors.ts";
import { type OperationSchema, operations } from "../generated/schemas.ts";
import type { ExportArgs, Memory, Model, StillsoError } from "../public.ts";
import { bodyJson, queryArguments } from "./arguments.ts";
import type { Limits } from "./limits.ts";
import { Failure, type Incoming, json, type Reply, reply } from "./messages.ts";
import type { Caller } from "./tokens.ts";

/** The host's operations that stay in their own space. Any other, such as `spaces`, is for a token that names none. */
const HOST_IN_ONE_SPACE = ["export", "reembed"];
const EXPORT_CHUNK_LENGTH = 1 << 16;

/** The core refuses the name, and suggests the nearest. */
async function refuseOperation(memory: Memory, op: string): Promise<never> {
  const { code, message, path, help }: StillsoError = await memory.call<never>(op).catch((error) => error);
  throw new Failure(code, message, { path, help, status: 404 });
}

export function serveOperation(
  op: string,
  request: Incoming,
  { memory, reachesAllSpaces }: Caller,
  limits: Limits,
  model: Model | undefined,
): Promise<Reply> {
  if (!Object.hasOwn(operations, op)) return refuseOperation(memory, op);
  const { permit, input } = operations[op] as OperationSchema;
  if (permit === "host" && !reachesAllSpaces && !HOST_IN_ONE_SPACE.includes(op)) {
    throw new Failure("forbidden", `\`${op}\` reaches other spaces`, {
      help: "use a host's token that names no space",
    });
  }
  const inQuery = queryArguments(request.query, op === "import" ? input.properties : {});
  return limits.withBody(memory, request, async (chunks) => {
    if (op === "import") return json(await memory.callForText(op, inQuery, { model, input: chunks }));
    const args = bodyJson(chunks);
    if (typeof args !== "object" || args === null) throw invalid(null, "expected an object");
    if (op === "export") return serveExport(memory, args, request, limits);
    return json(await memory.callForText(op, args, { model }));
  });
}

async function serveExport(memory: Memory, args: ExportArgs, request: Incoming, limits: Limits): Promise<Reply> {
  const closeStream = limits.openStream(memory);
  const lines = memory.exportLines(args);
  const end = (): void => {
    closeStream();
    lines.return().catch(() => {});
  };
  // A refusal comes with the first line, while the status can still say so.
  const first = await lines.next().catch((error: unknown) => {
    end();
    throw error;
  });
  const { signal } = request.details();
  signal.addEventListener("abort", end);
  if (signal.aborted) end();

  async function* chunks(): AsyncGenerator<string> {
    try {
      let chunk = first.done ? "" : `${first.value}\n`;
      for await (const line of lines) {
        chunk += `${line}\n`;
        if (chunk.length < EXPORT_CHUNK_LENGTH) continue;
        yield chunk;
        chunk = "";
      }
      yield chunk;
    } finally {
      end();
    }
  }
  return reply("application/x-ndjson", chunks());
}
