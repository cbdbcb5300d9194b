"""Write the API reference from the NumPy-style docstrings, one page per public name. Quarto runs this script first."""

import doctest
import inspect
import re
import shutil
import textwrap
from annotationlib import Format
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import knnshap_gp
from knnshap_gp.core.semivalues import Semivalue

type Documented = Callable[..., object] | property | cached_property[object]

TOPIC_BY_PACKAGE = {
    "valuation": "Data valuation",
    "neighbors": "Data valuation",
    "explanation": "Model explanation",
    "kernels": "Model explanation",
    "core": "Semivalues and games",
    "plots": "Plots",
}
FIELD_SECTIONS = ("Parameters", "Attributes", "Returns", "Yields", "Raises", "Warns")
# Docstrings are plain text first: a list needs no blank line before it, and quotes, @ and $ have no special meaning.
_MARKDOWN_FORMAT = "markdown+lists_without_preceding_blankline-smart-citations-tex_math_dollars-subscript-superscript"


class Field(NamedTuple):
    """One entry of a section such as Parameters. An entry of Returns or Raises may have no name."""

    name: str
    type: str
    description: str


def split_sections(documented: Documented) -> dict[str, str]:
    """Map each section title in a docstring to its text. The text before the first title is under "Summary"."""
    summary, *parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(documented) or "", flags=re.MULTILINE)
    return {"Summary": summary.strip()} | dict(zip(parts[::2], (text.strip("\n") for text in parts[1::2]), strict=True))


def parse_fields(text: str) -> list[Field]:
    """Parse lines of the form `name : type`, each followed by an indented description."""
    fields = []
    for header, description in re.findall(r"^(\S.*)((?:\n(?: .*)?$)*)", text, flags=re.MULTILINE):
        name, _, type_name = header.partition(" : ")
        fields.append(Field(name, type_name, textwrap.dedent(description).strip()))
    return fields


def get_signature(function: Callable[..., object]) -> inspect.Signature:
    """Return the signature that a caller sees. Annotations stay strings, so that no optional package is imported."""
    signature = inspect.signature(function, annotation_format=Format.STRING)
    parameters = [p for p in signature.parameters.values() if p.name != "self" and not p.name.startswith("_")]
    return signature.replace(parameters=parameters)


def get_public_members(cls: type) -> dict[str, Documented]:
    """Return the public methods and properties that this package defines for `cls`, inherited ones included."""
    if issubclass(cls, Semivalue):  # users only construct these; their methods are the solvers' interface
        return {}
    return {
        name: getattr(cls, name)
        for base in reversed(cls.__mro__)
        if base.__module__.startswith("knnshap_gp.")
        for name, member in vars(base).items()
        if name == "__call__" or not name.startswith("_")
        if inspect.isfunction(member) or isinstance(member, classmethod | staticmethod | property | cached_property)
        if not name.endswith("_request")  # scikit-learn adds `set_fit_request` and the like to each estimator
    }


def _format_signature(name: str, function: Callable[..., object]) -> str:
    signature = get_signature(function)
    parameters = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    prefix = f"class {name}" if inspect.isclass(function) else name
    return f"```{{.python .signature}}\n{prefix}{inspect.Signature(parameters).format(max_width=80 - len(prefix))}\n```"


def _format_fields(title: str, fields: list[Field]) -> str:
    lines = [":::: {.fields}", "::: {.list-table}", f"- - {title}", "  - Description"]
    for name, type_name, description in fields:
        escaped_type = re.sub(r"([*<\[\]_])", r"\\\1", type_name.replace("`", ""))
        lines.append(f"- - `{name}`" + (f" [{escaped_type}]{{.field-type}}" if type_name else ""))
        lines.append("  - " + textwrap.indent(description, "    ").lstrip())
    return "\n".join([*lines, ":::", "::::"])


def _format_examples(text: str) -> Iterator[str]:
    """Turn doctests into code that can be pasted, with the expected output in comments."""
    parts = [part for part in doctest.DocTestParser().parse(text) if not isinstance(part, str) or part.strip()]
    for is_prose, group in groupby(parts, lambda part: isinstance(part, str)):
        if is_prose:
            yield from group
        else:
            code = "".join(example.source + textwrap.indent(example.want, "# ") for example in group)
            yield f"```python\n{re.sub(r' *# doctest:.*', '', code)}```"


def _format_entry(name: str, documented: Documented) -> Iterator[str]:
    if callable(documented):
        yield _format_signature(name, documented)
    for title, text in split_sections(documented).items():
        if title == "Summary":
            yield text
        elif title in FIELD_SECTIONS:
            yield _format_fields(title, parse_fields(text))
        else:
            yield f"**{title}**"
            if title == "Examples":
                yield from _format_examples(text)
            elif title == "See Also":
                yield "\n".join(f"- `{field.name}`: {field.type} {field.description}" for field in parse_fields(text))
            else:
                yield re.sub(r"^\.\. \[(\d+)\]", r"\1.", text, flags=re.MULTILINE)


def _format_page(title: str, blocks: list[str]) -> str:
    return "\n\n".join([f'---\ntitle: "{title}"\nfrom: {_MARKDOWN_FORMAT}\n---', *blocks]) + "\n"


def format_name_page(name: str) -> str:
    """Format the page of one public name. A class gets a section for each method and property."""
    documented = getattr(knnshap_gp, name)
    blocks = list(_format_entry(name, documented))
    for member_name, member in get_public_members(documented).items() if inspect.isclass(documented) else ():
        blocks += [f"## `{member_name}`", *_format_entry(f"{name}.{member_name}", member)]
    return _format_page(name, blocks)


def format_index_page() -> str:
    """Format the table of contents: every public name with its summary line, by topic."""
    fields: dict[str, list[Field]] = {topic: [] for topic in TOPIC_BY_PACKAGE.values()}
    for name in sorted(knnshap_gp.__all__, key=str.casefold):
        documented = getattr(knnshap_gp, name)
        summary_line = split_sections(documented)["Summary"].partition("\n\n")[0]
        fields[TOPIC_BY_PACKAGE[documented.__module__.split(".")[1]]].append(Field(name, "", summary_line))
    blocks = ["Import each of these from `knnshap_gp`. `help()` shows the same text as its page."]
    for topic, topic_fields in fields.items():
        blocks += [f"## {topic}", _format_fields("Name", topic_fields)]
    return _format_page("API reference", blocks)


def write_pages(output_directory: Path) -> None:
    """Replace the contents of `output_directory` by the index page and one page per public name."""
    if output_directory.exists():
        shutil.rmtree(output_directory)
    output_directory.mkdir(parents=True)
    (output_directory / "index.qmd").write_text(format_index_page(), encoding="utf-8")
    for name in knnshap_gp.__all__:
        (output_directory / f"{name}.qmd").write_text(format_name_page(name), encoding="utf-8")


if __name__ == "__main__":
    write_pages(Path("reference/api"))  # relative to Quarto's project directory
