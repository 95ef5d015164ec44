"""`browser` runs a test in Chromium and in Firefox, on files, with their background traffic off."""

import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

CHROMIUM_FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync "
    "disable-component-update disable-dev-shm-usage"
)
# geckodriver's own defaults switch off updates, telemetry and the like.
FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "browser.region.network.url": "",
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"the pages are tested in real browsers, and {names[0]} is not on PATH")


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser", "google-chrome")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    for flag in CHROMIUM_FLAGS.split():
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    for name, value in {**FIREFOX_SETTINGS, "browser.download.dir": str(downloads)}.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


class Browser:
    """Selenium's `driver`, with what the pages' tests do most."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        self.run = driver.execute_script

    def open(self, path):
        self.driver.get(Path(path).resolve().as_uri())
        return self

    def resize(self, width, height=900):
        self.driver.set_window_size(width, height)
        self.wait(lambda: self.run("return innerWidth") <= width)
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
        )

    def column(self, title):
        return self.texts(f"tbody td:nth-child({self.texts('th').index(title) + 1})")

    def click(self, words):
        self.driver.find_element(By.XPATH, f"//button[normalize-space(text())='{words}']").click()

    def press(self, *keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def wait(self, condition):
        return WebDriverWait(self.driver, 30, 0.05).until(lambda _: condition())

    def scrolls_sideways(self):
        return self.run("return document.documentElement.scrollWidth > document.documentElement.clientWidth")


@pytest.fixture(scope="session", params=[chromium, firefox], ids=lambda start: start.__name__)
def started_browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as driver:
        yield Browser(driver, downloads)


@pytest.fixture
def browser(started_browser):
    driver = started_browser.driver
    driver.set_window_size(1400, 900)
    yield started_browser
    if driver.current_url.startswith("file:"):
        assert started_browser.run("return performance.getEntriesByType('resource').length") == 0
        started_browser.run("localStorage.clear()")
    if driver.name == "chrome":  # only it hands over its console
        assert driver.get_log("browser") == []
