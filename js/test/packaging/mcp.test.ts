import assert from "node:assert/strict";
import { test } from "node:test";
import { PYTHON } from "../support/command.ts";
import { Project } from "./project.ts";

const project = await Project.install();

test("the official Python MCP client uses the packed command, on both protocol versions", async () => {
  const { stdout } = await project.run(PYTHON, "mcp_client.py", project.path("node_modules/.bin/stillso"));
  assert.deepEqual(stdout.split("\n"), ["2025-11-25", "2026-07-28"]);
});
