"""A first question, while the classifier is still being fitted."""

import os
import sys
import threading

import pytest

from homewatt.router.chat import first_start
from homewatt.router.chat.first_start import Classifiers
from homewatt.shared.models import embedder


@pytest.fixture
def finish_fit(tmp_path, monkeypatch):
    """Stands in for the fitting process, which gets past words alone only when this is called."""
    if embedder.local_embedder() is None:
        pytest.skip(embedder.why_unavailable())
    gate, program = tmp_path / "gate", tmp_path / "python"
    os.mkfifo(gate)
    program.write_text(f"#!/bin/sh\necho\ncat '{gate}'\n")
    program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(program))
    monkeypatch.setattr(first_start, "is_cached", lambda _: False)
    monkeypatch.setenv("HOMEWATT_CHAT_QUICK_START", "true")
    return lambda: gate.write_text("")


@pytest.mark.skipif(os.name != "posix", reason="the stand-in is a shell script")
def test_a_first_question_waits_for_a_fit_that_ends_soon(finish_fit):
    classifiers = Classifiers()
    threading.Timer(0.2, finish_fit).start()
    classifier, is_provisional = classifiers.best(wait=False)
    assert classifier.embedder
    assert not is_provisional


@pytest.mark.skipif(os.name != "posix", reason="the stand-in is a shell script")
def test_words_alone_answer_and_say_so_until_a_slow_fit_ends(start, finish_fit, monkeypatch):
    monkeypatch.setattr(first_start, "PATIENCE_S", 0)
    world = start("router")
    chat = f"{world.home()}/chat"
    early = world.api.post(chat, {"message": "What can you do?"})["text"]
    finish_fit()
    assert "You can ask me to" in early
    assert "still setting up" in early
    assert world.context("router").resource(Classifiers).best(wait=True).classifier.embedder
    assert "setting up" not in world.api.post(chat, {"message": "What can you do?"})["text"]


def test_if_no_process_can_be_started_the_server_does_the_work(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/no/such/python")
    monkeypatch.setattr(first_start, "is_cached", lambda _: False)
    classifier, is_provisional = Classifiers().best(wait=True)
    assert not is_provisional
    assert classifier.guesses("what was my last bill")[0].route == "analysis"
