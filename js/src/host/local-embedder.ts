// What `embedder: "local"` stands for: MiniLM, in this process.

import { StillsoError } from "../errors.ts";
import type { Embedder } from "./effects.ts";

/** It is a variable so that no bundler follows it to a package that may not be installed. */
const MODULE: string = "stillso/transformers";
/** The pip package stores its vectors under this name too, so either can open the other's file. */
const NAME = "sentence-transformers/all-MiniLM-L6-v2";

export async function localEmbedder(): Promise<Embedder> {
  try {
    const { TransformersEmbedder } = await import(/* webpackIgnore: true */ /* @vite-ignore */ MODULE);
    return new TransformersEmbedder(undefined, { name: NAME });
  } catch (cause) {
    throw new StillsoError("invalid", "the local embedder needs @huggingface/transformers, which could not be loaded", {
      path: "embedder",
      help: "run `npm install @huggingface/transformers`",
      cause,
    });
  }
}
