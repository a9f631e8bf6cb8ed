import numpy as np
import pytest
from gensim.models import KeyedVectors
from msgspec.structs import replace
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from tagtide.ranking import RankingOptions, Tagger, Transcript, Trend, Video
from tagtide.ranking.paper.enrichment import distances, granular_tags, unanimous, word_movers_distance
from tagtide.ranking.paper.pke_adapter import pke_installed
from tagtide.ranking.rankers import load_ranker
from tagtide.schema.errors import InputError

from tests.ranking.made_up import cooking_channel, cooking_video, recommended, tags_of

PLAIN = RankingOptions(ranker="paper", paper_weight=1, paper_rerank=False, paper_common_removal=False)
TRENDS = tuple(
    Trend(query, 50) for query in ("bts wallpaper", "banana bread recipe", "tax return", "banana cake")
)


def confidences(options, video, channel=()):
    return {found.tag.lower(): found.confidence for found in Tagger(channel, options).suggest(video)}


def matches(options, video, trends=TRENDS):
    ranker = load_ranker(options)
    return ranker.match_trends(video, trends, ranker.train([]), {})


def test_candidates_are_runs_of_nouns_and_adjectives():
    speech = Transcript.from_text("We quickly pour the sticky dough and then it goes into a wooden basket.")
    found = confidences(PLAIN, Video(id="a", title="", language="en", transcript=speech))
    assert set(found) == {"sticky dough", "wooden basket"}


def test_the_weight_lifts_phrases_of_the_title():
    speech = Transcript.from_text(
        "The dough needs flour. The dough needs water. The dough needs salt and caraway."
    )
    video = Video(id="a", title="Caraway", language="en", transcript=speech)
    assert confidences(PLAIN, video)["caraway"] < confidences(PLAIN, video)["dough"]
    assert tags_of(Tagger((), replace(PLAIN, paper_weight=7)).suggest(video), 1) == ["caraway"]


def test_common_candidates_are_removed():
    channel, video = cooking_channel(), cooking_video("challah", "bread", tags=())
    assert "scratch" in confidences(PLAIN, video, channel)
    remaining = confidences(replace(PLAIN, paper_common_removal=True), video, channel)
    assert "scratch" not in remaining
    assert "challah" in remaining


def test_reranking_changes_the_scores_of_the_same_candidates():
    channel, video = cooking_channel(), cooking_video("challah", "bread", tags=())
    plain, reranked = (confidences(replace(PLAIN, paper_rerank=on), video, channel) for on in (False, True))
    assert plain.keys() == reranked.keys()
    assert plain != reranked


@pytest.mark.parametrize("level", ["word", "sentence", "cluster"])
def test_every_level_ranks_the_related_search_first(level):
    video = Video(
        id="a", title="Sunday", language="en", tags=("banana", "banana bread", "quick bread", "breakfast")
    )
    found = matches(replace(PLAIN, trend_level=level), video)
    assert found[0].query == "banana bread recipe"
    assert not any(match.on_topic for match in found if "banana" not in match.query)


def test_a_video_without_tags_uses_its_title():
    suggestions = Tagger((), PLAIN).suggest(Video(id="a", title="Banana bread", language="en"), TRENDS)
    assert "banana bread recipe" in recommended(suggestions)
    assert "bts wallpaper" not in tags_of(suggestions)


def test_granular_tags_group_the_words():
    tags = [np.eye(4)[[0, 1]], np.eye(4)[[0]], np.eye(4)[[2, 3]]]
    sizes = {level: sorted(map(len, granular_tags(tags, level))) for level in ("word", "sentence", "cluster")}
    assert sizes == {"word": [1, 2, 2], "sentence": [5], "cluster": [1, 1, 2]}


def test_word_movers_distance_is_the_cheapest_matching():
    first, second = (
        v / np.linalg.norm(v, axis=1, keepdims=True) for v in np.random.default_rng(0).normal(size=(2, 4, 8))
    )
    costs = cdist(first, second)
    assert word_movers_distance(first, second) == pytest.approx(costs[linear_sum_assignment(costs)].mean())


def test_one_of_seven_distances_can_veto():
    trends = [np.array([[1.0, 0.1]]), np.array([[0.1, 1.0]])]
    measured = distances([np.array([[1.0, 0.2]])], trends, np.vstack(trends))
    assert measured.shape == (7, 1, 2)
    assert unanimous(measured).tolist() == [True, False]
    measured[6] = measured[6, :, ::-1]
    assert unanimous(measured).tolist() == [False, False]


@pytest.mark.parametrize("name", ["vectors.kv", "vectors.bin", "vectors.txt"])
def test_word_vectors_can_come_from_a_file(tmp_path, name):
    vectors = KeyedVectors(3)
    vectors.add_vectors(
        ["bread", "tax", "banana"], np.array([[1, 0.2, 0.1], [1, 0.3, 0.1], [-1, 1, 2]], np.float32)
    )
    path = str(tmp_path / name)
    vectors.save(path) if name.endswith("kv") else vectors.save_word2vec_format(
        path, binary=name.endswith("bin")
    )
    video = Video(id="a", title="", language="en", tags=("bread",))
    assert matches(replace(PLAIN, word_vectors=path), video)[0].query == "tax return"


@pytest.mark.parametrize("exists", [True, False])
def test_a_wrong_vector_file_names_the_setting(tmp_path, exists):
    path = tmp_path / "vectors.txt"
    if exists:
        path.write_text("no vectors here")
    with pytest.raises(InputError, match="TAGTIDE_WORD_VECTORS"):
        matches(replace(PLAIN, word_vectors=str(path)), Video(id="a", title="bread", language="en"))


def test_pke_extracts_or_says_how_to_install_it():
    options, video = RankingOptions(ranker="pke"), cooking_video("challah", "bread", tags=())
    if pke_installed():
        assert "dough" in confidences(options, video)
    else:
        with pytest.raises(InputError, match="needs pke"):
            confidences(options, video)
