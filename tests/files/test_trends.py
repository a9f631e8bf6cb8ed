import pytest
from tagtide.schema.errors import InputError
from tagtide.schema.records import Trend
from tagtide.sources.files.trends import read_trends

from .samples import csv_text, workbook

EXPECTED = [
    Trend("rye", 100, 150),
    Trend("2024", 40),
    Trend("oat loaf", None, 5000),
    Trend("spelt", None, 2700),
]
TOP = [["rye", "100"], ["2024", "40"]]


def classic(top="TOP", rising="RISING", breakout="Breakout", large="+2,700%", small="+150%"):
    heading = [["Category: Food"], ["bread: (1/1/24 - 2/1/24, Ireland)"], []]
    return [*heading, [top], *TOP, [], [rising], ["oat loaf", breakout], ["spelt", large], ["rye", small]]


SAVED_AS = {
    "classic.csv": csv_text(classic()),
    "german.csv": csv_text(classic("TOP", "ZUNEHMEND", "Ausreißer", "+2.700 %"), delimiter=";"),
    "finnish.csv": csv_text(classic("SUOSITUIMMAT", "NOUSUSSA", "Läpimurto", "+2\xa0700\xa0%")),
    "turkish.csv": csv_text(classic(large="+%2.700", small="+%150")),
    "semicolons.csv": csv_text(classic(), delimiter=";"),
    "resaved.csv": csv_text([*row, "", ""][:2] for row in classic(large="2700.00%", small="150%")),
    "spaced.csv": csv_text(classic(), lineterminator="\n\n").lower(),
    "no-headings.csv": csv_text(row for row in classic() if len(row) == 2),
    "utf-16.csv": csv_text(classic(), delimiter="\t").encode("utf-16"),
    "book.xlsx": workbook(Trends=classic()),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_gives_the_same_searches(save, name):
    assert read_trends(save(name, SAVED_AS[name])) == EXPECTED


@pytest.mark.parametrize(
    "header",
    [["query", "search interest", "increase percent"], ["consulta", "interés", "aumento porcentual"]],
)
def test_the_three_column_export(save, header):
    rows = [header, ["rye", 100, "-90%"], ["oats", "<1", "Breakout"], ["spelt", 0, "3,800%"]]
    assert read_trends(save("t.csv", csv_text(rows))) == [
        Trend("rye", 100, -90),
        Trend("oats", 0.5, 5000),
        Trend("spelt", 0, 3800),
    ]


def test_a_search_whose_letters_were_lost_is_reported(save):
    skipped = []
    path = save("t.csv", b"TOP\nrye,100\ncaf\xe9,50\n??? ??,40\noats,3\n")
    assert read_trends(path, skipped.append) == [Trend("rye", 100), Trend("oats", 3)]
    assert [row.place[-6:] for row in skipped] == ["line 3", "line 4"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Category: Food\n\nTOP\n\nRISING\n", "no searches"),
        ("Category: Food\n\nWeek,rye: (Ireland)\n2024-01-07,40\n2024-01-14,41\n", "chart"),
        ("Category: Food\n\nRegion,rye: (1/1/24 - 2/1/24)\nCork,100\nMayo,40\n", "chart"),
        ("TOP\nrye,100\noats,4000\n", "line 3.*0 to 100"),
        ("RISING\nrye,+1,200%\noats,+40%\nspelt,+30%\n", "line 2.*quotes"),
    ],
)
def test_an_unusable_export_names_the_cause(save, content, cause):
    with pytest.raises(InputError, match=cause):
        read_trends(save("t.csv", content))


@pytest.mark.parametrize(
    ("pattern", "count", "trend"),
    [
        ("*/fried-chicken.csv", 30, Trend("popeyes", 11, 60)),
        ("*/korean-games-category.csv", 41, Trend("유튜브", None, 5000)),
        ("*/persian.csv", 31, Trend("پایتون", 100)),
        ("*/related-topics.csv", 34, Trend("2021", 50)),
        ("*/resaved-no-heading.csv", 34, Trend("retinol cream", 100)),
        ("*/resaved-not-utf8.csv", 47, Trend("whatsapp web", None, 3650)),
        ("*/skincare.csv", 49, Trend("jenna ortega", None, 2050)),
        ("*/*queries_BR*", 6, Trend("marcos polon", 3, -90)),
        ("*/*queries_IT*", 17, Trend("data science cos'è", 6, 60)),
        ("*/*queries_US*", 50, Trend("bo nix", 3, 3050)),
    ],
)
def test_the_real_samples(shared, pattern, count, trend):
    results = [read_trends(path) for path in (shared / "samples").glob(pattern)]
    assert {(len(trends), trend in trends) for trends in results} == {(count, True)}
