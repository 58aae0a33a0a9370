"""The Chinese catalogue is whole, and reaches a user whose QGIS is set to Chinese."""

import gettext
import html
import json
import os
import re
import shutil
import string
import subprocess
import sys

import pytest
from babel.messages.pofile import read_po

from ufa.core.i18n import CATALOGUES, language, set_language, tr
from ufa.scripts.make_catalogue import source_texts

PO = CATALOGUES / "zh_CN" / "LC_MESSAGES" / "ufa.po"
CHINESE = re.compile("[\u4e00-\u9fff]")
# What users type or search for: parameter and field names, and the patterns of file filters.
LITERALS = re.compile(r"\b[A-Z]+_[A-Z_]+\b|\bufa_\w+|\(\*[.\w]*\)", re.ASCII)

IN_CHINESE_QGIS = """
import json, sys
from qgis.core import QgsApplication, QgsProcessingException, QgsSettings

application = QgsApplication([], False)
application.initQgis()
# What Options > General > Override System Locale stores.
QgsSettings().setValue("locale/overrideFlag", True)
QgsSettings().setValue("locale/userLocale", "zh_CN")

import ufa

provider = ufa.register()
from ufa.test.helpers import Log, column, legend, run

inputs, log = json.loads(sys.argv[1]), Log()
output = run("clusterhds", log, **inputs, LABEL_FIELD="label")["OUTPUT"]
seen = {"log": log.text, "legend": legend(output), "classes": column(output, "ufa_class")}
try:
    run("identifyfunctions", UNITS=inputs["UNITS"])
except QgsProcessingException as error:
    seen["error"] = str(error)
seen["titles"] = {each.name(): each.displayName() for each in provider.algorithms()}
seen["tags"] = provider.algorithm("clusterhds").tags()
workflow = provider.algorithm("fceworkflow").create()
seen["workflow"] = {
    parameter.name(): [parameter.description(), parameter.help()]
    for parameter in workflow.parameterDefinitions()
}
print(json.dumps(seen))
"""


@pytest.fixture(scope="module")
def translations():
    with PO.open("rb") as file:
        return {each.id: each.string for each in read_po(file) if each.id and not each.fuzzy}


@pytest.fixture(scope="module")
def seen(city, tmp_path_factory):
    """What another QGIS shows, whose own copy of the profile is set to Chinese."""
    folder = tmp_path_factory.mktemp("chinese")
    profiles, report = folder / "configuration", folder / "report.html"
    shutil.copytree(os.environ["QGIS_CUSTOM_CONFIG_PATH"], profiles, symlinks=True)
    inputs = {"UNITS": city["OUTPUT"], "TRIPS": city["TRIPS"], "REPORT": str(report)}
    done = subprocess.run(
        [sys.executable, "-c", IN_CHINESE_QGIS, json.dumps(inputs)],
        env={**os.environ, "QGIS_CUSTOM_CONFIG_PATH": str(profiles)},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return {**json.loads(done.stdout), "report": report.read_text(encoding="utf-8")}


def fields(text):
    return {tuple(field) for _, *field in string.Formatter().parse(text) if field[0] is not None}


def test_every_source_text_is_translated(translations):
    missing = [each.id for each in source_texts() if each.id and not translations.get(each.id)]
    assert not missing, "run ufa.scripts.make_catalogue, translate these, and run it again"


def test_translations_keep_their_fields_and_literal_names(translations):
    for english, chinese in translations.items():
        assert fields(chinese) == fields(english), english
        assert set(LITERALS.findall(chinese)) == set(LITERALS.findall(english)), english


def test_the_compiled_catalogue_matches_its_source(translations):
    with PO.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    assert {english: compiled.gettext(english) for english in translations} == translations


# QGIS's own list of languages gives zh-Hans. A Chinese system gives zh_CN, or zh without a window.
@pytest.mark.parametrize("code", ["zh-Hans", "zh_CN", "zh"])
def test_each_name_that_qgis_has_for_chinese_finds_the_catalogue(code):
    before = language()
    set_language(code)
    try:
        assert tr("Roads") == "道路"
    finally:
        set_language(before)


def test_the_toolbox_is_in_chinese_and_searchable_in_both_languages(seen):
    assert seen["titles"]["clusterhds"] == "HDS 聚类"
    assert [title for title in seen["titles"].values() if not CHINESE.search(title)] == []
    assert {"taxi", "出租车"} <= set(seen["tags"])


def test_a_workflow_has_chinese_parameters_under_the_same_names(seen):
    assert seen["workflow"]["ROADS"][0] == "道路"
    assert seen["workflow"]["output"][0] == "输出"
    texts = [text for pair in seen["workflow"].values() for text in pair if text]
    assert [text for text in texts if not CHINESE.search(text)] == []


def test_errors_and_the_log_are_in_chinese(seen):
    assert "请至少提供以下一项：“行程” (TRIPS)" in seen["error"]
    assert "个工作日" in seen["log"]


def test_the_legend_is_in_chinese_and_the_stored_classes_are_not(seen):
    assert {"居住", "商业", "无数据"} <= set(seen["legend"])
    assert {"residential", "commercial"} <= set(seen["classes"])


def test_the_report_is_in_chinese_with_the_workers_sections(seen):
    assert '<html lang="zh-CN">' in seen["report"]
    headings = re.findall("<h2>(.*?)</h2>", seen["report"])
    assert {"分类图", "精度", "聚类"} <= set(headings)
    assert "个的聚类中心" in seen["report"]
    texts = [html.unescape(text) for text in re.findall(">([^<]+)<", seen["report"])]
    english_prose = re.compile(r"(\b[A-Za-z]+ ){2}[a-z]+")
    assert [text for text in texts if english_prose.search(text)] == []
