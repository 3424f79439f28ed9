import re
import shutil
import time

import pytest
from playwright.sync_api import expect
from support.browsing import faint_text, overflows, unnamed_controls
from support.servers import KEY, serving
from support.traffic import Traffic

import nextstop
from nextstop.online.updates import Round, Updates
from nextstop.serving.arms import base_of
from nextstop.storage.log.schema import experiments
from nextstop.storage.writer import writing

AWKWARD = '<img src=x onerror="alert(1)"> 東京 🗼 مرحبا'
HOUR = 3600
ACTIVITY = re.compile(r"/activity\?")
# As Chromium does when it is set to refuse cookies.
REFUSE_STORAGE = "Object.defineProperty(window, 'sessionStorage', { get() { throw new DOMException('Denied') } })"


def add_update(guide, accepted):
    updates, base = Updates(guide.log), base_of(guide.loaded_version().snapshot.manifest)
    report = {"lessons": 412, "visitors": 96, "before": 0.25, "after": 0.3 if accepted else 0.2}
    report |= {"fit_before": -1.5, "fit_after": -1.4}
    return updates.add(base, updates.checkpoint(base), guide.log.newest(), time.time(), Round(accepted, report, {}, {}))


@pytest.fixture(scope="module")
def guides(trained, town, tmp_path_factory):
    """`busy` is only looked at, and `bare` has places alone. Each of the others is changed by one test."""
    folder = tmp_path_factory.mktemp("operator")
    names = ("busy", "tried", "spare")
    busy, tried, spare = (nextstop.Guide.open(shutil.copytree(trained.path, folder / name)) for name in names)
    with writing(busy.path) as draft:
        draft.manifest.notice = AWKWARD
    traffic = Traffic(busy.log, town[0]["place_id"][:5].to_list())
    number = busy.live.start_experiment(["live", "nearest"])["id"]
    with busy.log.writing() as connection:
        connection.execute(experiments.update().values(started=experiments.c.started - 48 * HOUR))
    for visitor in range(80):
        arm, ago = visitor % 2, 30 * HOUR * (visitor >= 60) + 600 * (visitor % 60)
        shown = traffic.shown(f"v{visitor}", number, arm, km=[2 - arm] * 5, millis=1 + visitor % 3, ago=ago)
        if visitor // 2 % 4 < (1 if arm else 3):
            traffic.did(f"v{visitor}", shown, 1, rating=4, ago=ago)
    busy.log.flush()
    for accepted in (True, False):
        add_update(busy, accepted)
    moderated, bare = (nextstop.Guide.create(folder / name, town[0]) for name in ("moderated", "bare"))
    yield busy, tried, spare, moderated, bare
    for guide in (busy, tried, spare, moderated):
        guide.close()


@pytest.fixture(scope="module")
def server(guides):
    with serving(*(guide.path for guide in guides), "--workers", 1) as started:
        yield started


def sign_in(page, server, guide):
    page.goto(f"{server.url}/operator?guide={guide}")
    page.get_by_label("Operator's key").fill(f" {KEY} ")
    page.keyboard.press("Enter")
    expect(page.get_by_text(re.compile("^As of"))).to_be_visible()


def region(page, name):
    return page.get_by_role("region", name=name)


def figure(part, name):
    return part.locator("dl > div", has_text=name).locator("dd")


def press(part, name):
    part.get_by_role("button", name=name, exact=True).press("Enter")


def assert_usable(page):
    assert (faint_text(page), unnamed_controls(page), overflows(page)) == ([], [], False)


def test_the_dashboard_shows_the_guides_figures(open_page, size, server, guides):
    page = open_page(size, color_scheme="dark" if size == "phone" else "light")
    sign_in(page, server, "busy")
    expect(figure(region(page, "Data"), "Places")).to_have_text("250")
    expect(page.get_by_text(AWKWARD)).to_be_visible()

    activity = region(page, "Activity")
    expect(figure(activity, "Lists shown")).to_have_text("60")
    expect(figure(activity, "Median")).to_have_text("2 ms")
    expect(activity.get_by_role("img", name="Latency over time. Median: from")).to_be_visible()
    page.get_by_role("radio", name="Day").press("ArrowRight")
    expect(figure(activity, "Lists shown")).to_have_text("80")
    expect(figure(activity, "Stars per list")).to_have_text("2.00")
    activity.get_by_role("img", name="Traffic").hover(position={"x": 5, "y": 50})
    expect(figure(activity, "Lists shown")).to_have_text("0")
    activity.get_by_text("These figures as a table").press("Enter")
    assert sum(map(int, activity.locator("td:nth-child(2)").all_inner_texts())) == 80

    experiment = region(page, "Experiment")
    expect(experiment).to_contain_text("40 visitors · 40 lists · 30 choices")
    expect(experiment).to_contain_text(re.compile(r"Click rate.*75\.0%[\d.% ]+to.*25\.0%.*B is worse.*−50\.0 points"))
    expect(experiment).to_contain_text(re.compile(r"−50\.0 points−\d+\.\d to −\d+\.\d"))
    expect(experiment).to_contain_text("B is nearer")
    checked = guides[0].models()[0]["validation"]["discover"]["ndcg@10"]["popular"]
    shown = region(page, "Models").get_by_role("listitem").filter(has_text="popular").first.inner_text()
    assert float(shown.split()[-1]) == pytest.approx(checked, abs=0.00051)
    expect(region(page, "Live updates")).to_contain_text(re.compile(r"Update 1 Live.*Update 2 Rejected.*−0\.050"))
    assert_usable(page)


def test_an_experiment_is_started_and_stopped_by_keyboard(open_page, server, guides):
    page, live = open_page("phone", failures="422"), guides[1].live
    page.add_init_script(REFUSE_STORAGE)
    sign_in(page, server, "tried")
    press(page, "Add an arm")
    page.keyboard.type("markov")
    press(page, "Start experiment")
    expect(page.get_by_text("No lists yet")).to_be_visible()
    expect(page.get_by_role("heading", name="Experiment", exact=True)).to_be_focused()
    assert [arm["name"] for arm in live.experiment_report()["arms"]][::2] == ["live", "markov"]

    press(page, "Stop experiment")
    assert_usable(page)
    page.keyboard.press("Enter")  # on Cancel
    expect(page.get_by_role("button", name="Stop experiment")).to_be_focused()
    assert live.experiment_report()["stopped"] is None
    press(page, "Stop experiment")
    press(page.get_by_role("dialog"), "Stop experiment")
    expect(page.get_by_text("Start another")).to_be_visible()
    assert live.experiment_report()["stopped"]

    press(page, "Start experiment")
    press(page, "Stop experiment")
    live.stop_experiment()  # in another tab, which then starts a third
    live.start_experiment(["popular", "nearest"])
    press(page.get_by_role("dialog"), "Stop experiment")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Experiment 2 has stopped already")
    assert live.experiment_report()["stopped"] is None
    press(page, "Cancel")
    press(page, "Refresh")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.get_by_text(re.compile("^Experiment 1, ")).press("Enter")
    expect(region(page, "Experiment")).to_contain_text(re.compile(r"Experiment 1 Stopped.*Learning live \(model 1\)"))
    assert_usable(page)


def test_text_is_approved_a_burst_discarded_and_a_column_made_public(open_page, size, server, guides):
    page, guide = open_page(size), guides[3]
    place = guide.places(limit=1)[0].place_id
    guide.update_place(place, **{f"motto {size}": "Open to all"})
    guide.record(f"anon-{size}", place, text=AWKWARD)
    sign_in(page, server, "moderated")
    page.get_by_role("link", name="Moderation").click()
    expect(region(page, "Text to approve")).to_contain_text(AWKWARD)
    assert_usable(page)
    page.get_by_role("button", name="Approve the text about").press("Enter")
    expect(region(page, "Text to approve")).to_contain_text("0 texts waiting")
    assert guide.moderation.texts("approved")[0]["text"] == AWKWARD

    page.get_by_label(f"motto {size}").check()
    with page.expect_response(lambda answer: answer.request.method == "POST"):
        press(page, "Save columns")
    assert f"motto {size}" in guide.moderation.columns()["public"]

    page.get_by_label("From", exact=True).fill("2020-01-01T00:00")
    press(page, "Discard…")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"\d events? of \d visitor"))
    assert guide.moderation.discarded() == []
    press(page.get_by_role("dialog"), "Discard")
    page.get_by_role("button", name="Restore burst").press("Enter")
    expect(page.get_by_role("button", name="Restore burst")).to_have_count(0)
    assert guide.moderation.discarded() == []


def test_a_model_and_an_update_are_rolled_back(open_page, server, guides):
    page, guide = open_page(failures="422"), guides[2]
    guide.train("popular", activate=True)
    guide.live.start_experiment(["live", "nearest"])
    with writing(guide.path) as draft:
        note = {"id": 99, "name": "trace", "job": "ranker", "time": "2026-04-03T10:00:00+00:00"}
        draft.manifest.dropped.append(note | {"why": "it held an erased visitor", "stopped_experiment": 7})
    sign_in(page, server, "spare")
    expect(region(page, "Models")).to_contain_text("it held an erased visitor. That ended experiment 7.")
    press(page, "Roll back to model 1")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("It replaces popular.*until you stop experiment 1"))
    press(page.get_by_role("dialog"), "Roll back")
    expect(region(page, "Models")).to_contain_text("default (model 1) Active")
    assert guide.models()[0]["active"]

    first, second = (add_update(guide, accepted=True) for _ in range(2))
    press(page, "Refresh")
    expect(page.locator("[aria-busy]")).to_have_count(0)  # or a button might be redrawn under the key
    press(page, f"Roll back update {second}")
    press(page.get_by_role("dialog"), "Roll back")
    expect(region(page, "Live updates")).to_contain_text(re.compile("learning is paused until.*Model 1"))
    press(page, f"Roll back update {first}")
    assert [update["id"] for update in guide.live.updates() if update["live"]] == [first]
    newer = add_update(guide, accepted=True)  # as the learner might, meanwhile
    press(page.get_by_role("dialog"), "Roll back")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("no longer the one in use")
    assert [update["id"] for update in guide.live.updates() if update["live"]] == [newer]


def test_the_key_stays_in_its_tab_until_signing_out(open_page, server):
    page, urls = open_page("phone", failures="401|403"), []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(f"{server.url}/operator")
    for wrong in ("not the key", "鍵"):
        page.get_by_label("Operator's key").fill(wrong)
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_contain_text("not this guide's key")
    expect(page.get_by_label("Operator's key")).to_be_focused()
    assert_usable(page)

    sign_in(page, server, "busy")
    page.get_by_label("Guide").select_option("bare")
    page.reload()
    for advice in ("No visits yet", "Nothing in the last 24 hours", "No experiment yet", "Not trained", "No updates"):
        expect(page.get_by_text(advice)).to_be_visible()
    assert_usable(page)
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_label("Operator's key")).to_be_visible()
    press(page, "Sign out")
    expect(page.get_by_label("Operator's key")).to_be_empty()
    assert page.evaluate("sessionStorage.length + localStorage.length + document.cookie.length") == 0
    assert not any(KEY in url for url in urls)


def test_a_slow_server_a_lost_one_and_a_changed_key_each_say_what_to_do(open_page, server):
    page, held = open_page(failures="ERR_|401"), []
    sign_in(page, server, "busy")
    page.route(ACTIVITY, lambda route: held.append(route))
    with page.expect_request(ACTIVITY):
        page.reload()
    expect(region(page, "Live updates")).to_contain_text("Update 1")
    expect(region(page, "Activity")).to_contain_text("Loading…")
    held.pop().abort()
    expect(page.get_by_role("alert")).to_contain_text("Check that nextstop serve is running")
    page.unroute(ACTIVITY)
    press(page, "Try again")
    expect(figure(region(page, "Activity"), "Lists shown")).to_have_text("60")

    page.evaluate("for (const name of Object.keys(sessionStorage)) sessionStorage.setItem(name, 'an earlier key')")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Enter the guide's own key")


def test_a_guide_with_another_key_does_not_look_like_signing_out(open_page, server):
    page = open_page(failures="401")
    sign_in(page, server, "busy")
    page.route("**/guides/bare/**", lambda route: route.fulfill(status=401, json={"error": "Wrong key"}))
    page.get_by_label("Guide").select_option("bare")
    expect(page.get_by_role("heading", name="Sign in to bare")).to_be_visible()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    page.get_by_label("Guide").select_option("busy")
    expect(figure(region(page, "Data"), "Places")).to_have_text("250")
