"""Tables in a real S3 server, which checks the signatures."""

import gzip

import pytest
from remote_servers import isolate

pytestmark = pytest.mark.servers


@pytest.fixture
def get(keyway, seaweed):
    isolate(keyway).env |= seaweed.env
    return lambda url, **options: keyway("get b --on k --table", url, **options)


@pytest.fixture
def put(seaweed):
    return seaweed.put


def test_keys_are_taken_literally(get, put):
    for number, key in enumerate(
        ["t.csv", "a b/c+d.csv", "100%/%20.csv", "größe 表.csv", "a=1&b?c#d'(*).csv"]
    ):
        assert get(put(f"private/{key}", f"k,v\nb,{number}\n")).out == f"v\n{number}\n"


def test_a_large_compressed_object(get, put):
    rows = "".join(f"key{n},{n * n}\n" for n in range(200_000))
    assert (
        get(put("private/big.csv.gz", gzip.compress(f"k,v\n{rows}b,last\n".encode(), 1))).out == "v\nlast\n"
    )


def test_without_keys_requests_are_anonymous(get, put):
    none = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}
    assert get(put("private/public/t.csv", "k,v\nb,2\n"), env=none).out == "v\n2\n"
    get(put("private/t.csv", "k,v\nb,2\n"), env=none, status=1).says("403", "AccessDenied", "anonymous")


def test_refusals_say_which(get, put):
    url = put("private/t.csv", "k,v\nb,2\n")
    wrong = get(url, env={"AWS_SECRET_ACCESS_KEY": "hush"}, status=1).says(url, "SignatureDoesNotMatch")
    assert "hush" not in wrong.err
    get(url, env={"AWS_ACCESS_KEY_ID": "nobody"}, status=1).says("InvalidAccessKeyId")
    get("s3://private/absent.csv", status=1).says("s3://private/absent.csv", "404", "NoSuchKey")
    get("s3://absent/t.csv", status=1).says("NoSuchBucket")
