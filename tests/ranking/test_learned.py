import json
import re
from statistics import fmean

import pytest
from msgspec.structs import replace
from tagtide.ranking import Tagger, Transcript, Trend, Video

from bench.training.corpus import as_video
from tests.ranking.made_up import TALK, cooking_channel, cooking_video, recommended, tags_of
from tests.support import CHECKOUT


@pytest.fixture(scope="module")
def tagger():
    return Tagger(cooking_channel())


@pytest.fixture(scope="module")
def bakery():
    lines = (CHECKOUT / "examples/made-up-bakery.jsonl").read_text(encoding="utf-8").splitlines()
    return [as_video({"tags": []} | line) for line in map(json.loads, lines)]


def by_tag(suggestions):
    return {suggestion.tag.lower(): suggestion for suggestion in suggestions}


def spoken(title, text, **more):
    return Video(id="new", title=title, language="en", transcript=Transcript.from_text(text), **more)


def test_a_new_upload_gets_the_channels_habits(tagger):
    suggestions = tagger.suggest(cooking_video("challah", "bread", 30, tags=()))
    found = by_tag(suggestions)
    assert {"challah", "challah masterclass", "homemade bread", "cooking"} <= set(recommended(suggestions))
    assert not {"homemade soup", "sourdough", "sourdough masterclass"} & set(recommended(suggestions))
    assert found["challah masterclass"].evidence == "the channel tags “… masterclass”"
    assert found["homemade bread"].similar_video in {video.id for video in cooking_channel()[::3]}
    assert found["cooking"].standing


def test_a_similar_videos_own_subject_is_not_recommended(bakery):
    pancakes = next(video for video in bakery if "Pancakes" in video.title)
    found = by_tag(Tagger(bakery).suggest(pancakes))
    assert found["sourdough discard"].recommended
    assert not found["sourdough crackers"].recommended


def test_a_tags_absence_does_not_teach_the_model_to_withhold_it():
    channel = cooking_channel()
    channel[4] = replace(channel[4], tags=("cooking", "gazpacho"))
    found = by_tag(Tagger(channel).suggest(channel[4]))
    assert found["homemade soup"].recommended
    assert found["gazpacho masterclass"].recommended
    assert "gazpacho" not in found


def test_a_videos_own_tags_do_not_leak_through_the_model():
    channel = cooking_channel()
    channel[4] = replace(channel[4], tags=(*channel[4].tags, "zebra crossing"))
    assert "zebra crossing" not in tags_of(Tagger(channel).suggest(replace(channel[4], tags=())))


def test_decisions_move_the_next_model():
    def confidence(**decisions):
        channel = [replace(video, tags=(), **decisions) for video in cooking_channel()]
        found = by_tag(Tagger(channel).suggest(cooking_video("challah", "bread", 30, tags=())))
        return found["dough"].confidence if "dough" in found else 0

    undecided = confidence()
    assert confidence(rejected=("dough",)) < undecided / 4
    assert undecided < confidence(approved=("dough",)) < 2 * undecided


def test_a_channel_with_only_standing_tags_gets_specific_ones():
    channel = [replace(video, tags=("tin spoon kitchen", "cooking")) for video in cooking_channel()]
    assert "gazpacho" in recommended(Tagger(channel).suggest(channel[4]))


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Overlapping Intervals For Complete Beginners", "overlapping intervals"),
        ("Bread: The FULL Guide", "full guide"),
        ("How To Rob A Bank", "how to rob a bank"),
        ("JavaScript: Drag & Drop", "drag and drop"),
        ("CSS Grid Layout", "CSS grid layout"),
        ("Talking With Neil deGrasse Tyson", "Neil deGrasse Tyson"),
    ],
)
def test_a_headline_is_recased_as_a_whole(title, expected):
    assert expected in [found.tag for found in Tagger().suggest(Video(id="a", title=title, language="en"))]


def test_a_phrase_is_not_parted_from_its_negation():
    loaf = Video(id="loaf", title="No-Knead Bread", language="en", tags=("no knead bread",))
    assert "knead bread" not in tags_of(Tagger().suggest(replace(loaf, tags=())))
    assert "no-knead bread" in tags_of(Tagger().suggest(replace(loaf, tags=())), 3)
    cake = spoken("Almond cake", "This almond cake needs no special flour blends. " * 3)
    assert "flour blends" not in tags_of(Tagger().suggest(cake))
    assert "no banana bread" not in tags_of(Tagger([loaf]).suggest(spoken("Banana bread", TALK["bread"])))


def test_no_break_spaces_change_nothing():
    video = Video(
        id="new", title="Chewy Pretzel Knots", description="Bake pretzel knots at home.", language="en"
    )
    pasted = replace(video, title=video.title.replace(" ", "\xa0"))
    assert Tagger().suggest(pasted) == Tagger().suggest(video)


def test_a_stutter_is_no_tag():
    video = spoken("Street food", "The vendors vendors sell noodles. Those vendors vendors work late. " * 9)
    assert "vendors vendors" not in tags_of(Tagger().suggest(video))


def test_evidence_says_how_often_and_when():
    cues = [(0, "[Music] welcome back"), (72.4, "this is kimchi."), (90, "Good kimchi needs cabbage.")]
    video = Video(id="a", title="Kimchi at home", language="en", transcript=Transcript.from_cues(cues))
    found = by_tag(Tagger().suggest(video))["kimchi"]
    assert found.evidence == "in the title; said twice, first at 1:12"
    assert video.transcript.sentence_at(found.offset) == "welcome back this is kimchi."


@pytest.mark.parametrize(
    "title", ["", "🔥🔥", "IMG_0412.MOV", "2026-01-05", "Untitled video 3", "and then it was"]
)
def test_no_evidence_means_no_tags(tagger, title):
    video = Video(
        id="a", title=title, language="en", transcript=Transcript.from_text("[Music] um yeah [Applause]")
    )
    assert tagger.suggest(video, [Trend("bread", 100)]) == []


def test_sponsors_links_and_the_footer_are_not_tags(tagger):
    read = "This video is sponsored by Vaultly. Vaultly keeps passwords safe, so get Vaultly premium today. "
    video = cooking_video("challah", "bread", 30, tags=())
    video = replace(
        video,
        description=f"Get 20% off at https://vaultly.example/spoon\n{video.description}",
        transcript=Transcript.from_text(f"{video.transcript.text} {read}"),
    )
    for suggestions in (tagger.suggest(video), Tagger().suggest(video)):
        assert not re.search("vaultly|password|sponsor|http|example|apron", " ".join(tags_of(suggestions)))
    assert "friday" not in " ".join(tags_of(tagger.suggest(video)))


def test_the_titles_spelling_beats_a_misheard_name():
    video = spoken("Kubernetes in ten minutes", "Today we learn Kubernetis. Kubernetis runs containers. " * 8)
    found = [suggestion.tag for suggestion in Tagger().suggest(video)]
    assert "Kubernetes" in found[:3]
    assert "kubernetis" not in " ".join(found).lower()


def test_a_name_that_is_misheard_as_two_words_is_no_tag():
    video = spoken("I tested ChatGPT", "So chat gbt wrote a poem. Then Chad gbt drew a map. " * 8)
    found = tags_of(Tagger().suggest(video))
    assert "chatgpt" in found[:3]
    assert "gbt" not in " ".join(found)


def test_names_keep_their_capitals_and_shouting_does_not():
    video = spoken(
        "AMAZING SOURDOUGH in San Francisco on an iPhone", "We buy sourdough in San Francisco. " * 4
    )
    assert {"San Francisco", "iPhone", "sourdough"} <= {found.tag for found in Tagger().suggest(video)}


def test_unpunctuated_captions_give_about_the_same_tags(bakery):
    tagger, shared = Tagger(), []
    for video in bakery:
        plain = Transcript(re.sub(r"[.,!?;:]", "", video.transcript.text).lower())
        first, second = (
            set(tags_of(tagger.suggest(replace(video, tags=(), transcript=speech)), 10))
            for speech in (video.transcript, plain)
        )
        shared.append(len(first & second))
    assert fmean(shared) >= 8


def test_a_subject_late_in_a_long_stream_is_found():
    chatter = "Thanks for joining, we will see how it goes and talk about it in a moment. " * 6000
    late = (
        "Now the telescope. This telescope has a wide mirror, and a telescope like that shows Saturn. " * 12
    )
    assert "telescope" in tags_of(Tagger().suggest(spoken("Sunday stream", chatter + late)), 10)


def test_only_searches_about_the_video_become_tags():
    queries = ("bts wallpaper", "chocolate cake", "banana republic", "minecraft", "banana bread recipe")
    trends = [Trend(query, 100 - rank, 5000) for rank, query in enumerate(queries)]
    suggestions = Tagger().suggest(Video(id="a", title="Moist banana bread", language="en"), trends)
    assert {found.trend for found in suggestions} == {None, "banana bread recipe"}
    assert "banana bread recipe" in recommended(suggestions)
