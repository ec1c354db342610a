"""An S3 server on loopback, and a bucket in it for each test."""

import re
import subprocess
import uuid
from typing import NamedTuple

import pytest
from processes import running, until


class ObjectStore(NamedTuple):
    variables: dict
    log: object


class Bucket:
    def __init__(self, store):
        import boto3

        self._client, self._name, self._log = boto3.client("s3"), uuid.uuid4().hex, store.log
        self._client.create_bucket(Bucket=self._name)
        self.url = f"s3://{self._name}/photos"

    def put(self, name, content):
        self._client.put_object(Bucket=self._name, Key=f"photos/{name}", Body=content)

    def upload(self, folder):
        for file in folder.iterdir():
            self.put(file.name, file.read_bytes())

    def downloads(self):
        return re.findall(rf"GET /{self._name}/photos/\S+", self._log.read_text())


@pytest.fixture(scope="session")
def object_store(tmp_path_factory):
    pytest.importorskip("moto")
    pytest.importorskip("s3fs")
    log = tmp_path_factory.mktemp("s3") / "log"
    arguments = "moto.server", "-H", "127.0.0.1", "-p", 0
    with log.open("w") as file, running(*arguments, stdout=file, stderr=subprocess.STDOUT):
        variables = {
            "AWS_ENDPOINT_URL": until(lambda: re.search(r"http://127.0.0.1:\d+", log.read_text()))[
                0
            ],
            # With these, no client looks elsewhere for credentials.
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "a-dummy-secret",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
        }
        yield ObjectStore(variables, log)


@pytest.fixture
def bucket(object_store, monkeypatch):
    for name, value in object_store.variables.items():
        monkeypatch.setenv(name, value)
    return Bucket(object_store)
