// The flags that name a model or an embedder behind an OpenAI-compatible endpoint. With none, nothing is called.

import { type Command, Option } from "commander";
import { OpenAIEmbedder } from "../embedders.ts";
import { invalid } from "../errors.ts";
import type { Embedder, Model } from "../index.ts";
import { openAIModel } from "../models.ts";

type Role = "model" | "embedder";

export interface EndpointFlags {
  model?: string;
  modelUrl?: string;
  embedder?: string;
  embedderUrl?: string;
}

/** A key comes only from the environment, since other users of the machine can read a command line. */
export function addEndpoint(command: Command, role: Role, purpose: string): void {
  const variable = `STILLSO_${role.toUpperCase()}`;
  command
    .addOption(new Option(`--${role} <name>`, purpose).env(variable))
    .addOption(
      new Option(`--${role}-url <url>`, `Its endpoint. A key goes in ${variable}_KEY.`).env(`${variable}_URL`),
    );
}

function endpoint(role: Role, baseUrl: string | undefined): { baseUrl: string; apiKey: string | undefined } {
  const help = `add --${role}-url with an OpenAI-compatible endpoint, such as http://localhost:11434/v1`;
  if (!baseUrl) throw invalid(`${role}_url`, `the ${role} has no address`, help);
  return { baseUrl, apiKey: process.env[`STILLSO_${role.toUpperCase()}_KEY`] };
}

export function modelOf({ model, modelUrl }: EndpointFlags): Model | undefined {
  return model ? openAIModel(model, endpoint("model", modelUrl)) : undefined;
}

export function embedderOf({ embedder, embedderUrl }: EndpointFlags): Embedder | "local" | undefined {
  if (embedder === "local" && !embedderUrl) return embedder;
  return embedder ? new OpenAIEmbedder(embedder, endpoint("embedder", embedderUrl)) : undefined;
}
