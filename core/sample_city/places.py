"""The sample city's points of interest and posts. All names and sentences are made up."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from ufa.core.sample_city.plan import FUNCTIONS, Features, Plan

# One entry for each function, in the order of FUNCTIONS.
POIS_PER_BLOCK = np.array([8, 18, 7, 8, 6])
POSTS_PER_BLOCK = np.array([4, 6, 3, 4, 4])
KINDS = [
    [
        ("building=apartments", "Apartments"),
        ("building=residential", "Residences"),
        ("building=house", "Cottage"),
    ],
    [
        ("shop=mall", "Mall"),
        ("shop=clothes", "Fashion"),
        ("shop=supermarket", "Supermarket"),
        ("amenity=restaurant", "Restaurant"),
        ("amenity=cafe", "Cafe"),
        ("amenity=bank", "Bank"),
        ("tourism=hotel", "Hotel"),
    ],
    [
        ("man_made=works", "Steel Works"),
        ("building=warehouse", "Warehouse"),
        ("industrial=factory", "Factory"),
    ],
    [
        ("amenity=school", "School"),
        ("amenity=university", "University"),
        ("amenity=hospital", "Hospital"),
        ("amenity=library", "Library"),
        ("amenity=townhall", "District Hall"),
    ],
    [
        ("leisure=park", "Park"),
        ("leisure=garden", "Garden"),
        ("tourism=viewpoint", "Lookout"),
    ],
]
PREFIXES = np.array(["Sample", "Example", "Demo", "Model", "Mock", "Toy"], object)
SENTENCES = [
    [
        "Home at last, cooking dinner for the family",
        "Our neighbours are moving into the flat upstairs",
        "A lazy morning on the sofa at home",
        "终于到家了，给家人做晚饭",
        "小区里的邻居今天搬家",
        "周末在家睡懒觉",
    ],
    [
        "Big sale at the mall, bought new shoes",
        "Lunch with a client at the new restaurant",
        "Coffee and shopping after the office",
        "商场打折，买了一双新鞋",
        "和客户在新开的餐厅吃午饭",
        "下班后逛街喝咖啡",
    ],
    [
        "Night shift at the factory again",
        "Loading trucks at the warehouse",
        "The assembly line is down for repairs",
        "又在工厂上夜班",
        "在仓库给货车装货",
        "车间的生产线正在检修",
    ],
    [
        "Studying for the exam in the library",
        "Waiting to see the doctor at the hospital",
        "Sports day at school with my class",
        "在图书馆复习准备考试",
        "在医院排队看医生",
        "学校今天开运动会",
    ],
    [
        "A picnic on the grass in the park",
        "The flowers in the garden are out",
        "Walking the dog under the trees",
        "在公园的草地上野餐",
        "花园里的花都开了",
        "在树林里散步遛狗",
    ],
]
# The share of points that speak of some other function than their block's.
STRAY_SHARE = 0.15


def pois(plan: Plan) -> Features:
    rng = plan.random("pois")
    shapes, function = _scatter(plan, POIS_PER_BLOCK, rng)
    category, noun = _draw(KINDS, function, rng).T
    return shapes, {"name": rng.choice(PREFIXES, len(noun)) + " " + noun, "category": category}


def posts(plan: Plan) -> Features:
    rng = plan.random("posts")
    shapes, function = _scatter(plan, POSTS_PER_BLOCK, rng)
    return shapes, {"text": _draw(SENTENCES, function, rng)}


def _scatter(
    plan: Plan, per_block: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Points inside the blocks, and the function that each one speaks of."""
    counts = rng.poisson(per_block[plan.function] * np.where(plan.outskirts, 0.6, 1))
    block = np.repeat(np.arange(len(plan)), counts)
    east, north = rng.uniform(0.05, 0.95, (2, len(block)))
    stray = rng.random(len(block)) < STRAY_SHARE
    function = np.where(stray, rng.integers(len(FUNCTIONS), size=len(block)), plan.function[block])
    return shapely.points(plan.at(block, east * plan.built_share[block], north)), function


def _draw(
    choices: Sequence[Sequence[object]], function: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    counts = np.array([len(options) for options in choices])
    flat = np.array([option for options in choices for option in options], object)
    return flat[(np.cumsum(counts) - counts)[function] + rng.integers(counts[function])]
