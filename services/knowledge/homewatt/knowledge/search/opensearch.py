"""The Search port on OpenSearch. It needs no plugin: a script scores the vectors exactly."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from opensearchpy import OpenSearch, OpenSearchException, Urllib3AWSV4SignerAuth, helpers

from homewatt.knowledge.reading.passages import Passage
from homewatt.knowledge.search.port import Entry, unpacked_vectors
from homewatt.shared.errors import Unavailable
from homewatt.shared.models.embedder import Vectors

Json = dict[str, Any]

_AWS_DOMAIN = re.compile(
    r"\.([a-z0-9-]+)\.es\.amazonaws\.com(\.cn)?$|\.aos\.([a-z0-9-]+)\.on\.aws$"
)
_TIMEOUT_S, _WRITE_TIMEOUT_S = 10, 60
_MOST_EDITIONS = 10_000
_MAPPINGS = {
    "dynamic": False,
    "properties": {
        "owner": {"type": "keyword"},
        "edition": {"type": "keyword"},
        "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
        # A list of numbers would come back to a script sorted, so the vector is bytes.
        "direction": {"type": "binary", "doc_values": True},
    },
}
_COSINE = """
    BytesRef stored = doc['direction'].value;
    byte[] bytes = stored.bytes;
    int at = stored.offset;
    String asked = params.direction;
    int dot = 0; int norm = 1;
    for (int i = 0; i < asked.length(); i++) {
        int value = bytes[at + i];
        dot += value * (asked.charAt(i) - 384);
        norm += value * value;
    }
    return 10000 + dot / Math.sqrt(norm);
"""


class OpenSearchSearch:
    name = "OpenSearch"

    def __init__(self, url: str, index_prefix: str, aws_region: str | None = None) -> None:
        """Requests are signed if a region is given, or if the address is that of an AWS domain."""
        self._host = urlsplit(url).hostname or ""
        self._index = f"{index_prefix}-passages-1"  # the number is the format's
        options: Json = {"timeout": _TIMEOUT_S, "max_retries": 1, "pool_maxsize": 8}
        if region := aws_region or aws_region_of(self._host):
            import boto3

            credentials = boto3.Session().get_credentials()
            if credentials is None:
                raise Unavailable("OpenSearch on AWS needs AWS credentials, and none were found.")
            options["http_auth"] = Urllib3AWSV4SignerAuth(credentials, region, "es")
        self._client = OpenSearch([url], **options)

    def put(self, owner: str, entries: Sequence[Entry]) -> None:
        actions = (
            {"_index": self._index, "_id": f"{e.edition}-{e.number}", "_source": _source(owner, e)}
            for e in entries
        )
        with self._reaching():
            if not self._client.indices.exists(index=self._index):
                self._create_index()
            helpers.bulk(self._client, actions, chunk_size=200, request_timeout=_WRITE_TIMEOUT_S)
            self._client.indices.refresh(index=self._index)

    def _create_index(self) -> None:
        body = {"settings": {"auto_expand_replicas": "0-1"}, "mappings": _MAPPINGS}
        try:
            self._client.indices.create(index=self._index, body=body)
        except OpenSearchException as error:
            if "resource_already_exists" not in str(error):  # another copy may have got in first
                raise

    def remove(self, editions: Sequence[str]) -> None:
        with self._reaching():
            self._client.delete_by_query(
                index=self._index,
                body={"query": _among(editions)},
                params={"refresh": "true", "conflicts": "proceed", "ignore_unavailable": "true"},
                request_timeout=_WRITE_TIMEOUT_S,
            )

    def editions(self, owner: str) -> dict[str, int]:
        grouping = {"terms": {"field": "edition", "size": _MOST_EDITIONS}}
        buckets = self._buckets({"term": {"owner": owner}}, grouping)
        return {bucket["key"]: bucket["doc_count"] for bucket in buckets}

    def frequencies(self, editions: Sequence[str], terms: Sequence[str]) -> dict[str, int]:
        grouping = {"filters": {"filters": [{"term": {"terms": term}} for term in terms]}}
        buckets = self._buckets(_among(editions), grouping) if terms else []
        counts = zip(terms, (bucket["doc_count"] for bucket in buckets), strict=False)
        return dict.fromkeys(terms, 0) | dict(counts)

    def matching(self, editions: Sequence[str], terms: Sequence[str], limit: int) -> list[Entry]:
        any_term = {"match": {"terms": " ".join(terms)}}
        return self._best({"bool": {"filter": _among(editions), "must": any_term}}, limit)

    def nearest(self, editions: Sequence[str], vector: Vectors, limit: int) -> list[Entry]:
        # As letters, because a script reads a string far faster than a list of boxed numbers.
        letters = "".join(chr(384 + value) for value in _direction(vector).tolist())
        script = {"source": _COSINE, "params": {"direction": letters}}
        return self._best({"script_score": {"query": _among(editions), "script": script}}, limit)

    def close(self) -> None:
        self._client.close()

    def _buckets(self, query: Json, grouping: Json) -> list[Json]:
        reply = self._search({"size": 0, "query": query, "aggs": {"groups": grouping}})
        return list(reply["aggregations"]["groups"]["buckets"]) if "aggregations" in reply else []

    def _best(self, query: Json, limit: int) -> list[Entry]:
        hits = self._search({"size": limit, "query": query, "track_total_hits": False})["hits"]
        return [_entry(hit["_source"]) for hit in hits["hits"]]

    def _search(self, body: Json) -> Json:
        options = {"ignore_unavailable": "true", "allow_partial_search_results": "false"}
        with self._reaching():
            return dict(self._client.search(index=self._index, body=body, params=options))

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except OpenSearchException as error:
            raise Unavailable(
                f"OpenSearch at {self._host} failed ({type(error).__name__}). Check that it is "
                "running and that HOMEWATT_OPENSEARCH_URL is right, then try again.",
                code="SEARCH_UNAVAILABLE",
            ) from error


def aws_region_of(host: str) -> str | None:
    domain = _AWS_DOMAIN.search(host)
    return (domain[1] or domain[3]) if domain else None


def _among(editions: Sequence[str]) -> Json:
    return {"terms": {"edition": list(editions)}}


def _direction(vector: Vectors) -> np.ndarray[Any, np.dtype[np.int8]]:
    return np.asarray(np.round(127 * vector / np.abs(vector).max()), np.int8)


def _source(owner: str, entry: Entry) -> Json:
    source = {
        "owner": owner,
        "edition": entry.edition,
        "number": entry.number,
        "passage": entry.passage.model_dump(),
        "terms": " ".join(entry.terms),
        "dimensions": entry.dimensions,
        "vectors": b64encode(entry.packed_vectors()).decode(),
    }
    if entry.vectors is not None:
        source["direction"] = b64encode(_direction(entry.vectors[0]).tobytes()).decode()
    return source


def _entry(source: Json) -> Entry:
    vectors = unpacked_vectors(b64decode(source["vectors"]), source["dimensions"])
    passage = Passage.model_validate(source["passage"])
    return Entry(source["edition"], source["number"], passage, source["terms"].split(), vectors)
