// `stillso/transformers`: the embedder for a local model. It needs `npm install @huggingface/transformers`.

// @ts-expect-error The package is large, so it is installed only for the tests that run the model.
import { pipeline } from "@huggingface/transformers";
import type { Embedder } from "./host/effects.ts";
import { refuseUnknown } from "./unknown-options.ts";

export interface TransformersEmbedderOptions {
  /** Stored with the vectors. By default the model's id; give another to share vectors with a copy of the model. */
  name?: string | undefined;
  /** How the model's tokens become one vector: see its card. `mean` by default. */
  pooling?: "mean" | "cls" | undefined;
  /** Put before each query, for a model that expects one, such as `query: `. */
  queryPrefix?: string | undefined;
  documentPrefix?: string | undefined;
  /** Whether it may be given the text of sensitive records. */
  sensitive?: boolean | undefined;
  /** Passed to `pipeline`: `dtype`, `device`, `cache_dir` and so on. */
  pipelineOptions?: Record<string, unknown> | undefined;
}

type Extractor = (texts: string[], options: object) => Promise<{ tolist(): number[][] }>;

/** Texts are padded to the longest of their batch, so small batches are quicker and need less memory. */
const BATCH_TEXTS = 16;

/** Embeds in this process, with transformers.js. The model is downloaded on first use, unless it is a local folder. */
export class TransformersEmbedder implements Embedder {
  readonly name: string;
  readonly sensitive: boolean;
  readonly #model: string;
  readonly #options: TransformersEmbedderOptions;
  #extractor: Promise<Extractor> | undefined;

  constructor(model = "Xenova/all-MiniLM-L6-v2", options: TransformersEmbedderOptions = {}) {
    refuseUnknown(options, ["name", "pooling", "queryPrefix", "documentPrefix", "sensitive", "pipelineOptions"]);
    this.name = options.name ?? model;
    this.sensitive = options.sensitive ?? false;
    this.#model = model;
    this.#options = options;
  }

  async embed(texts: string[], role: "query" | "document"): Promise<number[][]> {
    const { pooling = "mean", queryPrefix, documentPrefix } = this.#options;
    const prefix = (role === "query" ? queryPrefix : documentPrefix) ?? "";
    this.#extractor ??= this.#load();
    const extract = await this.#extractor;
    const vectors: number[][] = [];
    for (let start = 0; start < texts.length; start += BATCH_TEXTS) {
      const batch = texts.slice(start, start + BATCH_TEXTS).map((text) => prefix + text);
      vectors.push(...(await extract(batch, { pooling, normalize: true })).tolist());
    }
    return vectors;
  }

  #load(): Promise<Extractor> {
    const options = { dtype: "fp32", ...this.#options.pipelineOptions };
    return pipeline("feature-extraction", this.#model, options).catch((error: unknown) => {
      // A failed download is tried again by the next call.
      this.#extractor = undefined;
      throw error;
    });
  }
}
