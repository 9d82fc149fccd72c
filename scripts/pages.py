"""Checks that the Markdown pages agree with the repository: their links, the README's index, and the stated limits."""

import math
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FENCED = re.compile(r"^ *(`{3,}).*?^ *\1$", re.MULTILINE | re.DOTALL)


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page: Path) -> Iterator[tuple[str, Path, str]]:
    """Each link into the repository, with its file and its anchor."""
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        name, _, anchor = link.partition("#")
        yield link, (page.parent / name).resolve() if name else page, anchor


def broken_links(pages: list[Path]) -> Iterator[str]:
    known = {page: anchors(page) for page in pages}
    for page in pages:
        for link, file, anchor in links(page):
            if not file.exists() or (anchor and anchor not in known.get(file, ())):
                yield f"{page.relative_to(ROOT)}: the link {link} leads nowhere"


def unlisted_pages() -> Iterator[str]:
    listed = {file for _, file, _ in links(ROOT / "README.md")}
    for page in sorted(set(ROOT.glob("docs/*.md")) - listed):
        yield f"README.md: no link leads to {page.relative_to(ROOT)}"


def misstated_limits() -> Iterator[str]:
    rows = prose(ROOT / "docs/limits.md").splitlines()
    source = (ROOT / "core/types/src/limits.rs").read_text(encoding="utf-8")
    for name, product, shift in re.findall(r"pub const (\w+): \w+ = ([^<;]+)(?:<< (\d+))?;", source):
        size = math.prod(map(int, product.split("*"))) << int(shift or 0)
        spelt = f"{size:,}"
        if name.endswith("_BYTES"):
            spelt = f"{size >> 10} KiB" if size % 2**20 else f"{size >> 20} MiB"
        if not any(f"`{name}`" in row and f" {spelt} " in row for row in rows):
            yield f"docs/limits.md: no row gives `{name}` as {spelt}"


def main() -> int:
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.md", ":!codegen"]
    pages = [ROOT / name for name in subprocess.check_output(command, cwd=ROOT, encoding="utf-8").splitlines()]
    faults = [*broken_links(pages), *unlisted_pages(), *misstated_limits()]
    print(*faults, sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
