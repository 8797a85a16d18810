"""Drives headless Chromium through its DevTools pipe."""

import base64
import fcntl
import json
import os
import select
import subprocess
import time

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *["--no-sandbox"] * (os.geteuid() == 0),
]
PATIENCE = 30  # seconds


class Browser:
    """One tab. `requests` and `complaints` hold what the page fetched, and its errors, since `open`."""

    def __init__(self, program, profile):
        theirs_in, self._out = os.pipe()
        self._in, theirs_out = os.pipe()

        def as_descriptors_3_and_4():
            copies = [fcntl.fcntl(each, fcntl.F_DUPFD, 5) for each in (theirs_in, theirs_out)]
            for number, copy in enumerate(copies, 3):
                os.dup2(copy, number)

        self._process = subprocess.Popen(
            [program, *FLAGS, f"--user-data-dir={profile}"],
            preexec_fn=as_descriptors_3_and_4,
            close_fds=False,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(theirs_in)
        os.close(theirs_out)
        self._buffer, self._serial, self._session, self._events = b"", 0, {}, []
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1440, 900)

    def close(self):
        self._session = {}
        self.call("Browser.close")
        self._process.wait(PATIENCE)
        os.close(self._in)
        os.close(self._out)

    def call(self, method, **params):
        self._serial += 1
        request = {"id": self._serial, "method": method, "params": params, **self._session}
        os.write(self._out, json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != self._serial:
            pass
        assert "result" in message, message
        return message["result"]

    def _receive(self):
        while b"\0" not in self._buffer:
            assert select.select([self._in], [], [], PATIENCE)[0], "Chromium does not answer"
            chunk = os.read(self._in, 1 << 20)
            assert chunk, "Chromium has ended"
            self._buffer += chunk
        text, self._buffer = self._buffer.split(b"\0", 1)
        self._events.append(json.loads(text))
        return self._events[-1]

    def _seen(self, method):
        return [each["params"] for each in self._events if each.get("method") == method]

    @property
    def requests(self):
        return [each["request"]["url"] for each in self._seen("Network.requestWillBeSent")]

    @property
    def complaints(self):
        return self._seen("Log.entryAdded") + self._seen("Runtime.exceptionThrown")

    def open(self, path, tail=""):
        for url in ("about:blank", path.as_uri() + tail):
            self.loading(lambda url=url: self.call("Page.navigate", url=url))

    def loading(self, action):
        """Do something that leads to another page, and wait for that."""
        self._events.clear()
        action()
        while not self._seen("Page.loadEventFired"):
            self._receive()

    def back_to_page(self):
        """The page before may come out of the browser's cache, and then sends no event."""
        history = self.call("Page.getNavigationHistory")
        self.call(
            "Page.navigateToHistoryEntry", entryId=history["entries"][history["currentIndex"] - 1]["id"]
        )

    def resize(self, width, height, density=1):
        size = {"width": width, "height": height, "deviceScaleFactor": density}
        self.call("Emulation.setDeviceMetricsOverride", mobile=False, **size)

    def scheme(self, name):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": name}])

    def value(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def until(self, expression):
        deadline = time.monotonic() + PATIENCE
        while not self.value(f"Boolean({expression})"):
            assert time.monotonic() < deadline, f"never true: {expression}"
            time.sleep(0.02)

    def texts(self, selector):
        """Of the elements that are not hidden."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(f"{found}.filter(e => e.checkVisibility()).map(e => e.textContent.trim())")

    def click(self, selector):
        """With the mouse, in the middle of the element, which is first scrolled to if something covers it."""
        aim = """element => {
            const middle = () => {
                const box = element.getClientRects()[0];
                return {x: box.x + box.width / 2, y: box.y + box.height / 2};
            };
            const isHit = () => element.contains(document.elementFromPoint(middle().x, middle().y));
            if (!isHit()) element.scrollIntoView({block: "center"});
            return isHit() && middle();
        }"""
        self.settle()
        self.until(call := f"({aim})(document.querySelector({json.dumps(selector)}))")
        self.settle()
        point = self.value(call)
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)

    def select(self, selector, value):
        menu = f"document.querySelector({json.dumps(selector)})"
        self.value(f"{menu}.value = {json.dumps(value)}")
        self.value(f"{menu}.dispatchEvent(new Event('input', {{bubbles: true}}))")

    def in_view(self, selector):
        """Whether the start of the element can be seen, and is not under a bar."""
        self.settle()
        return self.value(f"""(element => {{
            const box = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + 4));
        }})(document.querySelector({json.dumps(selector)}))""")

    def settle(self):
        self.value("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def press(self, *keys):
        for key in keys:
            typed = {"text": key} if len(key) == 1 else {"text": "\r"} if key == "Enter" else {}
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, **typed)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def screenshot(self, **options):
        self.settle()
        return base64.b64decode(self.call("Page.captureScreenshot", **options)["data"])
