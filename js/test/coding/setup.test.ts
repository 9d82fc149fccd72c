import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { machine } from "../support/checkout.ts";

const read = (path: string): string => readFileSync(path, "utf8");
const SETTINGS = `{
    // Mine.
    "model": "opus",
    "hooks": {
        "Stop": [
            {
                "hooks": [
                    {
                        "type": "command",
                        "command": "say done"
                    }
                ]
            }
        ]
    },
    "firstStart": 12345678901234567890
}
`;

test("claude: shows, writes once, keeps the user's settings, and undoes to the byte", (t) => {
  const { home, env, write, stillso, repository } = machine(t);
  const settings = write(".claude/settings.json", SETTINGS);
  assert.match(stillso(home, "setup", "claude", "--dry-run"), /\.claude\.json.*"mcp".*SessionStart.*Nothing was/s);
  assert.deepEqual([read(settings), existsSync(join(home, ".claude.json"))], [SETTINGS, false]);

  stillso(home, "setup", "claude");
  assert.match(stillso(home, "setup", "claude"), /already/);
  const { hooks } = parseJson(read(settings));
  assert.deepEqual([hooks.Stop.length, hooks.Stop[0].hooks[0].command], [2, "say done"]);
  const { args } = JSON.parse(read(join(home, ".claude.json"))).mcpServers.stillso;
  assert.deepEqual(args.slice(1), ["mcp", "--preset", "coding"]);

  const cwd = repository("my shop");
  stillso(cwd, "remember", "Never push to main", "--kind", "instruction");
  const input = JSON.stringify({ hook_event_name: "SessionStart", cwd });
  assert.match(String(execSync(hooks.SessionStart[0].hooks[0].command, { env, input })), /Never push to main/);

  stillso(home, "setup", "claude", "--undo");
  assert.deepEqual([read(settings), existsSync(join(home, ".claude.json"))], [SETTINGS, false]);
});

test("codex: what was added to config.toml since stays on an undo", (t) => {
  const { home, write, stillso } = machine(t);
  const own = '# Mine.\r\nmodel = "gpt"\r\n\r\n[mcp_servers.docs]\r\ncommand = "docs"\r\n';
  const config = write(".codex/config.toml", own);
  stillso(home, "setup", "codex", "--db", "it's here.db");
  assert.equal(parseToml(read(config)).mcp_servers.stillso.args.at(-1), join(home, "it's here.db"));
  const events = Object.keys(JSON.parse(read(join(home, ".codex/hooks.json"))).hooks);
  assert.deepEqual(events, ["SessionStart", "UserPromptSubmit", "Stop"]);

  const later = '\r\n# Added later.\r\n[projects."/srv/shop"]\r\ntrust_level = "trusted"\r\n';
  write(".codex/config.toml", read(config) + later);
  stillso(home, "setup", "codex", "--undo");
  assert.deepEqual([read(config), existsSync(join(home, ".codex/hooks.json"))], [own + later, false]);
});

test("cursor: a linked file stays a link, and a neighbour's comment stays", (t) => {
  const { home, write, stillso } = machine(t);
  const real = write("dotfiles/mcp.json", '{\n  "mcpServers": {\n    "docs": {} // Mine.\n  }\n}\n');
  const hooks = write(".cursor/hooks.json", '{"version": 1, "hooks": {"sessionStart": [{"command": "mine"}]}}');
  symlinkSync(real, join(home, ".cursor/mcp.json"));
  stillso(home, "setup", "cursor");
  assert.deepEqual(Object.keys(parseJson(read(real)).mcpServers), ["docs", "stillso"]);
  assert.match(JSON.parse(read(hooks)).hooks.afterAgentResponse[0].command, / hook --preset coding$/);
  stillso(home, "setup", "cursor", "--undo");
  assert(lstatSync(join(home, ".cursor/mcp.json")).isSymbolicLink());
  assert.match(read(real), /"docs": \{\} \/\/ Mine\.\n/);
  assert.deepEqual(JSON.parse(read(hooks)), { version: 1, hooks: { sessionStart: [{ command: "mine" }] } });
});

test("a file that cannot be edited safely stops it before anything is written", (t) => {
  const cases = [
    ["claude", ".claude/settings.json", '{"model": \n"opus" "x"}', /not JSON at line 2/],
    ["claude", ".claude/settings.json", '{"hooks": []}', /unexpected value at hooks/],
    ["cursor", ".cursor/mcp.json", '{"mcpServers": {"stillso": {"command": "mine"}}}', /set up by hand/],
    ["codex", ".codex/config.toml", 'mcp_servers = { docs = { command = "docs" } }\n', /cannot be edited safely/],
  ] as const;
  for (const [client, path, text, complaint] of cases) {
    const { home, write, raw } = machine(t);
    const file = write(path, text);
    const { status, stderr } = raw(home, ["setup", client]);
    assert.match(stderr, complaint);
    const others = [".claude.json", ".cursor/hooks.json", ".codex/hooks.json"];
    assert.deepEqual([status, read(file), others.some((name) => existsSync(join(home, name)))], [2, text, false]);
  }
});
