import html
import re
from datetime import timedelta
from itertools import pairwise
from urllib.parse import urlencode

import pytest
from sqlalchemy import update
from tagtide.schema.records import Trend
from tagtide.schema.tables import jobs, snapshots, videos
from tagtide.web.app import create_app
from tagtide.workers.context import now, open_context
from tagtide.workers.jobs import Kind, request
from tagtide.workers.snapshots import Lookup, store_snapshots

from ..review.store import FULL, ODD, RYE, on_both_databases


def video(id_, **query):
    return f"/video?{urlencode({'id': id_, **query})}"


def rows(response):
    assert response.status_code == 200
    return [html.unescape(key) for key in re.findall(r'data-row="(.*?)"', response.text)]


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


@on_both_databases
def test_filters_search_and_orders(client, post, store):
    def listed(**query):
        return rows(client.get(f"/channels/{store.channel_id}/videos", query_string=query))

    orders = {
        "gain": [RYE, ODD, FULL, "bare"],
        "newest": [RYE, FULL, "bare", ODD],
        "oldest": [ODD, "bare", FULL, RYE],
    }
    for order, expected in orders.items():
        assert listed(order=order) == expected
        for key, walked in (("n", expected), ("p", expected[::-1])):
            for here, there in pairwise(walked):
                link = re.search(
                    rf'data-key="{key}" href="(.*?)"', client.get(video(here, order=order)).text
                )[1]
                assert client.get(html.unescape(link)).request.args["id"] == there

    assert listed(show="open") == [RYE, ODD, FULL]
    assert listed(show="untagged") == [ODD, "bare"]
    assert listed(trend="dark rye") == listed(search="BAKING dark") == listed(search=RYE) == [RYE]
    assert listed(search="хлеб") == listed(search="%") == [FULL]
    assert listed(search="\0'") == listed(page=99**20) == listed(show="unranked") == []
    post(video(FULL), approve="spelt")
    assert (listed(show="approved"), listed(show="open")) == ([FULL], [RYE, ODD])
    assert "2 to review 2 with no tags" in words(client.get(f"/channels/{store.channel_id}"))
    assert len(rows(client.get("/"))) == 2
    assert rows(client.get("/channels?search=ADA")) == [str(store.channel_id)]


def test_the_overview_shows_what_is_new_and_the_course_of_a_trend(client, store):
    with store.context.write() as connection:
        connection.execute(update(videos).values(recommended_at=now() - timedelta(days=3)))
        connection.execute(update(videos).filter_by(id=FULL).values(recommended_at=now()))
        for age, popularity in ((3, 20), (2, 40), (1, 80)):
            store_snapshots(connection, {Lookup("file", "", "", "26"): [Trend("dark rye", popularity)]})
            connection.execute(
                update(snapshots).filter_by(current=True).values(taken_at=now() - timedelta(days=age))
            )
    page = client.get(f"/channels/{store.channel_id}")
    assert "1 new since last night" in words(page)
    assert "dark rye 1 video interest 80" in words(page)
    assert re.findall(r'<polyline points="(.*?)"', page.text) == ["4.0,23.5 70.0,17.0 136.0,4.0"]


def test_waiting_and_failed_work_says_what_to_do(client, store):
    with store.context.write() as connection:
        request(connection, Kind.RANK, [(RYE, store.channel_id), (FULL, store.channel_id)])
        connection.execute(
            update(jobs).filter_by(subject=FULL).values(failed=True, error="It ran out of memory.")
        )
    text = words(client.get(f"/channels/{store.channel_id}"))
    expected = [
        "2 of 4 videos up to date",
        "Ranking 1 video: due now",
        "tagtide refresh",
        "out of memory",
        "tagtide retry",
    ]
    assert [phrase for phrase in expected if phrase not in text] == []


def test_empty_states_say_what_to_do(client, store, tmp_path, monkeypatch):
    assert "Add your own, or import its captions" in words(client.get(video("bare")))
    assert "show all videos" in words(client.get(f"/channels/{store.channel_id}/videos?search=zebra"))
    monkeypatch.setenv("TAGTIDE_HOME", str(tmp_path / "empty"))
    assert "tagtide backfill @handle" in words(create_app(open_context()).test_client().get("/"))


@pytest.mark.parametrize("address", ["/video", "/video?id=%00", "/channels/99", f"/channels/{9**30}/videos"])
def test_what_is_not_stored_is_not_found(client, address):
    assert client.get(address).status_code == 404


def test_undoing_a_rejection_gives_the_approval_back(post, store):
    post(video(RYE), approve="caraway")
    page = post(video(RYE), reject="caraway")
    assert store.decided() == {"caraway": False}
    assert '<input type="hidden" name="approve" value="caraway">' in page.text
