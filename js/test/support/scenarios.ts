// Reads the conformance scenarios, whose format tests/README.md gives, and matches answers against their patterns.

import { readdirSync, readFileSync } from "node:fs";

const FOLDER = new URL("../../../tests/scenarios/", import.meta.url);

export function* scenarios() {
  for (const file of readdirSync(FOLDER).filter((name) => name.endsWith(".jsonl"))) {
    const found = [];
    for (const [index, text] of readFileSync(new URL(file, FOLDER), "utf8").split("\n").entries()) {
      if (!text.trim()) continue;
      const line = JSON.parse(text);
      if ("scenario" in line) found.push({ name: line.scenario, steps: [] });
      else found.at(-1).steps.push({ ...line, where: `${file}:${index + 1}` });
    }
    yield [file, found];
  }
}

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

export function fill(value, kept) {
  if (Array.isArray(value)) return value.map((item) => fill(item, kept));
  if (!isObject(value)) return value;
  if ("$from" in value) return value.$from.split(".").reduce((part, key) => part[key], kept);
  if ("$repeat" in value) {
    const [part, times] = fill(value.$repeat, kept);
    return typeof part === "string" ? part.repeat(times) : Array(times).fill(part).flat();
  }
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, fill(field, kept)]));
}

const holds = (got) => (item) =>
  typeof got === "string" ? got.includes(item) : got.some((each) => matches(item, each));
const isSequence = (got) => typeof got === "string" || Array.isArray(got);

const TESTS = {
  $has: (want, got) => isSequence(got) && want.every(holds(got)),
  $lacks: (want, got) => isSequence(got) && !want.some(holds(got)),
  $set: (want, got) => Array.isArray(got) && want.length === got.length && want.every(holds(got)),
  $min: (want, got) => typeof got === "number" && got >= want,
  $max: (want, got) => typeof got === "number" && got <= want,
};

export function matches(want, got) {
  if (Array.isArray(want)) {
    return Array.isArray(got) && want.length === got.length && want.every((item, index) => matches(item, got[index]));
  }
  if (!isObject(want)) return want === (got ?? null);
  return Object.entries(want).every(([key, field]) =>
    Object.hasOwn(TESTS, key) ? TESTS[key](field, got) : isObject(got) && matches(field, got[key]),
  );
}
