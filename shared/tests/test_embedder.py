import os
import subprocess
import sys

import numpy as np
import pytest

from homewatt.shared.models.embedder import MODEL, local_embedder, why_unavailable
from homewatt.shared.runtime.idle import release_unused

FILES = "tokenizer.json", "onnx/model.onnx"
REPORT = "from homewatt.shared.models.embedder import why_unavailable; print(why_unavailable())"


def offline(**environment):
    environment = os.environ | {"HF_ENDPOINT": "http://127.0.0.1:9"} | environment
    return subprocess.check_output([sys.executable, "-c", REPORT], env=environment, text=True)


def test_like_meanings_are_near_whatever_else_is_in_the_batch():
    embedder = local_embedder() or pytest.skip(why_unavailable())
    vectors = embedder.embed(["my power bill", "electricity costs", "a red kite " * 900, "\ud800"])
    assert vectors[0] @ vectors[1] > 0.4 > vectors[0] @ vectors[2]
    assert np.allclose(embedder.embed(["my power bill"])[0], vectors[0], atol=1e-5)
    assert offline().strip() == "None"  # once cached, it needs no network


def test_offline_with_no_copy_it_says_what_to_do(tmp_path):
    assert "Connect to the internet once" in offline(HF_HUB_CACHE=str(tmp_path))


def test_it_can_be_turned_off(monkeypatch):
    monkeypatch.setenv("HOMEWATT_EMBEDDER", "off")
    assert local_embedder() is None
    assert "turned off" in why_unavailable()


def test_it_gives_the_same_vectors_after_resting():
    embedder = local_embedder() or pytest.skip(why_unavailable())
    before = embedder.embed(["my power bill"])
    release_unused(idle_s=0)
    assert np.array_equal(embedder.embed(["my power bill"]), before)


def test_a_cached_copy_of_another_revision_is_not_used(tmp_path):
    model, other = tmp_path / f"models--{MODEL.replace('/', '--')}", "0" * 40
    for name in ("refs/main", *(f"snapshots/{other}/{n}" for n in FILES)):
        (model / name).parent.mkdir(parents=True, exist_ok=True)
        (model / name).write_text(other)
    assert "could not be downloaded" in offline(HF_HUB_CACHE=str(tmp_path))


def test_a_worker_that_was_killed_is_started_again():
    embedder = local_embedder() or pytest.skip(why_unavailable())
    before = embedder.embed(["my power bill"])
    embedder._worker.kill()
    embedder._worker.wait()
    assert np.array_equal(embedder.embed(["my power bill"]), before)


def test_a_damaged_copy_is_named(tmp_path):
    assert f"{tmp_path} could not be loaded" in offline(HOMEWATT_EMBEDDER_FOLDER=str(tmp_path))
