// Where each client keeps its MCP servers and its hooks, and how ours are added there and taken out again.

import { homedir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { invalid } from "../../errors.ts";
import { shellWord } from "../terminal.ts";
import { JsonFile, parseToml, withoutTables, withTable } from "./config-files.ts";

/** How to run a command of stillso: the program, and what follows `mcp` or `hook`. */
export interface Launch {
  program: [node: string, script: string];
  flags: string[];
}

export interface ConfigFile {
  path: string;
  /** What is added, to be shown to the user. */
  addition: object;
  add(text: string): string;
  /** Returns no text if the file then holds nothing. */
  remove(text: string): string;
}

export interface Client {
  files(launch: Launch): ConfigFile[];
  /** What the user still has to do. */
  next: string;
}

interface Server {
  command: string;
  args: string[];
}

const NAME = "stillso";
const HOOK_SECONDS = 10;

function server({ program: [command, script], flags }: Launch): Server {
  return { command, args: [script, "mcp", ...flags] };
}

function hookCommand({ program, flags }: Launch): string {
  // Both of Windows' shells run a bare `node`, and neither takes the other's quoting of a program's path.
  if (process.platform !== "win32") return [...program, "hook", ...flags].map(posixWord).join(" ");
  const word = (text: string): string => (/^[\w-]+$/.test(text) ? text : `"${text.replaceAll("\\", "/")}"`);
  return ["node", program[1], "hook", ...flags].map(word).join(" ");
}

function posixWord(text: string): string {
  return /^--\w+$/.test(text) ? text : shellWord(text);
}

function isOurHook(hook: unknown): boolean {
  return / hook --preset coding\b/.test(String(Object(hook).command));
}

function isOurServer(entry: unknown): boolean {
  return / mcp --preset coding\b/.test([Object(entry).args].flat().join(" "));
}

function refuseAnothers(path: string, entry: unknown): void {
  if (entry === undefined || isOurServer(entry)) return;
  const message = `${path} already has a server named ${NAME} that was set up by hand, so nothing was changed`;
  throw invalid(null, message, "rename or remove it, and run this again");
}

function jsonFile(
  path: string,
  addition: object,
  add: (json: JsonFile) => void,
  remove: (json: JsonFile) => void,
): ConfigFile {
  return {
    path,
    addition,
    add(text) {
      const json = new JsonFile(path, text);
      add(json);
      return json.text;
    },
    remove(text) {
      const json = new JsonFile(path, text);
      const before = json.text;
      remove(json);
      if (json.text === before) return text;
      return /^\s*\{\s*("version": 1\s*)?\}\s*$/.test(json.text) ? "" : json.text;
    },
  };
}

function serversInJson(path: string, entry: object): ConfigFile {
  const at = ["mcpServers", NAME];
  const add = (json: JsonFile): void => {
    refuseAnothers(path, json.get(at));
    const { env, ...earlier } = Object(json.get(at));
    json.set(at, { ...earlier, ...entry, ...(env && { env: { ...env, ...Object(entry).env } }) });
  };
  const remove = (json: JsonFile): void => {
    if (isOurServer(json.get(at))) json.remove(at);
  };
  return jsonFile(path, { mcpServers: { [NAME]: entry } }, add, remove);
}

/** Cursor lists each event's hooks, in a file with a version. Claude Code and Codex list groups of hooks. */
function hooksInJson(path: string, events: string[], hook: object, layout: "list" | "groups"): ConfigFile {
  const item = layout === "list" ? hook : { hooks: [hook] };
  /** The path of our hook for an event, and of what goes when it is removed. */
  const find = (json: JsonFile, event: string): Record<"hook" | "whole", (string | number)[]> | undefined => {
    for (const [index, one] of json.list(["hooks", event]).entries()) {
      const at = ["hooks", event, index];
      if (layout === "list" && isOurHook(one)) return { hook: at, whole: at };
      const group: unknown[] = [Object(one).hooks ?? []].flat();
      const inGroup = [...at, "hooks", group.findIndex(isOurHook)];
      if (group.some(isOurHook)) return { hook: inGroup, whole: group.length === 1 ? at : inGroup };
    }
    return undefined;
  };
  const add = (json: JsonFile): void => {
    if (layout === "list" && json.get(["version"]) === undefined) json.set(["version"], 1);
    for (const event of events) {
      const ours = find(json, event);
      if (ours) json.set(ours.hook, { ...Object(json.get(ours.hook)), ...hook });
      else json.set(["hooks", event, json.list(["hooks", event]).length], item);
    }
  };
  const remove = (json: JsonFile): void => {
    for (const event of events) {
      const ours = find(json, event);
      if (ours) json.remove(ours.whole);
    }
  };
  return jsonFile(path, { hooks: Object.fromEntries(events.map((event) => [event, [item]])) }, add, remove);
}

function serversInToml(path: string, entry: Server): ConfigFile {
  const split = (text: string): { ours: unknown; others: unknown } => {
    const { mcp_servers, ...rest } = parseToml(path, text);
    const { [NAME]: ours, ...servers } = Object(mcp_servers);
    return { ours: ours && { ...ours }, others: [rest, servers] };
  };
  const removed = (text: string): string => withoutTables(text, /^\s*\[\s*mcp_servers\s*\.\s*"?stillso"?\s*[\].]/);
  /** Tables are found by their lines, so the result is read again to see that nothing else has changed. */
  const checked = (before: string, after: string): string => {
    try {
      if (isDeepStrictEqual(split(before).others, split(after).others)) return after;
    } catch {
      // It is refused below.
    }
    const help = "write each server as a table of its own, such as [mcp_servers.NAME], and run this again";
    throw invalid(null, `the servers in ${path} are laid out in a way that cannot be edited safely`, help);
  };
  return {
    path,
    addition: { mcp_servers: { [NAME]: entry } },
    add(text) {
      const { ours } = split(text);
      refuseAnothers(path, ours);
      const wanted = { ...Object(ours), ...entry };
      if (isDeepStrictEqual(ours, wanted)) return text;
      return checked(text, withTable(removed(text), { mcp_servers: { [NAME]: wanted } }));
    },
    remove: (text) => (isOurServer(split(text).ours) ? checked(text, removed(text)) : text),
  };
}

/** `SessionStart` comes after a compaction too. */
function groupedHooks(path: string, launch: Launch): ConfigFile {
  const hook = { type: "command", command: hookCommand(launch), timeout: HOOK_SECONDS };
  return hooksInJson(path, ["SessionStart", "UserPromptSubmit", "Stop"], hook, "groups");
}

export const CLIENTS: Record<string, Client> = {
  claude: {
    files(launch) {
      const chosen = process.env.CLAUDE_CONFIG_DIR;
      return [
        serversInJson(join(chosen || homedir(), ".claude.json"), { type: "stdio", ...server(launch) }),
        groupedHooks(join(chosen || join(homedir(), ".claude"), "settings.json"), launch),
      ];
    },
    next: "Start Claude Code again.",
  },
  codex: {
    files(launch) {
      const home = process.env.CODEX_HOME || join(homedir(), ".codex");
      return [serversInToml(join(home, "config.toml"), server(launch)), groupedHooks(join(home, "hooks.json"), launch)];
    },
    next: "Start Codex again, and trust the three hooks under /hooks. Codex runs none until you have.",
  },
  cursor: {
    files(launch) {
      const home = join(homedir(), ".cursor");
      // biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor fills it in, and starts the server elsewhere.
      const env = { CURSOR_PROJECT_DIR: "${workspaceFolder}" };
      const hook = { command: hookCommand(launch), timeout: HOOK_SECONDS };
      return [
        serversInJson(join(home, "mcp.json"), { type: "stdio", ...server(launch), env }),
        hooksInJson(
          join(home, "hooks.json"),
          ["sessionStart", "beforeSubmitPrompt", "afterAgentResponse"],
          hook,
          "list",
        ),
      ];
    },
    next: "Open a new chat in Cursor.",
  },
};
