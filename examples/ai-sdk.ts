// The Vercel AI SDK: what is said in one conversation is in the prompt of the next.

import assert from "node:assert/strict";
import { generateText, wrapLanguageModel } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { Memory } from "stillso";
import { memoryMiddleware, memoryTools } from "stillso/ai-sdk";

// This stands in for a provider's model, such as openai("gpt-5"), so that the example needs no key.
const provided = new MockLanguageModelV3({
  doGenerate: {
    content: [{ type: "text", text: "Noted." }],
    finishReason: { unified: "stop", raw: undefined },
    usage: {
      inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 0, text: 0, reasoning: 0 },
    },
    warnings: [],
  },
});

const memory = await Memory.open();

async function chat(thread: string, prompt: string): Promise<void> {
  const model = wrapLanguageModel({ model: provided, middleware: memoryMiddleware(memory, { thread }) });
  await generateText({ model, tools: memoryTools(memory), prompt });
}

await chat("monday", "I am allergic to peanuts.");
await chat("friday", "Can I eat satay, or am I allergic?");

const bundle = String(provided.doGenerateCalls[1]?.prompt[0]?.content);
console.log(bundle);
assert.match(bundle, /allergic to peanuts/);
