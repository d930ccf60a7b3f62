"""One contract, for both adapters."""

from uuid import uuid4

import numpy as np
import pytest

from homewatt.knowledge.reading.passages import Passage
from homewatt.knowledge.search.port import Entry
from homewatt.knowledge.search.sqlite import SqliteSearch
from homewatt.shared.errors import Refusal
from services.knowledge.tests.library import MANUAL, add, search


@pytest.fixture(params=["sqlite", "temporary", pytest.param("opensearch", marks=pytest.mark.stack)])
def index(request, tmp_path):
    if request.param == "opensearch":
        from homewatt.knowledge.search.opensearch import OpenSearchSearch

        index = OpenSearchSearch(request.getfixturevalue("opensearch_url"), f"test-{uuid4().hex}")
    else:
        index = SqliteSearch(tmp_path if request.param == "sqlite" else None)
    yield index
    index.close()


def entries(edition, *texts, vectors=None):
    return [
        Entry(
            edition,
            number,
            Passage(page=number + 1, heading="Héading", sentences=[f"{text}\n"]),
            text.split(),
            None if vectors is None else np.array([vectors[number]] * 2, np.float32),
        )
        for number, text in enumerate(texts)
    ]


def places(found):
    return [(entry.edition, entry.number) for entry in found]


def test_an_empty_index_finds_nothing(index):
    assert index.editions("home") == {}
    assert index.matching(["a"], ["heat"], 5) == []
    assert index.nearest(["a"], np.ones(2, np.float32), 5) == []
    assert index.frequencies(["a"], ["heat"]) == {"heat": 0}
    index.remove(["a"])


def test_an_entry_comes_back_as_it_was_put(index):
    [put] = entries("a", "wärme pump", vectors=[[0.5, -0.25]])
    index.put("home", [put])
    [found] = index.matching(["a"], ["wärme"], 5)
    assert (found.passage, found.terms) == (put.passage, put.terms)
    assert found.vectors.tolist() == put.vectors.tolist()


def test_more_and_rarer_words_rank_higher(index):
    index.put("home", entries("a", "heat x", "pump x", "heat pump", "heat y", *["z z"] * 6))
    assert places(index.matching(["a"], ["heat", "pump"], 2)) == [("a", 2), ("a", 1)]
    assert index.frequencies(["a"], ["heat", "pump", "ice"]) == {"heat": 3, "pump": 2, "ice": 0}
    assert index.matching(["a"], [], 2) == []


def test_the_nearest_vectors_are_those_of_exact_search(index):
    vectors = np.random.default_rng(1).normal(size=(60, 384)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    index.put("home", entries("a", *["x"] * 30, vectors=vectors[:30]))
    index.put("home", entries("b", *["x"] * 30, vectors=vectors[30:]))
    asked = 3 * vectors[41] + 2 * vectors[7] + vectors[59] - 4 * vectors[0]
    assert places(index.nearest(["a", "b"], asked, 3)) == [("b", 11), ("a", 7), ("b", 29)]


def test_a_query_sees_only_the_editions_that_it_names(index):
    index.put("ours", entries("a", "heat", vectors=[[0, 1]]))
    index.put("theirs", entries("b", "heat", "heat", vectors=[[1, 0], [1, 0]]))
    assert places(index.matching(["a"], ["heat"], 5)) == [("a", 0)]
    assert places(index.nearest(["a"], np.array([1, 0], np.float32), 5)) == [("a", 0)]
    assert index.frequencies(["a"], ["heat"]) == {"heat": 1}
    assert index.editions("ours") == {"a": 1}


def test_putting_twice_and_removing_twice_are_harmless(index):
    for _ in range(2):
        index.put("home", entries("a", "heat", "pump", vectors=[[0, 1], [1, 0]]))
        index.put("home", entries("b", "heat"))
    assert index.editions("home") == {"a": 2, "b": 1}
    for _ in range(2):
        index.remove(["a"])
    assert places(index.matching(["a", "b"], ["heat"], 5)) == [("b", 0)]
    assert index.nearest(["a"], np.array([1, 0], np.float32), 5) == []


def test_words_are_never_query_syntax(index):
    index.put("home", entries("a", "heat"))
    assert index.matching(["a"], ['"', "NOT", "he*", "terms:x", "(", "-"], 5) == []


@pytest.mark.stack
def test_the_service_searches_and_forgets_through_opensearch(
    opensearch_url, knowledge, embedder, monkeypatch
):
    monkeypatch.setenv("HOMEWATT_OPENSEARCH_URL", opensearch_url)
    monkeypatch.setenv("HOMEWATT_OPENSEARCH_INDEX", f"test-{uuid4().hex}")
    home = knowledge.home()
    manual = add(knowledge, home, "manual.pdf", MANUAL)
    add(knowledge, home)
    assert knowledge.api.get(f"{home}/documents")["index"] == "OpenSearch"
    assert search(knowledge, home, "why is it clattering so loudly?")[0]["page"] == 2
    knowledge.api.delete(f"{home}/documents/{manual}")
    knowledge.settle()
    assert search(knowledge, home, "spray arm") == []


def test_an_unreachable_opensearch_is_named_and_loses_no_document(knowledge, monkeypatch):
    monkeypatch.setenv("HOMEWATT_OPENSEARCH_URL", "http://admin:hunter2@127.0.0.1:9")
    home = knowledge.home()
    add(knowledge, home)
    with pytest.raises(Refusal, match=r"OpenSearch at 127\.0\.0\.1 failed") as refused:
        search(knowledge, home, "deposit")
    assert "hunter2" not in refused.value.detail
    monkeypatch.delenv("HOMEWATT_OPENSEARCH_URL")
    knowledge.restart()
    assert search(knowledge, home, "deposit")


def test_requests_to_an_aws_domain_are_signed():
    from homewatt.knowledge.search.opensearch import OpenSearchSearch, aws_region_of
    from services.knowledge.tests.recorder import recording

    assert aws_region_of("search-home-abc.eu-west-1.es.amazonaws.com") == "eu-west-1"
    assert aws_region_of("es.amazonaws.com.example.org") is None
    with recording(lambda _: {}) as (url, requests):
        OpenSearchSearch(url, "test", "eu-west-1").editions("home")
    assert "/eu-west-1/es/aws4_request" in requests[0]["Authorization"]
