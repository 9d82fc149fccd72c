#!/usr/bin/env node
// The `stillso` command.

await import("./program.ts");

export {};
