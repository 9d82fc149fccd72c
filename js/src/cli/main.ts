#!/usr/bin/env node
// The `stillso` command. A hook runs on every prompt, so it starts without the table of commands.

const [command, ...rest] = process.argv.slice(2);
if (command === "hook" && !rest.includes("--help") && !rest.includes("-h")) await import("./coding/hook.ts");
else await import("./program.ts");

export {};
