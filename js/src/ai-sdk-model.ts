// The model adapter for the Vercel AI SDK.

import { generateText, type JSONSchema7, jsonSchema, type LanguageModel, NoObjectGeneratedError, Output } from "ai";
import type { Model } from "./host/effects.ts";
import { refuseUnknown } from "./unknown-options.ts";

type Settings = Pick<
  Parameters<typeof generateText>[0],
  "temperature" | "maxOutputTokens" | "maxRetries" | "providerOptions" | "timeout"
>;

/** Plain JavaScript may pass any of the settings of `generateText`. */
const SETTINGS = `temperature maxOutputTokens maxRetries providerOptions timeout topP topK presencePenalty
  frequencyPenalty stopSequences seed reasoning abortSignal headers system instructions telemetry
  experimental_telemetry`.split(/\s+/);

function isJson(text: string | undefined): boolean {
  try {
    JSON.parse(text ?? "");
    return true;
  } catch {
    return false;
  }
}

/** An error defers the work, where half an answer would count as the model's last word. */
function finished({ text, finishReason }: { text?: string | undefined; finishReason?: string | undefined }): unknown {
  // `other` is a stream that broke off, but also any reason that the provider's adapter does not know.
  if (finishReason === "stop" || (finishReason === "other" && isJson(text))) return text;
  const advice = finishReason === "length" ? ": raise `maxOutputTokens`" : "";
  throw new Error(`the answer was cut short, with the finish reason ${finishReason}${advice}`);
}

/** Makes one of the AI SDK's language models the `model` of `ingest`, `draft` and the other helpers. */
export function aiSdkModel(model: LanguageModel, settings: Settings = {}): Model {
  refuseUnknown(settings, SETTINGS);
  const ask: Model = async (prompt, schema) => {
    try {
      const output = Output.object({ schema: jsonSchema(schema as JSONSchema7) });
      return finished(await generateText({ ...settings, model, prompt, output }));
    } catch (error) {
      // A bad answer is for the core to report. Thrown, it would count as an outage, and be asked for again.
      if (NoObjectGeneratedError.isInstance(error)) return finished(error);
      throw error;
    }
  };
  const { modelId = model, provider } = Object(model);
  return Object.assign(ask, { modelName: modelId, providerName: provider });
}
