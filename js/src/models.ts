// `stillso/models`: the model adapter for any endpoint that speaks OpenAI's chat completions API.

import { invalid } from "./errors.ts";
import type { Model } from "./host/effects.ts";
import { endpoint, postJson } from "./http.ts";

export interface OpenAIModelOptions {
  /** By default, OpenAI's own. */
  baseUrl?: string | undefined;
  /** Sent as a bearer token. It is never read from the environment. */
  apiKey?: string | undefined;
  headers?: Record<string, string> | undefined;
  /** More fields for each request, such as `temperature`. They win over the adapter's own. */
  body?: Record<string, unknown> | undefined;
  /** Two minutes by default. */
  timeoutMs?: number | undefined;
}

/** Asks OpenAI, Ollama, llama.cpp, vLLM or the like. It does not retry: work that fails waits for `resume`. */
export function openAIModel(model: string, options: OpenAIModelOptions = {}): Model {
  if (typeof model !== "string") throw invalid("model", "expected a model's name");
  const url = endpoint(options.baseUrl ?? "https://api.openai.com/v1", "chat/completions");
  const request = { ...options, timeoutMs: options.timeoutMs ?? 120_000 };
  return async (prompt, schema) => {
    const body = {
      model,
      messages: [{ role: "user", content: prompt }],
      response_format: { type: "json_schema", json_schema: { name: "answer", strict: true, schema } },
      ...options.body,
    };
    const message = Object(await postJson(url, body, request)).choices?.[0]?.message;
    if (!message) throw new Error("the endpoint's answer has no message");
    // The core reads the JSON in this text, and reports it if there is none.
    return message.content ?? message.refusal;
  };
}
