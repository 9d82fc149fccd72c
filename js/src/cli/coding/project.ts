// Where a coding agent works: the root of its checkout, the scope of its project, and the place of the store.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { basename, dirname, join, resolve } from "node:path";

/** Every project lies below this scope, so its directives govern in all of them. */
export const USER_SCOPE = "default";

export interface Project {
  /** The top of this checkout, from which files are cited. Each worktree has its own. */
  root: string;
  /** The same for all worktrees of a repository. */
  scope: string;
}

export function defaultStore(): string {
  return join(homedir(), ".stillso", "memory.db");
}

/** The default store holds a user's prompts, so its folder is that user's alone. */
export function makeFolderFor(store: string): void {
  if (store === defaultStore()) mkdirSync(dirname(store), { recursive: true, mode: 0o700 });
}

export function localPerson(): string {
  return `person:${userInfo().username}`;
}

function gitRoot(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : gitRoot(dirname(folder));
}

function textOf(path: string): string {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8").trim() : "";
}

/** The git folder that a repository's worktrees share. In a worktree or a submodule, `.git` is a file that points on. */
function commonGitFolder(root: string): string {
  const pointer = /^gitdir: *(.+)/.exec(textOf(join(root, ".git")))?.[1];
  const own = resolve(root, pointer ?? ".git");
  const common = resolve(own, textOf(join(own, "commondir")));
  return existsSync(common) ? realpathSync.native(common) : common;
}

/** The project that `folder` lies in. Outside any repository it is `fallback`, by default the folder itself. */
export function projectAt(folder: string, fallback = folder): Project {
  const root = gitRoot(realpathSync.native(folder)) ?? realpathSync.native(fallback);
  const git = commonGitFolder(root);
  const chosen = /^\s*\[stillso\][^[]*?^\s*project\s*=\s*"?([^"\r\n]+)/im.exec(textOf(join(git, "config")))?.[1];
  if (chosen) return { root, scope: `${USER_SCOPE}/${chosen.trim()}` };
  // Two repositories may have one name, so the path counts too.
  const home = basename(git) === ".git" ? dirname(git) : git;
  const name = basename(home).replace(/[^\p{L}\p{N}_.-]+/gu, "-");
  return { root, scope: `${USER_SCOPE}/${name}-${createHash("sha256").update(home).digest("hex").slice(0, 6)}` };
}
