"""Schemathesis against a running service. For the tests and for a benchmark."""

import json
import os
import subprocess
import sys

from support.servers import KEY

_TIMES = ["2027-04-03", "2027-04-03T14:00", "2027-03-28T03:30", "1800-01-01", "2199-12-31T23:59Z", "10:00", "now"]


def fuzz(server, folder, bearer=KEY, options=()):
    """Made-up ids and times would all be refused at the door, so real ones are mixed in."""
    places = [place["place_id"] for place in server.operator.get("places?limit=6").json()]

    def with_real_values(schema):
        real = {500: places, 100: _TIMES}.get(schema.get("maxLength"))
        if real and schema.get("type") == "string":
            return {"anyOf": [*({"enum": real[part::3]} for part in range(3)), schema]}
        return schema

    document = json.loads(server.operator.get(f"{server.url}/openapi.json").text, object_hook=with_real_values)
    document["components"]["schemas"]["PlanBody"]["properties"]["time_limit"] = {"enum": [0, 0.05, 1e9, None]}
    (folder / "openapi.json").write_text(json.dumps(document))
    command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", "--url", server.url, *options]
    command += ["--checks", "not_a_server_error,response_schema_conformance", "-H", f"Authorization: Bearer {bearer}"]
    command += ["--request-timeout", "120", "--suppress-health-check", "all"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "*"})
