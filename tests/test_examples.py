"""Each job in examples/ writes what its `expected` folder holds."""

import json
import shutil

import pytest
from conftest import REPOSITORY

JOBS = sorted(path.parent.name for path in REPOSITORY.glob("examples/*/job.yaml"))


@pytest.mark.parametrize("name", JOBS)
def test_an_example_runs(keyway, name):
    folder = shutil.copytree(REPOSITORY / "examples" / name, keyway.folder / name)
    keyway(f"run {name}/job.yaml --check")
    keyway(f"run {name}/job.yaml")
    expected = {path.name: path.read_bytes() for path in (folder / "expected").iterdir()}
    assert expected
    assert {file: (folder / file).read_bytes() for file in expected} == expected


def test_the_examples_satisfy_the_schema(keyway):
    jsonschema, yaml = pytest.importorskip("jsonschema"), pytest.importorskip("yaml")

    class Loader(yaml.SafeLoader):
        """Editors read YAML 1.2, in which `on` is no boolean."""

        yaml_implicit_resolvers = {
            first: found for first, found in yaml.SafeLoader.yaml_implicit_resolvers.items() if first != "o"
        }

    schema = json.loads(keyway("run --json-schema").out)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for name in JOBS:
        validator.validate(yaml.load((REPOSITORY / "examples" / name / "job.yaml").read_text(), Loader))
    for step in {"onn": "sku"}, {"multiple": "frist"}, {"strict": "sometimes"}:
        assert not validator.is_valid({"steps": [step]})
