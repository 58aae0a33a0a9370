"""The plugin's own class names are stored in English, and translated only for display."""

from __future__ import annotations

import re

from ufa.core.i18n import tr

# The last parts are a height and a number, as in "residential, low-rise (3)".
QUALIFIED = re.compile(r"(.*?)(?:, (\w+-rise))?( \(\d+\))?", re.DOTALL)


def legend_name(name: str) -> str:
    """A class as legends and reports show it. Names that are not ours stay as they are."""
    if numbered := re.fullmatch(r"(Cluster|Topic) (\d+)", name):
        kind, n = numbered.groups()
        return tr("Cluster {n}", n=n) if kind == "Cluster" else tr("Topic {n}", n=n)
    own, parts = _own_names(), QUALIFIED.fullmatch(name)
    if parts is None or parts[1] not in own:
        return name
    use, height, number = parts.groups("")
    return own[use] + (height and f", {own.get(height, height)}") + number


def _own_names() -> dict[str, str]:
    return {
        "residential": tr("residential"),
        "commercial": tr("commercial"),
        "industrial": tr("industrial"),
        "public": tr("public"),
        "open_space": tr("open_space"),
        "leisure": tr("leisure"),
        "workplace": tr("workplace"),
        "mixed": tr("mixed"),
        "unclear use": tr("unclear use"),
        "low-rise": tr("low-rise"),
        "mid-rise": tr("mid-rise"),
        "high-rise": tr("high-rise"),
        "right": tr("right"),
        "wrong": tr("wrong"),
        "to label": tr("to label"),
        "labelled": tr("labelled"),
        "office": tr("office"),
        "catering": tr("catering"),
        "residence": tr("residence"),
        "medical and health": tr("medical and health"),
        "culture and education": tr("culture and education"),
        "leisure and sports": tr("leisure and sports"),
        "entertainment and shopping": tr("entertainment and shopping"),
        "public facilities": tr("public facilities"),
        "science and education": tr("science and education"),
        "shopping": tr("shopping"),
        "companies": tr("companies"),
        "healthcare": tr("healthcare"),
        "accommodation": tr("accommodation"),
        "business and residence": tr("business and residence"),
        "life services": tr("life services"),
        "scenic spots": tr("scenic spots"),
        "transport": tr("transport"),
        "finance": tr("finance"),
        "sports and leisure": tr("sports and leisure"),
        "government": tr("government"),
        "house": tr("house"),
        "factory": tr("factory"),
        "bare": tr("bare"),
        "green": tr("green"),
        "water": tr("water"),
        "trips": tr("trips"),
        "imagery": tr("imagery"),
    }
