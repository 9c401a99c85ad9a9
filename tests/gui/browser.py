"""Drives a headless Chromium through its DevTools pipe, with the real mouse and keys."""

import base64
import json
import os
import select
import shutil
import subprocess
import time

PROGRAM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
DESKTOP, PHONE = (1280, 720), (390, 844)
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --remote-debugging-pipe"
)
_PATIENCE = 120  # seconds
_KEYS = {"PageUp": 33, "PageDown": 34, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}
_KEYS |= {"Tab": 9, "Enter": 13, " ": 32}


class Browser:
    def __init__(self, profile):
        flags = [*_FLAGS.split(), f"--user-data-dir={profile}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")
        # Chromium reads its commands from descriptor 3, and answers on 4.
        piped = 'exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        self._process = subprocess.Popen(
            ["sh", "-c", piped, PROGRAM, *flags, "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self._unread, self._number, self._session, self.events = b"", 0, {}, []
        target = self.ask("Target.createTarget", url="about:blank")
        self._session = self.ask("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.ask(f"{domain}.enable")

    def close(self):
        self._process.stdin.close()  # Chromium ends with its pipe.
        try:
            self._process.wait(30)
        finally:
            self._process.kill()
            self._process.stdout.close()

    def ask(self, method, **params):
        self._number += 1
        message = {"id": self._number, "method": method, "params": params} | self._session
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        while (reply := self._read()).get("id") != self._number:
            self.events.append(reply)
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, path, size=DESKTOP, fragment="", scripts=True):
        self.ask("Page.navigate", url="about:blank")
        self.wait("location.href === 'about:blank'")
        self.events = []
        self.ask(
            "Emulation.setDeviceMetricsOverride",
            width=size[0], height=size[1], deviceScaleFactor=1, mobile=size == PHONE,
        )  # fmt: skip
        self.ask("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.ask("Page.navigate", url=path.as_uri() + fragment)
        self.wait("location.protocol === 'file:' && document.readyState === 'complete'")
        return self.wait("document.querySelector('.current')") if scripts else self

    @property
    def requests(self):
        sent = (x for x in self.events if x.get("method") == "Network.requestWillBeSent")
        addresses = (each["params"]["request"]["url"] for each in sent)
        return {each for each in addresses if not each.startswith("data:")}

    @property
    def complaints(self):
        kinds = "Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening"
        return [each["params"] for each in self.events if each.get("method") in kinds]

    def value(self, expression):
        reply = self.ask(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def wait(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not self.value(f"Boolean({condition})"):
            assert time.monotonic() < deadline, f"never true: {condition}; {self.complaints}"
            time.sleep(0.02)
        return self

    def seen(self, selector, what="textContent"):
        """Give something of each matching element that is visible."""
        return self.value(
            f"[...document.querySelectorAll({json.dumps(selector)})]"
            f".filter(x => x.checkVisibility({{visibilityProperty: true}})).map(x => x.{what})"
        )

    def places(self, selector):
        return self.seen(selector, "getBoundingClientRect().toJSON()")

    def press(self, key, times=1):
        text = {"text": "\r"} if key == "Enter" else {}
        for kind in ("keyDown", "keyUp") * times:
            self.ask(
                "Input.dispatchKeyEvent",
                type=kind,
                key=key,
                windowsVirtualKeyCode=_KEYS[key],
                **text,
            )
        return self

    def hover(self, x, y):
        self.ask("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        return self

    def click(self, selector, across=0.5):
        place = self.places(selector)[0]
        return self.tap(place["x"] + across * place["width"], place["y"] + place["height"] / 2)

    def tap(self, x, y):
        for kind in ("mousePressed", "mouseReleased"):
            self.ask("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        return self

    def screenshot(self):
        return base64.b64decode(self.ask("Page.captureScreenshot")["data"])

    def pdf(self):
        return base64.b64decode(self.ask("Page.printToPDF", preferCSSPageSize=True)["data"])

    def _read(self):
        pipe = self._process.stdout
        while b"\0" not in self._unread:
            assert select.select([pipe], [], [], _PATIENCE)[0], "Chromium does not answer"
            more = pipe.read(1 << 20)
            assert more, "Chromium has ended"
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)
