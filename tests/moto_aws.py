"""AWS as moto emulates it, on loopback, with the template's own resources."""

from contextlib import contextmanager

import pytest
from moto.server import ThreadedMotoServer

from homewatt.shared.aws.blobs import S3Blobs
from homewatt.shared.aws.bus import AwsBus
from homewatt.shared.aws.clients import client
from homewatt.shared.aws.names import Names
from homewatt.shared.aws.store import DynamoStore
from infra.provision import bucket_name, provision

ACCOUNT = "123456789012"


class Aws:
    def __init__(self, url, stack):
        self.url, self.names, self.bucket = url, Names(stack), bucket_name(stack, ACCOUNT)
        self.dynamodb, self.sqs = client("dynamodb"), client("sqs")
        self.blobs = S3Blobs(client("s3"), self.bucket)
        self.bus = AwsBus(client("events"), self.sqs, self.dynamodb, self.blobs, self.names)

    def store(self, service):
        return DynamoStore(self.dynamodb, self.names.table(service))


@contextmanager
def moto_aws(resources, stack):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("AWS_ENDPOINT_URL", url)
            provision(resources, stack, ACCOUNT)
            yield Aws(url, stack)
    finally:
        server.stop()
