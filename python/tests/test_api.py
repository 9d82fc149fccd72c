"""The public API is what python/api.txt lists. To accept a change, run this file as a program and review the diff."""

import ast
import importlib
import inspect
import pkgutil
import textwrap
from dataclasses import is_dataclass
from typing import is_typeddict

import stillso
from stillso import AsyncMemory, Memory
from support import ROOT

LISTING = ROOT / "python/api.txt"
SPECIAL = ("__init__", "__call__", "__enter__", "__aenter__")


def declaration(function):
    """As the source has it, since `inspect.signature` spells types differently in each version of Python."""
    (node,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    marks = "".join(f"@{ast.unparse(each)} " for each in node.decorator_list if isinstance(each, ast.Name))
    kind = "async def" if isinstance(node, ast.AsyncFunctionDef) else "def"
    return f"{marks}{kind} {node.name}({ast.unparse(node.args)}) -> {ast.unparse(node.returns)}"


def members(cls):
    if is_dataclass(cls) or is_typeddict(cls):
        yield from cls.__annotations__
    for name, member in inspect.getmembers(cls):
        function = member.fget if isinstance(member, property) else getattr(member, "__func__", member)
        ours = inspect.isfunction(function) and function.__code__.co_filename.startswith(stillso.__path__[0])
        if ours and (name in SPECIAL or not name.startswith("_")) and function is not Memory.__init__:
            yield declaration(function)


def listing():
    public = [f"stillso.{each.name}" for each in pkgutil.iter_modules(stillso.__path__) if each.name[0] != "_"]
    for module in map(importlib.import_module, ["stillso", *sorted(public)]):
        yield f"# {module.__name__}"
        for name in sorted(module.__all__):
            value = getattr(module, name)
            if module is stillso.types:  # Its fields are in the JSON Schema.
                yield name
            elif inspect.isclass(value):
                yield f"class {name}"
                yield from (f"    {line}" for line in members(value))
            else:
                yield declaration(value) if inspect.isfunction(value) else name


def test_the_listing_is_up_to_date():
    assert list(listing()) == LISTING.read_text("utf-8").splitlines(), __doc__


def test_an_async_memory_has_the_same_methods_and_arguments():
    def shape(cls):
        methods = inspect.getmembers(cls, callable)
        return {name: list(inspect.signature(method).parameters) for name, method in methods if name[0] != "_"}

    assert shape(AsyncMemory) == shape(Memory)


if __name__ == "__main__":
    LISTING.write_text("".join(f"{line}\n" for line in listing()), "utf-8")
