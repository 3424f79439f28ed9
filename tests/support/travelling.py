"""The traveller's page, driven by the words that a traveller sees."""

from playwright.sync_api import expect


class Traveller:
    def __init__(self, page, server, guide):
        self.page, self._server, self._guide = page, server, guide
        self.cards = page.get_by_role("list", name="Suggestions").get_by_role("listitem")
        self.stops = page.locator(".day.shown .stop")
        self.pins = page.locator(".map-pin:not(.map-pin-small)")
        self.dialog, self.toast = page.get_by_role("dialog"), page.locator(".toast")

    def arrive(self):
        self.page.goto(f"{self._server.url}/?guide={self._guide}")
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def go_to(self, tab):
        self.page.get_by_role("navigation").get_by_role("link", name=tab).click()

    def answer_to(self, path):
        """Around an action: waits for the answer to the POST that it causes."""
        return self.page.expect_response(lambda answer: answer.url.endswith(path) and answer.request.method == "POST")

    def list_after(self, action, *arguments):
        """The question that an action asks and the server's answer, once the cards show exactly that answer."""
        with self.answer_to("/recommend") as answered:
            action(*arguments)
        answer = answered.value.json()
        expect(self.cards.locator("b")).to_have_text(names(answer["suggestions"]))
        expect(self.page.locator(".results[aria-busy]")).to_have_count(0)
        return answered.value.request.post_data_json, answer

    def plan_after(self, action, *arguments):
        """The same for a new plan, of which the first day is shown."""
        with self.answer_to("/plan") as answered:
            action(*arguments)
        plan = answered.value.json()
        self.expect_day(plan["days"][0])
        return answered.value.request.post_data_json, plan

    def edit_after(self, action, *arguments, day=0):
        """The server's answer to the change that an action makes, once the day on the screen shows it."""
        with self.answer_to("/plan/edit") as answered:
            action(*arguments)
        answer = answered.value.json()
        self.expect_day(answer["plan"]["days"][day])
        return answer

    def expect_day(self, day):
        expect(self.page.locator(".plan [aria-busy]")).to_have_count(0)
        expect(self.stops.locator("b")).to_have_text(names(day["stops"]))
        expect(self.stops.locator("time")).to_have_text([stop["arrive"][11:16] for stop in day["stops"]])

    def open_stop(self, stop):
        summary = self.page.locator(f".day.shown .summary[data-key='{stop['place_id']}']")
        if summary.get_attribute("aria-expanded") == "false":
            summary.click()

    def answer(self, name):
        self.dialog.get_by_role("button", name=name).click()

    def pick(self, name):
        """In a dialog that searches for a place."""
        self.dialog.get_by_role("searchbox").fill(name)
        self.dialog.get_by_role("searchbox").press("Enter")

    def ask_for_time(self, time):
        self.page.locator(".picker").nth(1).click()
        self.page.get_by_label("Another local time").fill(time)
        return self.list_after(self.press, "Show")

    def tab_to(self, target):
        for _ in range(60):
            if target.evaluate("(element) => element === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {target}")

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return download.value.path().read_text("utf-8")

    def stored(self):
        """What the server holds of this browser's visitor."""
        return self.page.evaluate(
            """async (base) => {
              const { user } = await (await fetch(`${base}/session`, { method: "POST" })).json();
              const read = async (path) => (await fetch(`${base}/users/${user}${path}`)).json();
              return { ...(await read("")), ...(await read("/plan")) };
            }""",
            f"/v1/guides/{self._guide}",
        )


def names(places):
    return [place["name"] for place in places]


def ids(places):
    return [place["place_id"] for place in places]
