"""How each language's files are told apart, built and run. A language is one class, and a place in `LANGUAGES`."""

from pathlib import PurePath

from polystack.agents.external.submissions.languages.c import C, Cpp
from polystack.agents.external.submissions.languages.csharp import CSharp
from polystack.agents.external.submissions.languages.java import Java
from polystack.agents.external.submissions.languages.language import Language, ending_of
from polystack.agents.external.submissions.languages.pascal import Pascal
from polystack.agents.external.submissions.languages.scripts import JavaScript, Python

LANGUAGES = (C(), Cpp(), CSharp(), Java(), Pascal(), Python(), JavaScript())
LANGUAGE_NAMES = ", ".join(language.name for language in LANGUAGES)


def language_of(path: PurePath) -> Language | None:
    ending = ending_of(path)
    return next((language for language in LANGUAGES if ending in language.endings), None)
