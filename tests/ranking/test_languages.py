import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tagtide.ranking import RankingOptions, Tagger, Transcript, Trend, Video
from tagtide.ranking.tag_rules import tag_problem
from tagtide.ranking.text.languages import video_language

from tests.ranking.made_up import tags_of


def suggested(title, language=None, **more):
    return [found.tag for found in Tagger().suggest(Video(id="a", title=title, language=language, **more))]


@pytest.mark.parametrize(
    ("title", "language", "expected"),
    [
        ("C++ or C# or Node.js: what GPT-4 picks", "en", ["C++", "C#", "Node.js", "GPT-4"]),
        ("L'histoire de la crème brûlée", "fr", ["crème brûlée", "histoire"]),
        ("Jalapeños rellenos con queso", "es", ["Jalapeños rellenos", "queso"]),
        ("Käsespätzle mit Zwiebeln", "de-DE", ["Käsespätzle", "Zwiebeln"]),
        ("पनीर टिक्का बनाने की विधि", "hi", ["पनीर टिक्का"]),
        ("マインクラフトで巨大な城を建築する", "ja", ["マインクラフト", "建築"]),
        ("我们今天学习Python和人工智能", "zh-Hans", ["人工智能", "Python"]),
        ("Борщ по рецепту бабушки", None, ["Борщ"]),
    ],
)
def test_words_survive_as_written(title, language, expected):
    assert set(expected) <= set(suggested(title, language))


def test_stop_words_follow_the_language():
    assert "Hat" not in suggested("Die Katze hat Hunger und Durst", "de")
    assert not {"die", "hat", "und"} & {
        tag.lower() for tag in suggested("Die Katze hat Hunger und Durst", "de")
    }
    assert "hat" in suggested("Knit a hat", "en")
    assert "Not" in suggested("Hilfe in der Not", "de")


def test_stems_follow_the_language():
    speech = Transcript.from_text("Las canciones son bonitas. Esta canción es nueva. Canciones para todos.")
    found = Tagger().suggest(Video(id="a", title="Canción del verano", language="es", transcript=speech))
    assert next(s for s in found if s.tag.lower() == "canción").evidence == "in the title; said 3 times"


@pytest.mark.parametrize(
    ("stated", "title", "language"),
    [
        ("pt-BR", "anything", "pt"),
        ("zxx", "Comment réussir une pâte à crêpes sans grumeaux", "fr"),
        (None, "Wie man einen Apfelkuchen ohne Zucker backt", "de"),
        (None, "ラーメンの作り方", "ja"),
        (None, "Pasta", "en"),
    ],
)
def test_the_stated_language_comes_before_detection(stated, title, language):
    assert video_language(Video(id="a", title=title, language=stated)) == language


def test_english_meanings_are_not_applied_to_other_languages():
    video = Video(id="a", title="Gift im Boot: der Chef hat Angst", language="de")
    suggestions = Tagger().suggest(
        video, [Trend("christmas presents", 100), Trend("shoes", 90), Trend("boot", 10)]
    )
    assert not any("topic" in found.sources for found in suggestions)
    assert {found.trend for found in suggestions} == {None, "boot"}


@pytest.mark.parametrize(
    "marker", ["[Music]", "[Música]", "[音楽]", "(Applaudissements)", "（笑）", "[संगीत]", "♪♪"]
)
def test_sound_markers_are_dropped_in_any_language(marker):
    assert Transcript.from_text(f"one {marker} two (or three)").text == "one two (or three)"


any_text = st.text(st.one_of(st.characters(codec="utf-8"), st.sampled_from(" .-'#\nあ漢ก́abc1")), max_size=60)


@pytest.mark.parametrize("ranker", ["learned", "paper"])
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(any_text, any_text, st.lists(any_text, max_size=3), st.sampled_from(["en", "ja", "hi", "xx", None]))
def test_any_text_gives_valid_tags(ranker, title, body, tags, language):
    video = Video(
        id="a",
        title=title,
        description=body,
        channel=body[:9],
        tags=tuple(tags),
        language=language,
        transcript=Transcript.from_text(body + title),
    )
    other = Video(id="b", title=body, tags=(title, *tags))
    found = Tagger([video, other], RankingOptions(ranker=ranker)).suggest(
        video, [Trend(body, 1), Trend(title)]
    )
    assert not any(map(tag_problem, tags_of(found)))
    assert all(0 <= suggestion.confidence <= 1 for suggestion in found)
