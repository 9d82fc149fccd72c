// `stillso/embedders`: the embedder for any endpoint that speaks OpenAI's embeddings API.

import { invalid } from "./errors.ts";
import type { Embedder } from "./host/effects.ts";
import { ENDPOINT_OPTIONS, endpoint, postJson } from "./http.ts";
import { refuseUnknown } from "./unknown-options.ts";

export interface OpenAIEmbedderOptions {
  /** By default, OpenAI's own. */
  baseUrl?: string | undefined;
  /** Sent as a bearer token. It is never read from the environment. */
  apiKey?: string | undefined;
  headers?: Record<string, string> | undefined;
  /** Asks for shorter vectors, from a model that offers them. */
  dimensions?: number | undefined;
  /** Put before each query, for a model that expects one, such as `query: `. */
  queryPrefix?: string | undefined;
  documentPrefix?: string | undefined;
  /** 30 seconds by default. */
  timeoutMs?: number | undefined;
  /** Whether the endpoint may be sent the text of sensitive records. */
  sensitive?: boolean | undefined;
}

// OpenAI takes 8,192 tokens in one text and 300,000 in one request, and a token is at least one byte.
const TEXT_BYTES = 8000;
const TEXTS_PER_REQUEST = 32;

function shortened(text: string): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(TEXT_BYTES)).read);
}

/** Embeds with OpenAI, Ollama, llama.cpp, vLLM or the like. It embeds the first 8,000 bytes of a longer text. */
export class OpenAIEmbedder implements Embedder {
  readonly name: string;
  readonly sensitive: boolean;
  readonly #model: string;
  readonly #url: string;
  readonly #options: OpenAIEmbedderOptions;

  constructor(model: string, options: OpenAIEmbedderOptions = {}) {
    if (typeof model !== "string") throw invalid("model", "expected a model's name, such as text-embedding-3-small");
    refuseUnknown(options, [...ENDPOINT_OPTIONS, "dimensions", "queryPrefix", "documentPrefix", "sensitive"]);
    this.name = options.dimensions ? `${model}@${options.dimensions}` : model;
    this.sensitive = options.sensitive ?? false;
    this.#model = model;
    this.#url = endpoint(options.baseUrl ?? "https://api.openai.com/v1", "embeddings");
    this.#options = { ...options, timeoutMs: options.timeoutMs ?? 30_000 };
  }

  async embed(texts: string[], role: "query" | "document"): Promise<number[][]> {
    const { dimensions, queryPrefix, documentPrefix } = this.#options;
    const prefix = (role === "query" ? queryPrefix : documentPrefix) ?? "";
    const vectors: number[][] = [];
    for (let start = 0; start < texts.length; start += TEXTS_PER_REQUEST) {
      const input = texts.slice(start, start + TEXTS_PER_REQUEST).map((text) => shortened(prefix + text));
      const { data } = Object(await postJson(this.#url, { model: this.#model, input, dimensions }, this.#options));
      if (!Array.isArray(data)) throw new Error("the endpoint's answer has no list of embeddings");
      vectors.push(...data.sort((a, b) => a.index - b.index).map((item) => item.embedding));
    }
    return vectors;
  }
}
