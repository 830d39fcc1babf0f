"""Filling in templates. Whatever goes into a page is text, unless the template marks it as safe.

A template goes by its path in the package. Besides gettext's `_` and `trans`, it has `words`, the `Translator`, and these:

    text | message            a text made of phrases, translated
    value | number(".1f")     a number in that format, as the language writes it
"""

from functools import cache
from typing import Any

import jinja2

from polystack.translation import ENGLISH, Translator


@cache
def _environment(words: Translator, is_page: bool) -> jinja2.Environment:
    """A page keeps the indentation before a tag, since that is the space between two sentences."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("polystack", "."),
        autoescape=is_page,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=not is_page,
        keep_trailing_newline=True,
        extensions=["jinja2.ext.i18n"],
    )
    environment.policies["ext.i18n.trimmed"] = True
    environment.install_gettext_translations(words.pages, newstyle=True)  # type: ignore[attr-defined]
    environment.globals["words"] = words
    environment.filters["message"] = words.message
    environment.filters["number"] = lambda value, form=",.10g": words.numbers(format(value, form))
    return environment


def render(template: str, words: Translator = ENGLISH, /, **values: Any) -> str:
    page = _environment(words, template.endswith(".html")).get_template(template).render(values)
    return page.encode(errors="replace").decode()  # a path need not be valid text
