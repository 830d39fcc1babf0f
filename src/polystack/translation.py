"""What a pupil reads, in English or in Hungarian. `locale/` has two gettext catalogues for each language but English.

    pages      the words of the handout, the feedback and the standings, which are looked up as they are written
    phrases    the judge's words, marked by `text.phrase`. A store keeps them in English, so they are translated afterwards

A stored message is made of phrases within phrases, and each is recognised by its template:

    move 3: the program exited with status 1 before it answered
    move {number}: {problem}
                   the program {did}
                               {ended} before it answered
                               exited with status {status}

Of several ways to read a message, the one that explains the most is taken.
What fits no template, such as a compiler's complaint, stays as it is.
"""

import gettext
import re
from functools import cache, cached_property, lru_cache
from pathlib import Path
from string import Formatter
from typing import NamedTuple

from polystack.errors import InputError
from polystack.text import shown

LANGUAGES = ("en", "hu")
CATALOGUES = Path(__file__).with_name("locale")

_NUMBER = re.compile(r"-?[0-9][0-9,]*(?:\.[0-9]+)?")
_QUOTATION = re.compile(r"""(['"])(?:\\.|(?!\1)[^\\])*\1(?:\.\.\.)?""")  # as `text.quoted` writes it
_SEPARATORS = {"en": {}, "hu": str.maketrans({",": "\u00a0", ".": ","})}  # of thousands, and of decimals
_TWO_SENTENCES = "{first}. {rest}"
_LONGEST_LINE = 1000  # that is searched for templates
_QUOTED_LINE = "    "  # starts a line that a program wrote


class _Rendering(NamedTuple):
    unknown: int  # the characters that no template explains
    text: str


class Translator:
    def __init__(self, language: str) -> None:
        self.language = language
        self.pages = self._catalogue("pages")
        self.gettext = self.pages.gettext
        self._render = lru_cache(maxsize=4096)(self._best_rendering)

    def _catalogue(self, domain: str) -> gettext.NullTranslations:
        return gettext.translation(domain, CATALOGUES, [self.language], fallback=self.language == "en")

    def numbers(self, text: str) -> str:
        """The text, with its numbers written as this language writes them."""
        return _NUMBER.sub(lambda number: number[0].translate(_SEPARATORS[self.language]), text)

    def message(self, english: str) -> str:
        """A text that is made of phrases."""
        if self.language == "en":
            return english
        lines = english.split("\n")
        return "\n".join(line if line.startswith(_QUOTED_LINE) else self._render(line).text for line in lines)

    @cached_property
    def _templates(self) -> list[tuple[re.Pattern[str], str]]:
        """Each phrase's pattern and translation."""
        catalogue: dict[str, str] = vars(self._catalogue("phrases"))["_catalog"]  # gettext cannot list its entries
        phrases = catalogue | {_TWO_SENTENCES: _TWO_SENTENCES}
        return [(_pattern_of(english), translated) for english, translated in phrases.items() if english]

    def _best_rendering(self, text: str) -> _Rendering:
        if _NUMBER.fullmatch(text):
            return _Rendering(0, self.numbers(text))
        renderings = [_Rendering(len(text), text)]
        if len(text) > _LONGEST_LINE or _QUOTATION.fullmatch(text):
            return renderings[0]
        for pattern, translated in self._templates:
            if found := pattern.fullmatch(text):
                values = {name: self._render(value) for name, value in found.groupdict().items()}
                filled = _fill(translated, {name: value.text for name, value in values.items()})
                renderings.append(_Rendering(sum(value.unknown for value in values.values()), filled))
        return min(renderings)


def _pattern_of(template: str) -> re.Pattern[str]:
    parts = Formatter().parse(template)
    return re.compile("".join(re.escape(words) + (f"(?P<{name}>.+?)" if name else "") for words, name, _, _ in parts))


def _fill(template: str, values: dict[str, str]) -> str:
    """The values are text already, so the template's formats for numbers are passed over."""
    return "".join(words + values.get(name or "", "") for words, name, _, _ in Formatter().parse(template))


def check_language(language: object) -> str:
    if language not in LANGUAGES:
        raise InputError(f"the language must be {' or '.join(LANGUAGES)}, not {shown(language)}")
    return str(language)


@cache
def translator_for(language: str) -> Translator:
    return Translator(language)


@lru_cache(maxsize=256)
def in_other_languages(english: str) -> dict[str, str]:
    """A message's translations, by language."""
    return {language: translator_for(language).message(english) for language in LANGUAGES if language != "en"}


ENGLISH = translator_for("en")
