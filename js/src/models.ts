// `stillso/models`: the model adapter for any endpoint that speaks OpenAI's chat completions API.

import { invalid } from "./errors.ts";
import type { Model } from "./host/effects.ts";
import { ENDPOINT_OPTIONS, endpoint, postJson } from "./http.ts";
import { refuseUnknown } from "./unknown-options.ts";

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

/** The reasons for which OpenAI, OpenRouter, Mistral, vLLM and DeepSeek stop a model before it has answered. */
const UNFINISHED = ["length", "error", "content_filter", "model_length", "abort", "insufficient_system_resource"];

/** Some endpoints give a list of parts, of which some may be reasoning. */
function textOf(content: unknown): unknown {
  if (!Array.isArray(content)) return content;
  let all = "";
  for (const part of content) {
    const { type = "text", text } = typeof part === "string" ? { text: part } : Object(part);
    if ((type === "text" || type === "output_text") && typeof text === "string") all += text;
  }
  return all;
}

/** Asks OpenAI, Ollama, llama.cpp, vLLM or the like. It does not retry: work that fails waits for `resume`. */
export function openAIModel(model: string, options: OpenAIModelOptions = {}): Model {
  if (typeof model !== "string") throw invalid("model", "expected a model's name");
  refuseUnknown(options, [...ENDPOINT_OPTIONS, "body"]);
  const url = endpoint(options.baseUrl ?? "https://api.openai.com/v1", "chat/completions");
  const request = { ...options, timeoutMs: options.timeoutMs ?? 120_000 };
  const ask: Model = async (prompt, schema) => {
    const body = {
      model,
      messages: [{ role: "user", content: prompt }],
      response_format: { type: "json_schema", json_schema: { name: "answer", strict: true, schema } },
      ...options.body,
    };
    const { message, finish_reason: reason } = Object(Object(await postJson(url, body, request)).choices?.[0]);
    if (UNFINISHED.includes(reason)) {
      // An error defers the work, where half an answer would count as the model's last word.
      const advice = reason.includes("length") ? ": allow it more tokens, in `body` or on the server" : "";
      throw new Error(`the answer was cut short, with finish_reason ${reason}${advice}`);
    }
    if (!message) throw new Error("the endpoint's answer has no message");
    // The core reads the JSON in this text, and reports it if there is none.
    return textOf(message.content) || message.refusal;
  };
  return Object.assign(ask, { modelName: model, providerName: "openai" });
}
