"""Drives the dashboard in a headless Chromium."""
import contextlib
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from harness import ENVIRONMENT, PATIENCE, wait_until

VIEWS = {"overview": "#/", "clusters": "#/clusters", "drift": "#/drift", "paths": "#/paths",
         "models": "#/models"}
DESKTOP, PHONE = 1440, 390

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage",
         "--no-first-run", "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--no-proxy-server", "--force-prefers-reduced-motion",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

# A frame and the waiting tasks come before each look, so that what a click starts has begun.
# It answers with the milliseconds since the page began to load.
SETTLE = """
const done = arguments[0];
const look = () => requestAnimationFrame(() => setTimeout(() => {
  const loaded = document.querySelector("section.panel")
    && !document.querySelector("[aria-busy=true]");
  loaded ? done(performance.now()) : look();
}));
look();
"""

# The page's repeating timers fire only when a test says so, and never in the middle of one.
HOLD_TIMERS = "window.timers = []; window.setInterval = (callback) => timers.push(callback);"


class Browser:
    def __init__(self, driver):
        self.driver = driver
        self.origin = None

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def resize(self, width):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})

    def leave(self):
        self.driver.get("about:blank")

    def load(self, daemon, address):
        """Loads the page anew, which a change of the fragment alone would not."""
        self.load_from(f"http://{daemon.host}:{daemon.port}/", address)

    def load_from(self, origin, address):
        self.leave()
        self.origin = origin
        self.driver.get(origin + address)

    def open(self, daemon, address):
        self.load(daemon, address)
        return self.settle()

    def settle(self):
        """Waits until no panel is busy, and returns the seconds since the page began to load."""
        return self.driver.execute_async_script(SETTLE) / 1000

    def run_timers(self):
        self.script("timers.forEach((callback) => callback())")

    @contextlib.contextmanager
    def offline(self):
        self.driver.set_network_conditions(offline=True, latency=0, throughput=-1)
        try:
            yield
        finally:
            self.driver.delete_network_conditions()

    def address(self):
        return self.script("return location.hash")

    def texts(self, selector):
        return self.script(
            "return [...document.querySelectorAll(arguments[0])].map((each) => each.innerText)",
            selector)

    def text(self, selector="body"):
        return "\n".join(self.texts(selector))

    def find(self, selector, text=""):
        """Waits for the first visible element that matches and has that text in it."""
        return wait_until(lambda: self.script(
            """return [...document.querySelectorAll(arguments[0])].find(
                 (each) => each.checkVisibility() && each.textContent.includes(arguments[1]))""",
            selector, text))

    def click(self, selector, text=""):
        element = self.find(selector, text)
        self.script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()
        self.settle()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def console_errors(self):
        """Those since the last call. What the security policy refuses is among them."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["level"] == "SEVERE"]

    def foreign_requests(self):
        urls = self.script("return performance.getEntriesByType('resource').map((r) => r.name)")
        return [url for url in urls if not url.startswith(self.origin)]

    def sideways_scroll(self):
        return self.script("const page = document.documentElement;"
                           "return page.scrollWidth - page.clientWidth")


@contextlib.contextmanager
def chromium(*flags):
    program, driver_program = shutil.which("chromium"), shutil.which("chromedriver")
    assert program and driver_program, "Chromium or its driver is missing; 'make setup' adds them."
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    # Chromium's sandbox refuses to start as root.
    for flag in FLAGS + list(flags) + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    service = Service(driver_program, env={**ENVIRONMENT, "LANGUAGE": "en_US"})
    with webdriver.Chrome(service=service, options=options) as driver:
        driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": HOLD_TIMERS})
        driver.set_script_timeout(PATIENCE)
        browser = Browser(driver)
        browser.resize(DESKTOP)
        yield browser
