/** What went wrong, in an owner's words. The engine's own messages are written for programmers, and are never shown. */

import type { ErrorCode } from "../src/generated/types.ts";
import type { Failure } from "./wire.ts";

const BY_CODE: Partial<Record<ErrorCode, string>> = {
  forbidden: "You are not allowed to do that here. An owner of this area can.",
  not_found: "That is no longer here. It may have been erased.",
  erased: "That was erased, and cannot be brought back this way. A person can add it again as a new rule.",
  secret: "That looks like a password or a key, so it was not stored. Take it out and try again.",
  too_large: "That is too long to store. Shorten it and try again.",
  outdated: "That changed while you were looking. Please look at it again.",
  budget_too_small: "The instructions alone need more room than that. Allow a longer answer, or choose one area.",
  storage: "The memory could not be reached just now.",
};

/** For input that was refused, by the last name in the error's path. */
const BY_FIELD: Partial<Record<string, string>> = {
  valid_to: "The end must come after the start.",
  valid_from: "That start date does not fit. It must be a real day, before the rule's end.",
  expires_at: "Choose a day after today.",
  at: "That day is before the rule began.",
  value: "That answer cannot be stored as it is written.",
  text: "Write a few words, please.",
  subject: "Say what the rule is about.",
  attribute: "Say which detail the rule gives.",
  quote: "Those words are not in the source.",
  scope: "Choose an area.",
  budget: "Give the room as a whole number.",
  id: "That has been replaced, ended or answered since, so this can no longer be done to it.",
};

export function failureText({ code, message, path }: Failure): string {
  if (!code) return message;
  if (code !== "invalid") return BY_CODE[code] ?? "Something is wrong with the memory. Tell whoever looks after it.";
  return BY_FIELD[path?.split(".").at(-1) ?? ""] ?? "That cannot be done as it was entered. Check it and try again.";
}
