"""gzip and zstd, in and out."""

import gzip
import os
import select
import struct
import subprocess
import zlib

import pytest

TABLE = b"k,v\na,1\nb,2\n"
RECORDS = b"k\na\nb\n"
ENRICHED = b"k,v\na,1\nb,2\n"
LOOKUP = "--table t.csv --on k"


def zstd(data, *options):
    return subprocess.run(["zstd", "-qc", *options], input=data, capture_output=True, check=True).stdout


def compress(extension, data):
    return gzip.compress(data) if extension.lower() == "gz" else zstd(data)


def decompress(extension, data):
    return gzip.decompress(data) if extension.lower() == "gz" else zstd(data, "-d")


@pytest.fixture(params=["gz", "zst"])
def extension(request):
    return request.param


@pytest.fixture(autouse=True)
def table(keyway):
    keyway.write("t.csv", TABLE)


@pytest.mark.parametrize("extension", ["gz", "zst", "GZ", "Zst"])
def test_input_table_and_output(keyway, extension):
    keyway.write(f"r.csv.{extension}", compress(extension, RECORDS))
    keyway.write(f"t.csv.{extension}", compress(extension, TABLE))
    keyway(f"enrich r.csv.{extension} --table t.csv.{extension} --on k -o out.csv.{extension}")
    assert decompress(extension, keyway.read_bytes(f"out.csv.{extension}")) == ENRICHED


def test_the_inner_extension_picks_the_format(keyway, extension):
    keyway.write("r.csv", RECORDS)
    keyway(f"enrich r.csv {LOOKUP} -o out.tsv.{extension}")
    assert decompress(extension, keyway.read_bytes(f"out.tsv.{extension}")) == ENRICHED.replace(b",", b"\t")


@pytest.mark.parametrize("threads", [1, 3])
def test_many_chunks_keep_their_order(keyway, extension, threads):
    lines = [b"%d,a" % number for number in range(200_000)]
    keyway.write(f"r.{extension}", compress(extension, b"n,k\n" + b"\n".join(lines) + b"\n"))
    keyway(f"enrich r.{extension} {LOOKUP} --threads {threads} -o out.{extension}")
    written = decompress(extension, keyway.read_bytes(f"out.{extension}"))
    assert written == b"n,k,v\n" + b",1\n".join(lines) + b",1\n"


def test_several_members_split_anywhere(keyway, extension):
    parts = [RECORDS[:3], b"", RECORDS[3:]]
    keyway.write(f"r.{extension}", b"".join(compress(extension, part) for part in parts))
    assert keyway(f"enrich r.{extension} {LOOKUP}").stdout == ENRICHED


def test_gzip_with_every_header_field_and_padding(keyway):
    header = b"\x1f\x8b\x08\x1e\0\0\0\0\0\x03" + b"\x04\0AB\0\0" + b"name\0" + b"comment\0"
    header += struct.pack("<H", zlib.crc32(header) & 0xFFFF)
    keyway.write("r.gz", header + gzip.compress(RECORDS)[10:] + bytes(512))
    assert keyway(f"enrich r.gz {LOOKUP}").stdout == ENRICHED


def test_zstd_with_skippable_frames_and_a_long_window(keyway):
    skippable = b"\x50\x2a\x4d\x18\x02\0\0\0hi"
    keyway.write("r.zst", skippable + zstd(RECORDS, "--long=28") + skippable)
    assert keyway(f"enrich r.zst {LOOKUP}").stdout == ENRICHED


def test_an_empty_output_is_a_valid_archive(keyway, extension):
    keyway.write("r.csv", "a\n")
    keyway(f"enrich r.csv --columns k {LOOKUP} --unmatched none.{extension}")
    archive = keyway.read_bytes(f"none.{extension}")
    assert archive
    assert decompress(extension, archive) == b""


def test_compression_with_an_encoding(keyway, extension):
    keyway.write(f"r.{extension}", compress(extension, "\ufeffk,é\na,ü\n".encode("utf-16-be")))
    keyway(f"enrich r.{extension} {LOOKUP} --encoding UTF-16 -o out.{extension}")
    written = decompress(extension, keyway.read_bytes(f"out.{extension}"))
    assert written == "\ufeffk,é,v\na,ü,1\n".encode("utf-16-be")


def test_a_cut_anywhere_is_an_error(keyway, extension):
    first = compress(extension, RECORDS)
    archive = first + compress(extension, b"a\n")
    keyway.write("out.csv", "old")
    for length in set(range(len(archive))) - {len(first)}:
        keyway.write(f"r.{extension}", archive[:length])
        result = keyway(f"enrich r.{extension} {LOOKUP} -o out.csv", status=1)
        result.says(f"r.{extension}", f"cut short at byte {length}")
    assert keyway.read("out.csv") == "old"


def test_a_cut_table_is_an_error(keyway, extension):
    keyway.write(f"t.{extension}", compress(extension, TABLE)[:-2])
    result = keyway(f"enrich --table t.{extension} --on k", stdin=RECORDS, status=1)
    assert result.says(f"t.{extension}", "cut short").stdout == b""


def test_a_wrong_checksum_is_an_error(keyway, extension):
    archive = bytearray(compress(extension, RECORDS))
    archive[-8 if extension == "gz" else -1] ^= 1
    keyway.write(f"r.{extension}", bytes(archive))
    keyway(f"enrich r.{extension} {LOOKUP}", status=1).says(f"r.{extension}", "corrupt near byte", "checksum")


def test_records_appended_to_an_archive_are_not_dropped(keyway, extension):
    keyway.write(f"r.{extension}", compress(extension, RECORDS) + b"a\nb\na\n")
    keyway(f"enrich r.{extension} {LOOKUP}", status=1).says("other data follows")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("r.gz", "plain", "not gzip data"),
        ("r.zst", "plain", "not zstd data"),
        ("r.gz", "zst", "this is zstd data"),
        ("r.zst", "gz", "this is gzip data"),
        ("r.csv", "gz", "this is gzip data"),
        ("r.csv", "zst", "this is zstd data"),
    ],
)
def test_a_file_that_is_not_what_its_name_says(keyway, name, content, words):
    keyway.write(name, RECORDS if content == "plain" else compress(content, RECORDS))
    keyway(f"enrich {name} {LOOKUP}", status=1).says(name, words)


def test_a_slow_archive_comes_out_as_it_arrives(keyway, extension):
    path = keyway.folder / f"r.{extension}"
    os.mkfifo(path)
    with keyway.start(f"enrich {path.name} {LOOKUP}") as process:
        with path.open("wb", buffering=0) as pipe:
            second = compress(extension, b"a\n")
            pipe.write(compress(extension, RECORDS) + second[:5])
            early = b""
            while early != ENRICHED and select.select([process.stdout], [], [], 20)[0]:
                early += process.stdout.read(1) or pytest.fail("the output ended")
            pipe.write(second[5:])
        assert (early, process.stdout.read(), process.wait()) == (ENRICHED, b"a,1\n", 0)


def test_a_stray_line_end_is_not_called_a_cut(keyway):
    keyway.write("t.csv", TABLE)
    keyway.write("r.csv.gz", gzip.compress(RECORDS) + b"\n")
    keyway(f"enrich r.csv.gz {LOOKUP}", status=1).says("other data follows")


def test_a_tar_archive_is_named(keyway):
    keyway.write("t.csv", TABLE)
    subprocess.run(["tar", "czf", "r.tar.gz", "t.csv"], cwd=keyway.folder, check=True)
    assert not keyway(f"enrich r.tar.gz {LOOKUP}", status=1).says("tar archive").stdout
