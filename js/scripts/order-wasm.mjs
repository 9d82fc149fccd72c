// `node order-wasm.mjs FILE` names each function of a WASM module by its place in an order that compresses well, for
// `wasm-opt --reorder-functions-by-name` to follow. It changes no code.
//
// gzip finds a repeat only within the last 32 KB, so the next function is always the one that shares most with those
// just before it. The module must have no names, and list its most called functions first.

import { appendFileSync, readFileSync } from "node:fs";

/** Functions are compared by their runs of this many bytes. */
const RUN_BYTES = 6;
/** How far back a repeat is looked for. Near repeats cost fewer bits than far ones. */
const WINDOW_BYTES = 24_000;
/** A run that more functions have than this is near wherever one goes. */
const MOST_HOLDERS = 60;
/** Added to each function's length, so that a tiny one does not win on one run. */
const LENGTH_BIAS = 60;
/** A call to one of the first functions takes a byte less, so those keep their places. */
const SHORT_INDICES = 128;

const HEADER_BYTES = 8;
const CUSTOM_SECTION = 0;
const CODE_SECTION = 10;
const FUNCTION_NAMES = 1;

function functionBodies(bytes) {
  let at = HEADER_BYTES;
  const readNumber = () => {
    for (let number = 0, shift = 0; ; shift += 7) {
      const byte = bytes[at++];
      number |= (byte & 0x7f) << shift;
      if (!(byte & 0x80)) return number;
    }
  };
  const readSized = () => {
    const size = readNumber();
    at += size;
    return bytes.subarray(at - size, at);
  };
  while (at < bytes.length && bytes[at++] !== CODE_SECTION) readSized();
  readNumber();
  return Array.from({ length: readNumber() }, readSized);
}

/** Each function, with the runs that it shares with a few others. */
function withSharedRuns(bodies) {
  const functions = bodies.map((body, index) => ({ index, length: body.length, runs: [], runsInWindow: 0 }));
  const runs = new Map();
  for (const each of functions) {
    for (let at = 0; at + RUN_BYTES <= each.length; at++) {
      const key = bodies[each.index].readUIntLE(at, RUN_BYTES);
      if (!runs.has(key)) runs.set(key, { holders: [], holdersInWindow: 0 });
      const { holders } = runs.get(key);
      if (holders.at(-1) !== each) holders.push(each);
    }
  }
  for (const run of runs.values()) {
    if (run.holders.length > 1 && run.holders.length <= MOST_HOLDERS) {
      for (const holder of run.holders) holder.runs.push(run);
    }
  }
  return functions;
}

/** Counts a function as entering the window (1) or leaving it (-1). */
function count({ runs }, change) {
  for (const run of runs) {
    const wasInWindow = run.holdersInWindow > 0;
    run.holdersInWindow += change;
    if (wasInWindow !== run.holdersInWindow > 0) {
      for (const holder of run.holders) holder.runsInWindow += change;
    }
  }
}

function ordered(functions, kept) {
  const likeness = (each) => each.runsInWindow / (each.length + LENGTH_BIAS);
  const [order, window, left] = [[], [], [...functions]];
  let windowBytes = 0;
  while (left.length > 0) {
    let best = 0;
    for (let place = 1; order.length >= kept && place < left.length; place++) {
      if (likeness(left[place]) > likeness(left[best])) best = place;
    }
    const [next] = left.splice(best, 1);
    order.push(next);
    window.push(next);
    count(next, 1);
    windowBytes += next.length;
    while (windowBytes > WINDOW_BYTES && window.length > 1) {
      const oldest = window.shift();
      count(oldest, -1);
      windowBytes -= oldest.length;
    }
  }
  return order;
}

const leb128 = (number) => (number < 0x80 ? [number] : [(number & 0x7f) | 0x80, ...leb128(number >>> 7)]);
const sized = (bytes) => [...leb128(bytes.length), ...bytes];

function nameSection(order, imported) {
  const names = [];
  for (const [place, { index }] of order.entries()) {
    names[index] = [...leb128(imported + index), ...sized(Buffer.from(`f${String(place).padStart(6, "0")}`))];
  }
  const content = [...sized(Buffer.from("name")), FUNCTION_NAMES, ...sized([...leb128(names.length), ...names.flat()])];
  return Buffer.from([CUSTOM_SECTION, ...sized(content)]);
}

const file = process.argv[2];
const bytes = readFileSync(file);
const imported = WebAssembly.Module.imports(new WebAssembly.Module(bytes)).filter(({ kind }) => kind === "function");
const order = ordered(withSharedRuns(functionBodies(bytes)), SHORT_INDICES - imported.length);
appendFileSync(file, nameSection(order, imported.length));
