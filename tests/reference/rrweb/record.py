#!/usr/bin/env python3
"""record.py NAME RECORDER.js: records the pages in this folder with rrweb, in Chromium.

Writes NAME-names.json and NAME-journey.json, and names.txt, which has the accessible name that
Chromium computes for each element that was clicked in names.html.

Needs `chromium` and the Python package websocket-client. The committed recordings were made with
the recorders in two PyPI wheels:
  v1  django-rrweb 4.0.5  django_rrweb/static/django-rrweb/rrweb-record-1-1-3.js
  v2  lmnr 0.8.2          lmnr/sdk/browser/recorder/record.umd.min.cjs
"""
import functools
import http.server
import json
import pathlib
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request

import websocket

HERE = pathlib.Path(__file__).resolve().parent
START = """
if (window === top) addEventListener('load', () => {
  window.rr = window.rrwebRecord || (window.rrweb || window.lmnrRrweb).record;
  setTimeout(() => rr({emit: event => report(JSON.stringify(event))}), 50);
});
"""


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


class Tab:
    """A page under the Chrome DevTools Protocol. Input is the browser's own, not a script's."""

    def __init__(self, address, recorder):
        self.socket = websocket.create_connection(address, suppress_origin=True)
        self.events = []
        self.call("Runtime.enable")
        self.call("Page.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.call("Emulation.setDeviceMetricsOverride", width=1000, height=700, deviceScaleFactor=1, mobile=False)
        self.call("Runtime.addBinding", name="report")
        self.call("Page.addScriptToEvaluateOnNewDocument", source=recorder + "\n;" + START)

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while True:
            message = json.loads(self.socket.recv())
            if message.get("method") == "Runtime.bindingCalled":
                self.events.append(json.loads(message["params"]["payload"]))
            elif "id" in message:
                return message["result"]

    def evaluate(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"].get("value")

    def wait(self, seconds):
        time.sleep(seconds)
        self.evaluate("0")

    def await_page(self):
        seen = len(self.events)
        while not any(event["type"] == 2 for event in self.events[seen:]):
            self.wait(0.1)
        self.wait(0.5)

    def open(self, url):
        self.call("Page.navigate", url=url)
        self.await_page()

    def centre(self, element):
        return self.evaluate(f"(b => ({{x: b.x + b.width / 2 | 0, y: b.y + b.height / 2 | 0}}))({element}.getBoundingClientRect())")

    def click_at(self, x, y):
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.wait(0.1)

    def click(self, element):
        self.click_at(**self.centre(element))

    def tap(self, element):
        self.call("Emulation.setTouchEmulationEnabled", enabled=True)
        self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[self.centre(element)])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.wait(0.6)
        self.call("Emulation.setTouchEmulationEnabled", enabled=False)

    def press(self, key, code, text=""):
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code, text=text)
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=code)

    def type(self, text):
        for character in text:
            self.press(character, ord(character.upper()), character)

    def accessible_name(self, element):
        handle = self.call("Runtime.evaluate", expression=element)["result"]["objectId"]
        node = self.call("Accessibility.getPartialAXTree", objectId=handle, fetchRelatives=False)["nodes"][0]
        return " ".join(node["name"]["value"].split())

    def save(self, name):
        self.wait(0.6)
        lines = (json.dumps(event, separators=(",", ":")) for event in self.events)
        (HERE / name).write_text("[\n" + ",\n".join(lines) + "\n]\n")
        self.events = []


def click_every_control(tab, site):
    tab.open(site + "names.html")
    tab.evaluate("build()")
    names = []
    for index in range(tab.evaluate("controls().length")):
        names.append(tab.accessible_name(f"controls()[{index}]"))
        tab.click(f"controls()[{index}]")
    (HERE / "names.txt").write_text("\n".join(names) + "\n")


def make_journey(tab, site):
    tab.open(site + "journey.html?token=sesame")
    tab.type("te")  # into the field with autofocus
    tab.click("newsLabel")
    tab.press("Tab", 9)
    tab.press("ArrowDown", 40)  # the <select>
    tab.click("note")
    tab.type("hi")
    tab.click("trip.shadowRoot.firstChild")
    tab.type("A")
    tab.press("Tab", 9)
    tab.type("B")
    tab.click("reveal")
    tab.evaluate("rr.takeFullSnapshot(true)")
    tab.wait(0.5)
    tab.click("f1")
    tab.type("hunter2")
    tab.click("f2")
    tab.type("4821")
    tab.click("fill")
    tab.click("upload")
    tab.tap("like")
    tab.evaluate("scrollTo(0, 100)")
    tab.wait(0.4)
    tab.click_at(630, 320)  # the button in the frame
    tab.evaluate("rr.takeFullSnapshot(true)")
    tab.evaluate("scrollTo(0, 0)")
    tab.wait(0.4)
    tab.call("Page.reload")
    tab.await_page()
    tab.click("like")
    tab.press("Enter", 13, "\r")


def main(name, recorder):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=HERE))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = subprocess.Popen(
            ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
             "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server",
             "--remote-debugging-port=0", f"--user-data-dir={profile}", "about:blank"], stderr=subprocess.DEVNULL)
        try:
            port_file = pathlib.Path(profile, "DevToolsActivePort")
            while not port_file.exists():
                time.sleep(0.2)
            time.sleep(2)
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            targets = json.load(opener.open(f"http://127.0.0.1:{port_file.read_text().split()[0]}/json"))
            page = next(target for target in targets if target["type"] == "page")
            tab = Tab(page["webSocketDebuggerUrl"], pathlib.Path(recorder).read_text())
            for scenario, title in (click_every_control, "names"), (make_journey, "journey"):
                scenario(tab, f"http://127.0.0.1:{server.server_port}/")
                tab.save(f"{name}-{title}.json")
        finally:
            browser.terminate()
            browser.wait()


main(*sys.argv[1:])
