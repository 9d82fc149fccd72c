// The AI SDK tests again, with `ai` meaning version 7 for the tests and for the integration alike.

import assert from "node:assert/strict";
import { register } from "node:module";

const hook = 'export const resolve = (name, context, next) => next(name.replace(/^ai(?=$|\\/)/, "ai7"), context);';
register(`data:text/javascript,${encodeURIComponent(hook)}`);

assert.match(import.meta.resolve("ai"), /node_modules\/ai7\//);
await import("../integrations/ai-sdk.test.ts");
