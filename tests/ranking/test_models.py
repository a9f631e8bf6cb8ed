import os
import subprocess
import sys

import numpy as np
import pytest
from tagtide.ranking import RankingOptions
from tagtide.ranking.learned.network import Examples, Network, chance
from tagtide.ranking.rankers import load_ranker
from tagtide.ranking.topics import main_topics
from tagtide.ranking.training_set import MOST_TRAINING_VIDEOS, choose_training_set, training_reach
from tagtide.schema.errors import UnreadableModelError

from tests.ranking.made_up import cooking_channel, cooking_video
from tests.support import CHECKOUT

RANKERS = ["learned", "paper"]
SCRIPT = """
import random, sys
from tagtide.ranking import RankingOptions, Tagger, Video
from tests.ranking.made_up import cooking_channel, cooking_video
channel, options = cooking_channel(), RankingOptions(ranker=sys.argv[1])
random.Random(sys.argv[2]).shuffle(channel)
Tagger((), options).suggest(channel[0])
tagger = Tagger(channel, options)
print(tagger.suggest(cooking_video("challah", "bread", tags=())))
print(tagger.suggest(cooking_video("ramen", "soup")))
"""


@pytest.mark.parametrize("name", RANKERS)
def test_results_repeat_across_processes_and_input_orders(name):
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", SCRIPT, name, seed],
            cwd=CHECKOUT,
            env={**os.environ, "PYTHONHASHSEED": seed},
        )
        for seed in "12"
    }
    assert len(outputs) == 1
    assert b"challah" in outputs.pop().lower()


@pytest.mark.parametrize("name", RANKERS)
def test_a_stored_model_ranks_as_the_trained_one_and_damage_is_noticed(name):
    ranker = load_ranker(RankingOptions(ranker=name))
    model, video = ranker.train(cooking_channel()), cooking_video("challah", "bread", tags=())
    assert model.paragraphs is not None
    blob = model.to_bytes()
    assert ranker.keyphrases(video, ranker.read_model(blob)) == ranker.keyphrases(video, model)
    other = load_ranker(RankingOptions(ranker=RANKERS[name == "learned"]))
    for damaged in (b"", blob[:-9], blob[:99] + b"?!" + blob[101:], other.train([]).to_bytes()):
        with pytest.raises(UnreadableModelError):
            ranker.read_model(damaged)


def test_a_small_channel_trains_nothing_heavy():
    model = load_ranker(RankingOptions()).train(cooking_channel()[:5])
    assert (model.paragraphs, model.fitted) == (None, [])


def test_doc2vec_finds_videos_on_the_same_subject():
    model = load_ranker(RankingOptions()).train(cooking_channel())
    similarity = model.paragraphs.vectors @ model.paragraphs.vectors[model.numbers["ramen"]]
    nearest = {model.ids[number] for number in np.argsort(-similarity)[:8]}
    assert nearest == {video.id for video in cooking_channel()[1::3]}


def test_a_large_channel_trains_on_its_tagged_videos_first():
    videos = [(f"v{number}", None, number % 3 == 0) for number in range(6000)]
    chosen = choose_training_set(videos)
    assert len(chosen) == MOST_TRAINING_VIDEOS
    assert {id_ for id_, _, tagged in videos if tagged} < set(chosen)
    assert chosen == choose_training_set(reversed(videos))


def test_the_network_learns_calibrated_chances():
    draw = np.random.default_rng(0)
    signals = draw.choice([-1.0, 1.0], (4000, 2)).astype(np.float32)
    truth = np.where(signals[:, 0] == signals[:, 1], 0.8, 0.1)
    examples = Examples.of(signals, draw.random(4000) < truth, np.ones(4000))
    network = Network.untrained(np.zeros(2), [16], 0).fitted(
        examples, np.arange(4000), steps=400, rate=0.03, batch=64
    )
    assert chance(network.log_odds(signals)) == pytest.approx(truth, abs=0.05)


def test_main_topics_are_shared_subjects_and_not_the_channels_name():
    topics = main_topics(cooking_channel(), 3)
    assert topics[0] == "cooking"
    assert "tin spoon kitchen" not in topics


def test_training_reads_less_of_each_transcript_only_when_there_is_too_much():
    assert training_reach([500_000] * 100) == 90_000
    assert 7_500 < training_reach([500_000] * 3000) <= 25_000_000 // 3000
    assert training_reach([1_000] * 2900 + [500_000] * 100) == 90_000
