import json
import zlib

import numpy as np
import pytest

from homewatt.knowledge.indexing import search_index
from homewatt.knowledge.search.words import terms
from homewatt.shared.contracts.homes import HomeDeleted
from homewatt.shared.errors import Invalid, NotFound
from services.knowledge.tests.library import LEASE, MANUAL, add, search
from services.knowledge.tests.recorder import recording


def status(knowledge, home, document):
    return knowledge.api.get(f"{home}/documents/{document}", wait=False)["status"]


def files_holding(knowledge, word):
    files = (path for path in knowledge.folder.rglob("*") if path.is_file())
    return [path.name for path in files if word in path.read_bytes()]


def test_indexing_is_a_job_that_answers_202_until_it_is_done(knowledge, embedder):
    home = knowledge.home()
    added = knowledge.api.send("POST", f"{home}/documents", files={"file": ("lease.md", LEASE)})
    assert (added.status_code, added.json()["status"]) == (202, "indexing")
    assert knowledge.api.send("GET", added.headers["Location"]).status_code == 202
    knowledge.settle()
    done = knowledge.api.send("GET", added.headers["Location"])
    assert (done.status_code, done.json()["embedder"]) == (200, embedder.name)


def test_a_paraphrase_finds_its_passage_with_page_and_date(knowledge, embedder):
    home = knowledge.home()
    manual = add(knowledge, home, "manual.pdf", MANUAL)
    add(knowledge, home)
    best = search(knowledge, home, "why is it clattering so loudly?")[0]
    assert (best["document"], best["page"], best["date"]) == (manual, 2, "2019-05-04")
    assert "Cats and dogs" in search(knowledge, home, "can I keep a pet?")[0]["text"]
    page = knowledge.api.get(f"{home}/documents/{manual}/passages", {"page": 2})
    assert [passage["heading"] for passage in page["passages"]] == ["Noise"]


def test_a_code_is_found_by_its_letters(knowledge, embedder):
    home = knowledge.home()
    add(knowledge, home)
    assert "$900" in search(knowledge, home, "QX-4471")[0]["text"]


@pytest.mark.parametrize(
    "question", ["Who won the cup final?", "Is a Nest thermostat allowed?", '" OR * NEAR(', "the"]
)
def test_nothing_is_found_when_nothing_answers(knowledge, embedder, question):
    home = knowledge.home()
    add(knowledge, home)
    assert search(knowledge, home, question) == []


def test_one_home_never_sees_anothers_documents(knowledge):
    ours, theirs = knowledge.home("ours"), knowledge.home("theirs")
    lease = add(knowledge, theirs)
    add(knowledge, ours, "manual.pdf", MANUAL)
    assert search(knowledge, theirs, "security deposit")
    assert search(knowledge, ours, "security deposit") == []
    for path in (f"search?q=deposit&document={lease}", f"documents/{lease}/file"):
        with pytest.raises(NotFound):
            knowledge.api.send("GET", f"{ours}/{path}")


def test_a_search_can_be_held_to_a_document_or_a_category(knowledge):
    home = knowledge.home()
    manual = add(knowledge, home, "manual.pdf", MANUAL, category="Equipment")
    add(knowledge, home)
    assert search(knowledge, home, "security deposit", document=manual) == []
    assert search(knowledge, home, "security deposit", category="equipment") == []
    assert search(knowledge, home, "spray arm", category="equipment")


def test_the_same_file_is_kept_once_and_a_namesake_replaces_only_on_request(knowledge):
    home = knowledge.home()
    first = add(knowledge, home)
    assert add(knowledge, home, "copy.md") == first
    assert add(knowledge, home, content=LEASE.replace(b"900", b"950"), replace="true") == first
    assert [("$950" in p["text"]) for p in search(knowledge, home, "security deposit", k=1)] == [
        True
    ]
    assert files_holding(knowledge, b"$900") == []
    assert add(knowledge, home) != first


def test_a_replacement_that_cannot_be_read_leaves_the_old_document(knowledge):
    home = knowledge.home()
    lease = add(knowledge, home)
    with pytest.raises(Invalid):
        knowledge.api.upload("PUT", f"{home}/documents/{lease}", {"file": ("a.pdf", b"%PDF-1")})
    assert knowledge.api.send("GET", f"{home}/documents/{lease}/file").content == LEASE


@pytest.mark.parametrize("deleted", ["document", "home"])
def test_deleting_leaves_none_of_the_text_on_disk(knowledge, deleted):
    home = knowledge.home()
    lease = add(knowledge, home)
    assert files_holding(knowledge, b"landlord")
    if deleted == "home":
        knowledge.context("router").commit(HomeDeleted())
    else:
        knowledge.api.delete(f"{home}/documents/{lease}")
    knowledge.settle()
    assert files_holding(knowledge, b"landlord") == []


def test_a_document_deleted_before_it_is_indexed_leaves_nothing(knowledge):
    home = knowledge.home()
    added = knowledge.api.send("POST", f"{home}/documents", files={"file": ("a.md", LEASE)}).json()
    knowledge.api.delete(f"{home}/documents/{added['id']}")
    knowledge.settle()
    assert knowledge.context("knowledge").blobs.keys() == []


def test_a_lost_index_is_rebuilt_from_the_stored_documents(knowledge, embedder):
    home = knowledge.home()
    add(knowledge, home)
    before = search(knowledge, home, "can I keep a pet?")
    knowledge.host.close()
    (knowledge.folder / "search.sqlite3").unlink()
    knowledge.restart()
    assert search(knowledge, home, "can I keep a pet?") == before


def test_without_the_model_keywords_work_and_the_status_says_why(knowledge, monkeypatch, tmp_path):
    monkeypatch.setenv("HOMEWATT_EMBEDDER_FOLDER", str(tmp_path))
    home = knowledge.home()
    assert status(knowledge, home, add(knowledge, home)) == "keywords_only"
    assert "landlord pays" in search(knowledge, home, "who pays for repairing it?")[0]["answer"]
    library = knowledge.api.get(f"{home}/documents")
    assert library["search"] == "keywords_only"
    assert "could not be loaded" in library["notes"][0]


def bag_of_words(request):
    def vector(text):
        slots = [zlib.crc32(term.encode()) % request["dimensions"] for term in ["", *terms(text)]]
        return np.bincount(slots, minlength=request["dimensions"]).astype(float).tolist()

    return {"data": [{"index": n, "embedding": vector(t)} for n, t in enumerate(request["input"])]}


def test_changing_the_embedder_rebuilds_the_index(knowledge, embedder, monkeypatch):
    home = knowledge.home()
    lease = add(knowledge, home)
    with recording(bag_of_words) as (url, requests):
        monkeypatch.setenv("HOMEWATT_EMBEDDER", "openai")
        monkeypatch.setenv("OPENAI_API_KEY", "testing")
        monkeypatch.setenv("HOMEWATT_OPENAI_URL", url)
        assert search(knowledge, home, "security deposit")  # by keyword, meanwhile
        assert status(knowledge, home, lease) == "indexing"
        knowledge.settle()
        assert "$900" in search(knowledge, home, "security deposit")[0]["text"]
    assert requests[0]["Authorization"] == "Bearer testing"
    assert knowledge.api.get(f"{home}/documents/{lease}")["embedder"].startswith("openai/")
    ctx = knowledge.context("knowledge")
    assert len(ctx.resource(search_index).editions(ctx.home.id)) == 1
    assert len([key for key in ctx.blobs.keys("documents/") if "vectors" in key]) == 1


def test_a_failing_embedder_leaves_a_document_searchable_by_keyword(knowledge, monkeypatch):
    monkeypatch.setenv("HOMEWATT_EMBEDDER", "openai")
    monkeypatch.setenv("OPENAI_API_KEY", "testing")
    monkeypatch.setenv("HOMEWATT_OPENAI_URL", "http://127.0.0.1:9")
    home = knowledge.home()
    lease = add(knowledge, home)
    found = knowledge.api.get(f"{home}/search", {"q": "security deposit"})
    assert found["passages"] and "OpenAI gave no embeddings" in found["notes"][0]
    assert status(knowledge, home, lease) == "keywords_only"


def test_the_command_adds_a_folder_and_names_each_file_that_it_cannot(cli, tmp_path):
    (tmp_path / "papers" / "flat").mkdir(parents=True)
    for name, content in {"flat/lease.md": LEASE, "bad.pdf": b"%PDF-", "a.jpg": b"\0"}.items():
        (tmp_path / "papers" / name).write_bytes(content)
    cli("home", "set", "--timezone", "UTC")
    code, out, err = cli("documents", "add", "papers")
    assert (code, out.split(":")[0], err.split(":")[0]) == (
        1,
        "flat/lease.md is searchable",
        "bad.pdf",
    )
    assert "$900" in cli("search", "security deposit", "--document", "flat/lease.md")[1]
    assert cli("documents", "delete", "flat/lease.md")[0] == 0
    assert json.loads(cli("documents", "list", "--json")[1])["documents"] == []
