import re
import subprocess
import sys
from pathlib import Path

import pytest

from ufa.scripts import make_reference
from ufa.test.helpers import column

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def example(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1]


def test_the_scripting_examples_run(tmp_path):
    subprocess.run(
        [sys.executable, "-c", example("scripting.md", "python")], cwd=tmp_path, check=True
    )
    subprocess.run(["bash", "-ec", example("scripting.md", "sh")], cwd=tmp_path, check=True)
    assert "residential" in column(tmp_path / "mapped.gpkg", "ufa_class")
    assert "Kappa" in (tmp_path / "accuracy.html").read_text(encoding="utf-8")


def test_the_demo_prints_its_three_files(tmp_path):
    command = [sys.executable, "-m", "ufa.scripts.demo", str(tmp_path)]
    printed = subprocess.check_output(command, text=True)
    for name in ("demo.qgz", "map.png", "report.html"):
        assert str(tmp_path.resolve() / name) in printed
        assert (tmp_path / name).stat().st_size > 5000


def test_the_reference_is_current():
    assert make_reference.PAGE.read_text(encoding="utf-8") == make_reference.reference()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
