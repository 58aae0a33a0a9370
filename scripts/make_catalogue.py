"""Bring the translations up to date with the source, and compile them."""

from __future__ import annotations

from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from ufa.core.i18n import CATALOGUES

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ("algorithms/**/*.py", "core/**/*.py", "models/**/*.py", "scripts/make_workflows.py")


def source_texts() -> Catalog:
    """Every literal that is passed to `tr`."""
    template = Catalog()
    for path in sorted(path for pattern in SOURCES for path in ROOT.glob(pattern)):
        for _, text, _, _ in extract_from_file("python", path, keywords={"tr": None}):
            template.add(text)
    return template


if __name__ == "__main__":
    for path in CATALOGUES.glob("*/LC_MESSAGES/ufa.po"):
        with path.open("rb") as source:
            catalogue = read_po(source)
        catalogue.update(source_texts(), no_fuzzy_matching=True, update_creation_date=False)
        with path.open("wb") as file:
            write_po(file, catalogue, width=0, no_location=True, ignore_obsolete=True)
        with path.with_suffix(".mo").open("wb") as file:
            write_mo(file, catalogue)
        missing = sum(not message.string for message in catalogue if message.id)
        print(f"{path.parts[-3]}: {missing} of {len(catalogue)} texts lack a translation")
