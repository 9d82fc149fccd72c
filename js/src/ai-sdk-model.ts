// The model adapter for the Vercel AI SDK.

import { generateText, type JSONSchema7, jsonSchema, type LanguageModel, NoObjectGeneratedError, Output } from "ai";
import type { Model } from "./host/effects.ts";

type Settings = Pick<
  Parameters<typeof generateText>[0],
  "temperature" | "maxOutputTokens" | "maxRetries" | "providerOptions" | "timeout"
>;

/** Makes one of the AI SDK's language models the `model` of `ingest`, `draft` and the other helpers. */
export function aiSdkModel(model: LanguageModel, settings: Settings = {}): Model {
  return async (prompt, schema) => {
    try {
      const output = Output.object({ schema: jsonSchema(schema as JSONSchema7) });
      return (await generateText({ ...settings, model, prompt, output })).text;
    } catch (error) {
      // A bad answer is for the core to report. Thrown, it would count as an outage, and be asked for again.
      if (NoObjectGeneratedError.isInstance(error)) return error.text;
      throw error;
    }
  };
}
