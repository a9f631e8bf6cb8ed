"""YouTube's video categories, and the Google Trends categories that cover each."""

import re
from typing import NamedTuple

from ..schema.errors import InputError


class _Category(NamedTuple):
    name: str
    trends: tuple[int, ...]
    other_names: tuple[str, ...] = ()  # Takeout, Studio and the older feeds shorten or respell the names


_CATEGORIES = {
    # Movies; Comics & Animation, Anime & Manga, Animated Films, Action, Horror, Science Fiction
    1: _Category("Film & Animation", (34, 316, 317, 1104, 1097, 615, 616), ("Film", "Animation")),
    # Autos & Vehicles; Maintenance, Motorcycles, Electric, Performance, Trucks & SUVs, Reviews
    2: _Category(
        "Autos & Vehicles", (47, 138, 273, 1380, 806, 610, 1267), ("Autos", "Cars & Vehicles", "Cars")
    ),
    # Music & Audio; Pop, Hip-Hop, Rock, Electronic, World, Instruction
    10: _Category("Music", (35, 1021, 592, 590, 588, 593, 1087)),
    # Pets & Animals; Dogs, Cats, Wildlife, Birds, Fish, Horses
    15: _Category("Pets & Animals", (66, 886, 885, 119, 884, 887, 888), ("Pets", "Animals")),
    # Sports; Soccer, Basketball, American Football, Combat, Individual, Motor, Cricket
    17: _Category("Sports", (20, 294, 264, 258, 514, 1000, 180, 296), ("Sport",)),
    # Travel; Destinations, Travelogues, Air Travel, Hotels, Hiking & Camping, Events
    19: _Category("Travel & Events", (67, 208, 1011, 203, 179, 542, 569), ("Travel",)),
    # Video Games; Games, Shooter, Adventure, Simulation, Online, Roleplaying, Consoles
    20: _Category("Gaming", (41, 8, 930, 925, 931, 105, 622, 899), ("Games",)),
    # People & Society; Family, Self-Help, Celebrities, Hobbies, Food & Drink
    22: _Category("People & Blogs", (14, 1131, 870, 184, 65, 71), ("People", "Blogs")),
    # Humor; Live Comedy, Spoofs, TV Comedies, Comedy Films, Political Humor
    23: _Category("Comedy", (182, 895, 1244, 1047, 1095, 1180)),
    # Arts & Entertainment; Celebrities, TV Shows, Online Video, Movies, Performing Arts
    24: _Category("Entertainment", (3, 184, 358, 211, 34, 23)),
    # News; Politics, World, Business, Elections, Technology
    25: _Category("News & Politics", (16, 396, 1209, 784, 398, 785), ("News", "Politics")),
    # Hobbies; Beauty & Fitness, Food & Drink, Home & Garden, Recipes, Crafts, Fashion, Home Improvement
    26: _Category("Howto & Style", (65, 44, 71, 11, 122, 284, 185, 158), ("Howto",)),
    # Education; Science, Mathematics, Languages, Humanities, Computer Science, Social Sciences
    27: _Category("Education", (74, 174, 436, 108, 474, 1227, 509)),
    # Computers & Electronics; Science, Programming, Consumer Electronics, Machine Learning, Software, Phones
    28: _Category(
        "Science & Technology",
        (5, 174, 31, 78, 1299, 32, 382),
        ("Tech", "Science", "Technology", "Science & Tech"),
    ),
    # Charity; Social Issues, Environment, Human Rights, Poverty, Animal Welfare
    29: _Category("Nonprofits & Activism", (57, 54, 82, 1280, 1127, 883), ("Nonprofit", "Nonprofits")),
    # Creators cannot choose the rest, but films, shows and old uploads carry them.
    18: _Category("Short Movies", (34, 1103)),
    21: _Category("Videoblogging", (14, 211)),
    30: _Category("Movies", (34, 1097, 1094)),
    31: _Category("Anime/Animation", (316, 317, 1104)),
    32: _Category("Action/Adventure", (1097, 34)),
    33: _Category("Classics", (1102, 34)),
    34: _Category("Comedy", (1095, 182)),
    35: _Category("Documentary", (1072, 34)),
    36: _Category("Drama", (1094, 34)),
    37: _Category("Family", (1291, 34)),
    38: _Category("Foreign", (34, 360)),
    39: _Category("Horror", (615, 34)),
    40: _Category("Sci-Fi/Fantasy", (616, 34)),
    41: _Category("Thriller", (1096, 34)),
    42: _Category("Shorts", (211, 3)),
    43: _Category("Shows", (358, 36)),
    44: _Category("Trailers", (34, 1085)),
}
_ALL_TRENDS_CATEGORIES = (0,)
_ASSIGNABLE = 15  # the table's first entries


def _spelling(name: str) -> str:
    return re.sub(r"&amp;|\band\b|\W", "", name.casefold().replace("_", " "))


# Reversed, so that "Comedy" is the category that creators choose and not the film genre.
_IDS = {
    _spelling(name): number
    for number, category in reversed(_CATEGORIES.items())
    for name in (category.name, *category.other_names)
}


def category_id(name_or_id: str | int) -> int:
    text = str(name_or_id).strip()
    # Spreadsheets and data frames turn 27 into 27.0.
    digits = re.fullmatch(r"([0-9]{1,4})(?:\.0+)?", text)
    number = int(digits[1]) if digits else _IDS.get(_spelling(text))
    if number is None or number not in _CATEGORIES:
        names = ", ".join(category.name for category in list(_CATEGORIES.values())[:_ASSIGNABLE])
        raise InputError(f"{text[:60]!r} is not a YouTube category; use an id or one of: {names}.")
    return number


def category_name(category: int) -> str:
    """YouTube may add categories, so an id outside the table still gets a name."""
    return _CATEGORIES[category].name if category in _CATEGORIES else f"Category {category}"


def trends_categories(category: int) -> tuple[int, ...]:
    """Google Trends ids: the main one first, then those that widen its pool of searches."""
    return _CATEGORIES[category].trends if category in _CATEGORIES else _ALL_TRENDS_CATEGORIES
