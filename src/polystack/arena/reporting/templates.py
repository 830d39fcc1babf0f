"""Filling in the pages' templates. Whatever goes into one is text, unless the template marks it as safe."""

from typing import Any

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: Any) -> str:
    page = _TEMPLATES.get_template(template).render(values)
    return page.encode(errors="replace").decode()  # a path need not be valid text
