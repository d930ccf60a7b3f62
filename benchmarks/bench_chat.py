"""A local chat turn through HTTP, and how well messages are understood that were not taught."""

import statistics
import tempfile
import time
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from homewatt.router.understanding.classifier import fit
from homewatt.router.understanding.intents import ROUTES, examples
from homewatt.shared.models.embedder import Embedder, Vectors, local_embedder
from tests.served import served

FOLDS, ROUNDS, TARGET_MS = 5, 8, 50
QUESTIONS = [
    "How much did I use last month?",
    "What did the EV charger use on weekdays between 4 and 9pm in the last 90 days?",
    "Which appliances use the most?",
    "Compare last month with the month before",
    "What was my last bill?",
    "What was my highest demand this year?",
    "How much did I buy from the grid last month, and what was that month's bill?",
    "What is a demand charge?",
    "Is the pool pump running?",
]


class Remembering:
    """Embeds each text once, however many folds it is in."""

    def __init__(self, embedder: Embedder) -> None:
        self.name, self._embedder = embedder.name, embedder
        self._known: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in texts if text not in self._known]
        self._known.update(zip(new, self._embedder.embed(new), strict=True))
        return np.array([self._known[text] for text in texts])


def cross_validate(embedder: Embedder | None) -> tuple[float, float]:
    """Percent of routes and of intents that are right, each example held out once."""
    routes = intents = 0
    for fold in range(FOLDS):
        held = {e for e in examples() if zlib.crc32(e.text.encode()) % FOLDS == fold}
        classifier = fit([e for e in examples() if e not in held], embedder)
        for example in held:
            guess, intent = classifier.guesses(example.text)[0], example.label.partition("/")[0]
            routes += guess.route == ROUTES[intent]
            intents += guess.intent == intent
    return 100 * routes / len(examples()), 100 * intents / len(examples())


def turn_times_ms() -> list[float]:
    local = {"HOMEWATT_PROVIDERS": "local", "HOMEWATT_CHAT_QUICK_START": "false"}
    with tempfile.TemporaryDirectory() as tmp, served(Path(tmp) / "data", settings=local) as site:
        api = site.api
        api.put("/v1/homes/demo", {"template": "demo"})
        times_ms = []
        for question in QUESTIONS * (1 + ROUNDS):
            began_s = time.perf_counter()
            reply = api.post("/v1/homes/demo/chat", {"message": question})
            times_ms.append(1000 * (time.perf_counter() - began_s))
            if reply["status"] != "answered" or reply["asks"]:
                raise SystemExit(f"{question!r} was not answered: {reply['text']}")
    return times_ms[len(QUESTIONS) :]  # the first round loads the model and the readings


def main() -> None:
    times_ms = turn_times_ms()
    median_ms, slow_ms = statistics.median(times_ms), statistics.quantiles(times_ms, n=20)[-1]
    print(
        f"Local turn through HTTP, a year of 15-minute data: median {median_ms:.0f} ms, 95th "
        f"percentile {slow_ms:.0f} ms (target {TARGET_MS} ms median): "
        f"{'met' if median_ms <= TARGET_MS else 'missed'}"
    )
    embedder = local_embedder()
    models = {"embeddings and terms": Remembering(embedder)} if embedder else {}
    for name, model in (models | {"terms alone": None}).items():
        routes, intents = cross_validate(model)
        print(
            f"{FOLDS}-fold cross-validation on {len(examples()):,} model-written examples, {name}: "
            f"routes {routes:.1f}%, intents {intents:.1f}% (no target)"
        )


if __name__ == "__main__":
    main()
