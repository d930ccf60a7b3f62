import os
import subprocess
import sys

import numpy as np
import pytest

from homewatt.shared.models.embedder import local_embedder, why_unavailable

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
