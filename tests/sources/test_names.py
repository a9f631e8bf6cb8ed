import json

import pytest
from tagtide.schema.errors import InputError
from tagtide.sources.categories import category_id, category_name, trends_categories
from tagtide.sources.references import parse_reference

CHANNEL = "UC" + "aB_-" * 5 + "aQ"
VIDEO = "-aB_cD3eF5g"


@pytest.mark.parametrize(
    ("number", "spellings"),
    [
        (22, ["People & Blogs", "People", "PEOPLE AND BLOGS", "people_blogs", "People &amp; Blogs"]),
        (26, ["Howto & Style", "How-to & Style", "how to and style", "Howto"]),
        (27, [27, " 27 ", "27.0", "education"]),
        (23, ["Comedy"]),
        (28, ["Tech", "Science & technology"]),
        (29, ["Non-profits & Activism", "Nonprofit"]),
    ],
)
def test_category_spellings(number, spellings):
    assert {category_id(spelling) for spelling in spellings} == {number}


@pytest.mark.parametrize("name", ["Cookery", "", "3", "²", "9" * 5000])
def test_an_unknown_category_lists_the_known_ones(name):
    with pytest.raises(InputError, match="Nonprofits & Activism"):
        category_id(name)


def test_a_category_that_youtube_adds_later_still_works():
    assert (category_name(99), trends_categories(99)) == ("Category 99", (0,))


def test_the_table_agrees_with_youtube_s_and_google_s_own_lists(shared):
    def ids(node):
        return {node["id"]}.union(*map(ids, node.get("children", [])))

    known = ids(json.loads((shared / "samples/trends-wire/categories.json").read_text()))
    for item in json.loads((shared / "samples/youtube-api/video_category_by_region.json").read_text())[
        "items"
    ]:
        number = category_id(item["id"])
        assert category_name(number) == item["snippet"]["title"]
        assert set(trends_categories(number)) < known - {0}
        assert len(set(trends_categories(number))) >= (6 if item["snippet"]["assignable"] else 2)


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        (" @crumb.co ", "handle", "@crumb.co"),
        ("https://www.youtube.com/@crumb/videos?si=x", "handle", "@crumb"),
        ("youtube.com/%40%E3%83%91%E3%83%B3", "handle", "@パン"),
        (CHANNEL, "channel", CHANNEL),
        (f"https://studio.youtube.com/channel/{CHANNEL}/videos", "channel", CHANNEL),
        ("http://m.youtube.com/user/crumb2009", "user", "crumb2009"),
        ("PL0123456789ABCDEF", "playlist", "PL0123456789ABCDEF"),
        ("https://music.youtube.com/playlist?list=PLx1", "playlist", "PLx1"),
        ("https://www.youtube.com/embed/videoseries?list=PLx1", "playlist", "PLx1"),
        (VIDEO, "video", VIDEO),
        (f"HTTPS://WWW.YOUTUBE.COM/watch?list=PLx1&v={VIDEO}&t=3", "video", VIDEO),
        (f"https://youtu.be/{VIDEO}?si=x", "video", VIDEO),
        (f"youtube.com/shorts/{VIDEO}", "video", VIDEO),
        (f"youtube.com/live/{VIDEO}#t", "video", VIDEO),
        (f"https://studio.youtube.com/video/{VIDEO}/edit", "video", VIDEO),
    ],
)
def test_references(text, kind, value):
    assert parse_reference(text) == (kind, value)


@pytest.mark.parametrize(
    "text",
    ["", "@", "videos.jsonl", "@crumb/videos.csv", "my_videos_2", "https://youtube.com.example/@crumb"],
)
def test_other_text_is_no_reference(text):
    assert parse_reference(text) is None


@pytest.mark.parametrize("text", ["https://www.youtube.com/c/Crumb", "youtube.com/Crumb", "youtu.be/"])
def test_an_address_without_a_lookup_says_what_to_give(text):
    with pytest.raises(InputError, match="@handle"):
        parse_reference(text)
