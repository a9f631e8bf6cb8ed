import itertools

import pytest
from tagtide.schema.errors import BlockedError, PassingError, PermanentError
from tagtide.schema.records import Trend
from tagtide.sources.trend_pool import combine
from tagtide.sources.trends import Trends

from tests.standin.wire import Reply

STEPS = ("trends.explore", "trends.related")


@pytest.fixture
def trends(google):
    return Trends(google.env["TAGTIDE_TRENDS_URL"])


def test_top_and_rising_youtube_searches_of_the_past_month(google, trends):
    google.searches = lambda lookup: ([("rye", 100), ("2048", 40)], [("rye", 150), ("spelt", 8550)])
    assert trends.related(71, "de", "de") == [
        Trend("rye", 100, 150),
        Trend("2048", 40),
        Trend("spelt", None, 5000),
    ]
    assert google.lookups == [(71, "", "DE", "de", "today 1-m", "youtube")]


def test_a_later_lookup_keeps_the_cookie_and_nothing_else(google, trends):
    assert not google.requests
    trends.related(71, "DE", "de")
    assert trends.related(0, "", "ja", "パン")[0] == Trend("パン", 100)
    assert google.lookups[1][:4] == (0, "パン", "", "ja")
    assert len(google.seen("trends.cookie")) == 1


def test_the_address_may_leave_out_its_path(google):
    assert Trends(google.url + "/").related(71, "US", "en")


@pytest.mark.parametrize(
    ("lists", "found"),
    [
        ([], []),
        ([[], []], []),
        ([[("rye", 9)]], [Trend("rye", 9)]),
        ([[], [("rye", 90)]], [Trend("rye", None, 90)]),
    ],
)
def test_missing_lists(google, trends, lists, found):
    google.searches = lambda lookup: lists
    assert trends.related(71, "US", "en") == found


def test_a_refused_empty_keyword_leaves_seed_keywords_working(google, trends):
    google.refuses_empty_keyword = True
    with pytest.raises(PermanentError):
        trends.related(71, "US", "en")
    assert trends.related(71, "US", "en", "bread")


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize(
    ("fault", "error"),
    [
        ("429", BlockedError),
        (Reply("", 429, "text/javascript"), BlockedError),
        (Reply("", 429, None), BlockedError),
        (Reply(status=302, headers={"Location": "/sorry/index"}), BlockedError),
        *((fault, PassingError) for fault in ("500", "empty", "garbled", "drop")),
        (Reply(")]}',\n{}"), PassingError),
        (Reply("<html>", content_type="text/html"), PassingError),
    ],
)
def test_faults(google, trends, step, fault, error):
    google.fail(fault, on=step)
    with pytest.raises(error):
        trends.related(71, "US", "en")
    assert len(google.seen(step)) == 1
    assert trends.related(71, "US", "en")


@pytest.mark.parametrize("step", ["trends.cookie", *STEPS])
def test_a_hang_ends_at_the_timeout(google, step):
    google.fail("hang", on=step)
    with pytest.raises(PassingError, match="in time"):
        Trends(google.url, timeout=0.2).related(71, "US", "en")


def test_recorded_replies_are_understood(google, trends, shared):
    wire = shared / "samples/trends-wire"
    google.fail(Reply((wire / "1_explore.txt").read_text()), on="trends.explore")
    for name in ("2_relatedsearches.txt", "3_relatedsearches.txt"):
        google.fail(Reply((wire / name).read_text()), on="trends.related")
    found = {trend.query: trend for trend in trends.related(0, "", "en", "bagel")}
    assert (found["everything bagel"].popularity, found["the bagel nook"].growth) == (92, 40)


def test_a_pool_holds_each_search_once_whatever_the_order_of_its_lists():
    lists = [
        [Trend("rye  bread", 40), Trend(" ")],
        [Trend("Rye bread", 70), Trend("oat", 0)],
        [Trend("oat", None, -90)],
    ]
    pools = {combine(order) for order in itertools.permutations(lists)}
    assert pools == {(Trend("Rye bread", 70), Trend("oat", 0, -90))}
