from hypothesis import given, settings
from hypothesis import strategies as st
from tagtide.ranking.merge import merge
from tagtide.ranking.tag_rules import budget_used, fitting, tag_identity, tag_problem
from tagtide.schema.records import Suggestion, TagRules, TrendMatch

from tests.ranking.made_up import recommended, tags_of


def found(tag, confidence=0.5, **more):
    return Suggestion(tag, confidence, ("title",), "in the title", **more)


def test_the_budget_counts_commas_and_quotes():
    assert budget_used([]) == 0
    assert budget_used(["rye", "banana bread"]) == 3 + 1 + 14
    assert budget_used(["🍞🍞"]) == 4


def test_a_tag_that_fills_the_budget_exactly_fits():
    present = ["a" * 99, "b" * 99, "c" * 99, "d" * 99]
    assert fitting(present, ["e" * 100]) == ["e" * 100]
    assert fitting(present, ["e" * 50 + " " + "e" * 48, "ok"]) == ["ok"]


def test_near_duplicates_and_present_tags_are_left_out():
    shortlist = [
        found("Node.js", 0.9),
        found("node js", 0.8),
        found("Recipes", 0.7),
        found("C++"),
        found("C#", 0.4),
    ]
    assert tags_of(merge(shortlist, [], TagRules(present=("recipe",)))) == ["node.js", "c++", "c#"]


def test_a_trend_adds_its_source_and_evidence():
    (merged,) = merge(
        [found("rye bread", 0.3)], [TrendMatch("Rye Bread", 0.6, "a top search", True)], TagRules()
    )
    assert (merged.sources, merged.confidence) == (("title", "trends"), 0.6)
    assert merged.evidence == "in the title; a top search"


def test_a_trend_that_is_not_about_the_video_is_no_tag():
    assert merge([], [TrendMatch("bts", 0.99, "a breakout search", on_topic=False)], TagRules()) == []


def test_rules_add_ban_and_reject():
    shortlist = [found(tag) for tag in ("cheap bread", "cheapskate", "oven", "安いパン", "flour")]
    rules = TagRules(always=("My Brand",), never=("Cheap", "安い"), rejected=("OVEN",))
    assert recommended(merge(shortlist, [], rules)) == ["my brand", "cheapskate", "flour"]


def test_standing_tags_leave_room_for_specific_ones():
    standing = [
        found(f"standing tag number {number} " + "x" * 40, 0.95, standing=True) for number in range(20)
    ]
    specific = [found(tag, 0.3) for tag in ("rye", "starter", "crust", "steam", "caraway")]
    chosen = recommended(merge(standing + specific, [], TagRules()))
    assert {"rye", "starter", "crust", "steam", "caraway"} < set(chosen)


def test_guesses_and_reorderings_do_not_pad_the_budget():
    shortlist = [
        found("rye bread", 0.9),
        found("bread rye", 0.8),
        found("ryebread", 0.7),
        found("lunch", 0.02),
    ]
    assert recommended(merge(shortlist, [], TagRules())) == ["rye bread"]


def test_approved_tags_take_their_room_first():
    rules = TagRules(present=tuple(letter * 99 for letter in "abcd"), approved=("e" * 95,))
    assert recommended(merge([found("sourdough", 0.9), found("rye", 0.8)], [], rules)) == ["rye"]


tags = st.text(st.sampled_from("ab c,<é日🍞\n"), max_size=110)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(tags, max_size=8), st.lists(tags, max_size=40), st.lists(tags, max_size=4))
def test_recommended_tags_always_obey_youtubes_rules(present, offered, always):
    merged = merge(
        [found(tag, 0.9) for tag in offered], [], TagRules(present=tuple(present), always=tuple(always))
    )
    chosen = [suggestion.tag for suggestion in merged if suggestion.recommended]
    assert not chosen or budget_used(present + chosen) <= 500
    assert not any(tag_problem(suggestion.tag) for suggestion in merged)
    identities = [tag_identity(suggestion.tag) for suggestion in merged]
    assert len(set(identities)) == len(identities)
    assert set(identities).isdisjoint(map(tag_identity, present))
