// All that the command prints passes through here, so that no stored text can steer a terminal.

/** Control characters but the line break, and the marks that reorder text. */
const UNSAFE = /(?!\n)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out what a terminal would obey. The escapes are JSON's, so JSON keeps its meaning. */
export function visible(text: string): string {
  return text.replace(UNSAFE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Text that cannot start a line of its own. */
export function oneLine(text: string): string {
  return visible(text.replace(/\s+/g, " ").trim());
}

/** One word of a command that the user may paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w@:/.][\w@:/.-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function print(text: string): void {
  process.stdout.write(`${visible(text)}\n`);
}

/** Prints beside the result, on standard error. */
export function note(text: string): void {
  process.stderr.write(`${visible(text)}\n`);
}

/** Lines up rows in columns, leaving out any column with nothing below its heading. */
export function table(headings: string[], rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => oneLine(cell).normalize()));
  const columns = headings.map((heading, index) => ({
    index,
    used: cells.some((row) => row[index]),
    width: cells.reduce((widest, row) => Math.max(widest, Math.min(row[index]?.length ?? 0, 48)), heading.length),
  }));
  const used = columns.filter((column) => column.used);
  const line = (row: string[]): string => used.map(({ index, width }) => (row[index] ?? "").padEnd(width)).join("  ");
  return used.length === 0 ? "" : [headings, ...cells].map((row) => line(row).trimEnd()).join("\n");
}

const BAR_CELLS = 30;

/** Shows, on a terminal only, how much of `total` is done. */
export function progressBar(total: number): { draw(done: number, note?: string): void; clear(): void } {
  let shown = "";
  const show = (text: string): void => {
    if (process.stderr.isTTY && total > 0 && text !== shown) process.stderr.write(`\r${text}\x1b[K`);
    shown = text;
  };
  return {
    draw(done, note = "") {
      const share = done < total ? done / total : 1;
      show(`[${"#".repeat(share * BAR_CELLS).padEnd(BAR_CELLS)}] ${Math.floor(share * 100)}%${note}`);
    },
    clear: () => show(""),
  };
}
