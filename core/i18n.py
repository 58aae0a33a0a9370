"""Translation of text for users. It needs no Qt, so the worker translates too."""

import gettext
from pathlib import Path

CATALOGUES = Path(__file__).parent.parent / "resources" / "i18n"

_language = "en"
_catalogue = gettext.NullTranslations()


def set_language(code: str) -> None:
    """Use the catalogue for a locale such as `zh_CN`. English stands in where there is none."""
    global _language, _catalogue
    # QGIS calls Simplified Chinese by its script, and gettext by its country.
    _language = code = {"zh-Hans": "zh_CN"}.get(code, code)
    _catalogue = gettext.translation("ufa", CATALOGUES, [code], fallback=True)


def language() -> str:
    return _language


def tr(text: str, /, **values: object) -> str:
    """Translate a literal `text`, then fill its `{named}` fields."""
    translated = _catalogue.gettext(text)
    return translated.format(**values) if values else translated
