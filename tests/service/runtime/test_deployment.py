"""The service as compose.yaml starts it: two replicas of two workers, behind nginx.conf with TLS."""

import re
import shutil
import ssl
from contextlib import ExitStack
from urllib.parse import quote

import httpx
import pytest
import yaml
from support.daemons import PUBLIC_HOST, ROOT, proxied
from support.relay import relayed
from support.servers import KEY, serving

from nextstop.service.http.limits import PER_MINUTE, SHARING_AN_ADDRESS
from nextstop.service.settings import ServiceSettings

RATE_FACTOR = 0.05


def compose_options():
    _, _, *options = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["nextstop"]["command"]
    options = [re.sub(r"\$\{PUBLIC_HOST.*\}", PUBLIC_HOST, option) for option in options]
    return [option.replace("--host=0.0.0.0", "--host=127.0.0.1") for option in options]


def test_two_replicas_behind_tls_act_as_one_service(lane, postgres, tmp_path):
    with ExitStack() as stack:
        relay = stack.enter_context(relayed(postgres))
        options, env = [*compose_options(), "--rate-factor", RATE_FACTOR], {"NEXTSTOP_DATABASE": relay.url}
        folders = [shutil.copytree(lane, tmp_path / name / lane.name) for name in "ab"]
        replicas = [stack.enter_context(serving(folder, *options, env=env)) for folder in folders]
        base = f"{stack.enter_context(proxied(tmp_path, replicas))}/v1/guides/{quote(lane.name)}/"
        trusted = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")

        def client(address, **headers):
            headers |= {"Host": PUBLIC_HOST, "Origin": f"https://{PUBLIC_HOST}", "X-Test-Address": address}
            made = httpx.Client(base_url=base, headers=headers, verify=trusted, trust_env=False, timeout=120)
            return stack.enter_context(made)

        ann, operator = client("192.0.2.1"), client("192.0.2.9", Authorization=f"Bearer {KEY}")
        session = ann.post("session").raise_for_status()
        assert "; secure" in session.headers["set-cookie"].lower()
        user = session.json()["user"]
        for place in "abcd":  # the replicas take turns, and each knows at once what the other was told
            ann.post("feedback", json={"event_id": place, "place_id": place, "kind": "visit"}).raise_for_status()
            assert place not in [each["place_id"] for each in ann.post("recommend", json={}).json()["suggestions"]]
            assert ann.get(f"users/{user}").json()["visits"][-1]["place_id"] == place
        for replica in replicas:
            assert 'endpoint="feedback"' in replica.operator.get(f"{replica.url}/metrics").text

        greedy, allowed = client("198.51.100.7"), int(PER_MINUTE["sessions"] * SHARING_AN_ADDRESS * RATE_FACTOR)
        for number in range(8 * allowed + 1):  # four workers' allowances, should a new minute begin
            greedy.cookies.clear()
            if (answer := greedy.post("session", headers={"X-Forwarded-For": f"192.0.2.{number}"})).is_error:
                break
        assert answer.status_code == 429
        assert [client("203.0.113.5").post("session").status_code for _ in range(8)] == [200] * 8

        relay.state = "down"  # the operator's page signs in with `info`
        assert operator.get("info").json().items() >= {"log": "unavailable", "events": None, "users": 3}.items()
        assert client("192.0.2.9", Authorization="Bearer wrong").get("info").status_code == 401


def test_a_guide_and_its_copy_are_not_served_on_one_database(lane, tmp_path, cli):
    twin = shutil.copytree(lane, tmp_path / "staging")

    ran = cli("serve", lane, twin, "--database", "postgresql://127.0.0.1:1/never-asked")

    assert (ran.status, "staging is a copy of" in ran.err, "share one event log" in ran.err) == (2, True, True)


@pytest.mark.parametrize(
    ("host", "given", "credit"),
    [
        ("{s}.tiles.test", "", "Map tiles from tiles.test"),
        ("tile.openstreetmap.test", " ", "Map tiles from tile.openstreetmap.test, © OpenStreetMap contributors"),
        ("tiles.test", "© Ours", "© Ours"),
    ],
)
def test_tiles_always_carry_a_credit(lane, host, given, credit):
    settings = ServiceSettings((lane,), tiles=f"https://{host}/{{z}}/{{x}}/{{y}}.png", tiles_credit=given)
    assert settings.tiles_credit == credit
