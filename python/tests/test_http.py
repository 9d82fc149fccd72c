"""The HTTP API as other tools meet it: through its OpenAPI document alone."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import PROGRAMS, ROOT

STILLSO = ["node", ROOT / "js/dist/cli/main.js"]
ENVIRONMENT = {
    **os.environ,
    "STILLSO_JWT_SECRET": "a secret for tests, which is long enough",
    # The generator ends before Java's optimising compiler would pay for itself.
    "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1",
}
TOOLS = Path(sys.executable).parent


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.fixture
def url(path):
    command = [*STILLSO, "serve", "--api", "--db", path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as server:
        yield server.stdout.readline().strip()
        server.terminate()
    assert server.returncode == 0


def test_schemathesis_finds_no_fault(url, tmp_path):
    run(
        *(TOOLS / "schemathesis", "run", f"{url}/openapi.json"),
        *("--header", f"Authorization: Bearer {run(*STILLSO, 'token')}"),
        *("--phases", "fuzzing", "--max-examples", os.environ.get("STILLSO_TEST_EXAMPLES", "5"), "--seed", "1"),
        # A schema cannot say that an id must exist or a text be a date, so arguments that fit it may be refused.
        *("--checks", "all", "--exclude-checks", "positive_data_acceptance"),
        # That stream has no end.
        *("--exclude-path", "/v1/events", "--suppress-health-check", "all"),
        cwd=tmp_path,
    )


def test_a_generated_go_client_compiles_and_works(url, tmp_path):
    assert shutil.which("go"), "this test needs Go: run `./dev test python`"
    run(
        *(TOOLS / "openapi-generator-cli", "generate", "-g", "go", "-i", f"{url}/openapi.json", "-o", "stillso"),
        *("-p", "packageName=stillso,enumClassPrefix=true,disallowAdditionalPropertiesIfNotPresent=false"),
        *("-p", "withGoMod=false"),
        *("--global-property", "apiTests=false,apiDocs=false,modelDocs=false"),
        cwd=tmp_path,
    )
    (tmp_path / "go.mod").write_text("module example\n\ngo 1.21\n")
    shutil.copy(PROGRAMS / "client.go", tmp_path)
    token = run(*STILLSO, "token", "--as", "person:ana", "--space", "shop")
    assert run("go", "run", "-gcflags=all=-N -l", ".", url, token, cwd=tmp_path).splitlines() == [
        "added",
        "current 30.123456789",
        "1 true",
        "404 not_found",
        "1",
    ]
