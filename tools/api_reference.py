"""Write the API reference from the NumPy-style docstrings, one page per public name. Quarto runs this script first."""

import doctest
import inspect
import re
import shutil
import sys
import textwrap
from annotationlib import Format
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import griffe

import knnshap_gp
from knnshap_gp.core.semivalues import Semivalue

type Documented = Callable[..., object] | property | cached_property[object]

TOPIC_BY_PACKAGE = {
    "valuation": "Data valuation",
    "neighbors": "Data valuation",
    "curation": "Data valuation",
    "explanation": "Model explanation",
    "sensitivity": "Model explanation",
    "kernels": "Model explanation",
    "core": "Semivalues and games",
    "plots": "Plots",
}
# Docstrings are plain text first: a list needs no blank line before it, and quotes, @ and $ have no special meaning.
_MARKDOWN_FORMAT = "markdown+lists_without_preceding_blankline-smart-citations-tex_math_dollars-subscript-superscript"
_INDEX_TABLE_LINK = "[A table](../../core/11_interactions.ipynb) explains the indices."


def parse_docstring(documented: Documented) -> dict[str, griffe.DocstringSection]:
    """Map each section's title to the section. The text before the first title is under "Text"."""
    sections = griffe.Docstring(inspect.getdoc(documented) or "").parse("numpy", warnings=False)
    return {section.title or section.kind.value.title(): section for section in sections}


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
        if base.__module__.startswith("knnshap_gp")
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


def _format_field_header(name: str, type_name: str) -> str:
    """Format a name with its type. An entry of Returns or Raises may have only a type."""
    if not (name and type_name):
        return f"`{name or type_name}`"
    escaped_type = re.sub(r"([*<\[\]_])", r"\\\1", type_name.replace("`", ""))
    return f"`{name}` [{escaped_type}]{{.field-type}}"


def _format_fields(title: str, fields: list[griffe.DocstringElement]) -> str:
    lines = [":::: {.fields}", "::: {.list-table}", f"- - {title}", "  - Description"]
    for field in fields:
        type_name = str(field.annotation or "")
        link = f" {_INDEX_TABLE_LINK}" if '"k-SII"' in type_name + field.description else ""
        lines.append("- - " + _format_field_header(getattr(field, "name", ""), type_name))
        lines.append("  - " + textwrap.indent(field.description, "    ").strip() + link)
    return "\n".join([*lines, ":::", "::::"])


def _format_example(text: str) -> str:
    """Turn a doctest into code that can be pasted, with the expected output in comments."""
    examples = doctest.DocTestParser().get_examples(text)
    return f"```python\n{''.join(example.source + textwrap.indent(example.want, '# ') for example in examples)}```"


def _format_entry(name: str, documented: Documented, *, is_member: bool = False) -> Iterator[str]:
    title_format = "**{}**" if is_member else "## {}"  # Quarto's search omits tables that precede the first heading
    if callable(documented):
        yield _format_signature(name, documented)
    for title, section in parse_docstring(documented).items():
        match section:
            case griffe.DocstringSectionText():
                yield section.value
            case griffe.DocstringSectionAdmonition():
                yield from (title_format.format(title), section.value.description)
            case griffe.DocstringSectionExamples():
                yield title_format.format(title)
                yield from (text if kind == "text" else _format_example(text) for kind, text in section.value)
            case _ if is_member:
                yield _format_fields(title, section.value)
            case _:
                yield title_format.format(title)
                yield _format_fields("Name" if title in ("Parameters", "Attributes") else "Type", section.value)


def _format_page(title: str, blocks: list[str]) -> str:
    return "\n\n".join([f'---\ntitle: "{title}"\nfrom: {_MARKDOWN_FORMAT}\n---', *blocks]) + "\n"


def format_name_page(name: str) -> str:
    """Format the page of one public name. A class gets a section for each method and property."""
    documented = getattr(knnshap_gp, name)
    blocks = list(_format_entry(name, documented))
    for member_name, member in get_public_members(documented).items() if inspect.isclass(documented) else ():
        blocks += [f"## `{member_name}`", *_format_entry(f"{name}.{member_name}", member, is_member=True)]
    return _format_page(name, blocks)


def _get_topic(name: str) -> str:
    # A result class gives `knnshap_gp` as its module, so the module that exports it is looked up.
    path = next(
        path
        for path, module in sys.modules.items()
        if path.startswith("knnshap_gp.") and name in vars(module).get("__all__", ())
    )
    return TOPIC_BY_PACKAGE[path.split(".")[1]]


def format_index_page() -> str:
    """Format the table of contents: every public name with its summary line, by topic."""
    fields: dict[str, list[griffe.DocstringElement]] = {topic: [] for topic in TOPIC_BY_PACKAGE.values()}
    for name in sorted(knnshap_gp.__all__, key=str.casefold):
        documented = getattr(knnshap_gp, name)
        summary_line = parse_docstring(documented)["Text"].value.partition("\n\n")[0]
        fields[_get_topic(name)].append(griffe.DocstringNamedElement(name, description=summary_line))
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
