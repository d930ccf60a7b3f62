"""The Blobs port on an S3 bucket."""

from typing import Any

from botocore.exceptions import ClientError

from homewatt.shared.aws.clients import error_code, reaching
from homewatt.shared.ports.blobs import checked_key

LINK_LIFE_S = 900


class S3Blobs:
    def __init__(self, s3: Any, bucket: str) -> None:
        self._s3, self._bucket = s3, bucket

    def put(self, key: str, content: bytes) -> None:
        with reaching("S3"):
            self._s3.put_object(Bucket=self._bucket, Key=checked_key(key), Body=content)

    def get(self, key: str) -> bytes | None:
        with reaching("S3"):
            try:
                found = self._s3.get_object(Bucket=self._bucket, Key=checked_key(key))
            except ClientError as error:
                if error_code(error) == "NoSuchKey":
                    return None
                raise
            return bytes(found["Body"].read())

    def delete(self, key: str) -> None:
        with reaching("S3"):
            self._s3.delete_object(Bucket=self._bucket, Key=checked_key(key))

    def keys(self, prefix: str) -> list[str]:
        pages = self._s3.get_paginator("list_objects_v2").paginate(
            Bucket=self._bucket, Prefix=prefix
        )
        with reaching("S3"):
            return [item["Key"] for page in pages for item in page.get("Contents", [])]

    def upload_form(self, key: str, max_bytes: int) -> tuple[str, dict[str, str]]:
        form = self._s3.generate_presigned_post(
            self._bucket,
            checked_key(key),
            Conditions=[["content-length-range", 0, max_bytes]],
            ExpiresIn=LINK_LIFE_S,
        )
        return form["url"], form["fields"]

    def download_url(self, key: str, headers: dict[str, str]) -> str:
        overrides = {f"Response{name.replace('-', '')}": value for name, value in headers.items()}
        parameters = {"Bucket": self._bucket, "Key": checked_key(key), **overrides}
        return str(self._s3.generate_presigned_url("get_object", parameters, LINK_LIFE_S))
