import numpy as np
import pytest

from ufa.core.errors import UfaError
from ufa.core.pois.categories import SCHEMES, categorise
from ufa.core.pois.matching import PROVIDERS, WORDS, read_table


def classes_of(texts, *arguments):
    result = categorise(np.array(texts, object), *arguments)
    return [result.classes[code] if code >= 0 else None for code in result.codes]


@pytest.mark.parametrize(
    ("text", "seven", "fourteen", "land_use"),
    [
        ("餐饮服务;中餐厅;火锅店", "catering", "catering", "commercial"),
        (
            "住宿服务;宾馆酒店;四星级宾馆|餐饮服务;糕饼店",
            "residence",
            "accommodation",
            "commercial",
        ),
        ("地名地址信息;交通地名;道路名|餐饮服务;快餐厅", "catering", "catering", "commercial"),
        ("公司企业；工厂；工厂", "office", "companies", "industrial"),
        ("商务住宅;楼宇;商务写字楼", "office", "business and residence", "commercial"),
        (
            "体育休闲服务;娱乐场所;酒吧",
            "entertainment and shopping",
            "sports and leisure",
            "commercial",
        ),
        ("美食;酒吧", "catering", "catering", "commercial"),
        ("房地产;住宅区", "residence", "business and residence", "residential"),
        ("金融;ATM", "entertainment and shopping", "finance", "commercial"),
        ("141201", "culture and education", "science and education", "public"),
        ("90101", "medical and health", "healthcare", "public"),
        ("110101.0", "leisure and sports", "scenic spots", "open_space"),
        ("amenity=school", "culture and education", "science and education", "public"),
        ("shop=garden_furniture", "entertainment and shopping", "shopping", "commercial"),
        ("office=government", "office", "government", "public"),
        ("fast_food", "catering", "catering", "commercial"),
        ("Park Cafe", "catering", "catering", "commercial"),
        ("Car Park", "office", "transport", "public"),
        ("Landmarks > Libraries", "culture and education", "science and education", "public"),
        ("人民公园", "leisure and sports", "scenic spots", "open_space"),
        ("大学附属医院", "medical and health", "healthcare", "public"),
        ("bench", None, "public facilities", None),
        ("门址;门址点", None, None, None),
        ("xyzzy", None, None, None),
        ("", None, None, None),
    ],
)
def test_categories_of_each_source(text, seven, fourteen, land_use):
    assert [classes_of([text], scheme)[0] for scheme in SCHEMES] == [seven, fourteen, land_use]


def test_the_commoner_provider_decides_a_term_that_two_have():
    assert classes_of(["疗养院", "美食;茶座"], "seven")[0] == "medical and health"
    assert categorise(np.array(["公司企业;公司", "美食"], object), "seven").tables == {"baidu": 2}
    assert categorise(np.array(["公司企业;公司", "餐饮服务"], object), "seven").tables == {
        "amap": 2
    }


def test_codes_of_another_system_are_not_read_as_amap():
    assert classes_of(["722511", "445110", "111110"], "seven") == [None] * 3


def test_weights_follow_the_land_that_a_place_takes():
    texts = ["amenity=university", "man_made=works", "公园", "shop=books", "atm", "bus_stop", "?"]
    weights = categorise(np.array(texts, object), "land_use").weights
    assert (weights[:3] >= 20).all()
    assert weights[3:].tolist() == [1, 0, 0, 0]


def test_a_users_rows_cover_what_lies_under_them():
    own = [("美食", "eat"), ("美食;酒吧", "drink"), ("shop", "buy"), ("school", "learn"), (7, "x")]
    texts = ["美食;中餐厅", "美食;酒吧", "shop=books", "amenity=school", "7", "hospital"]
    assert classes_of(texts, "seven", own) == ["eat", "drink", "buy", "learn", "x", None]
    assert classes_of(texts, "seven", own, True)[-1] == "medical and health"
    assert classes_of(["a", "cafe"], "seven", [("a", "Catering")], True) == ["catering"] * 2
    with pytest.raises(UfaError, match="two classes"):
        classes_of(texts, "seven", [("shop", "b"), ("shop", "c")])


def test_the_shipped_tables_agree_with_each_other():
    kinds = read_table("kinds")
    for scheme, classes in SCHEMES.items():
        assert {row[scheme] for row in kinds} - {""} == set(classes)
    for table in (*PROVIDERS, WORDS):
        rows = read_table(table)
        assert {row["kind"] for row in rows} <= {row["kind"] for row in kinds}
        terms = [term for row in rows for term in row["categories"].split("|")]
        assert sorted(terms) == sorted(set(terms))
