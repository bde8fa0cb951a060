"""Headless Chromium and Firefox behind one small interface, with real key and mouse events.

Debian has no geckodriver, so Firefox is driven through its own Marionette, which takes WebDriver's
commands as JSON on a local socket.
"""

import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

import pytest

from tests.harness import Json

LEFT, UP, RIGHT, DOWN = "\ue012", "\ue013", "\ue014", "\ue015"
ENTER, ESCAPE, SHIFT, HOME, END = "\ue007", "\ue00c", "\ue008", "\ue011", "\ue010"
HEIGHT = 768

_PRELUDE = """
const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
"""


class Browser:
    def call(self, command: str, parameters: Json) -> Any:
        raise NotImplementedError

    def set_screen(self, width: int, dark: bool) -> None:
        raise NotImplementedError

    def errors(self) -> list[str]:
        """Those of scripts and of the security policy, since the last call."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def open(self, path: Path, width: int = 1280, dark: bool = False) -> None:
        self.set_screen(width, dark)
        self.call("Navigate", {"url": path.as_uri()})
        assert self.run("await drawn(); return innerWidth") == width

    def run(self, script: str, *arguments: Any) -> Any:
        """The script has `args`, `all`, `one` and `drawn`, and may await."""
        whole = f"{_PRELUDE} return (async (...args) => {{ {script} }})(...arguments)"
        return self.call("ExecuteScript", {"script": whole, "args": arguments})

    def texts(self, selector: str) -> list[str]:
        return list(self.run("return all(args[0]).map((x) => x.textContent)", selector))

    def box(self, selector: str) -> Json:
        return dict(self.run("return one(args[0]).getBoundingClientRect().toJSON()", selector))

    def scroll_to(self, selector: str) -> None:
        self.run("one(args[0]).scrollIntoView({block: 'center'}); await drawn()", selector)

    def _act(self, kind: str, actions: list[Json]) -> None:
        self.call("PerformActions", {"actions": [{"type": kind, "id": kind, "actions": actions}]})
        self.run("await drawn()")

    def press(self, *words: str) -> None:
        """A word that begins with SHIFT is typed with it held."""
        actions = []
        for word in words:
            held = [SHIFT] * word.startswith(SHIFT)
            actions += [{"type": "keyDown", "value": key} for key in held]
            for key in word[len(held) :]:
                actions += [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
            actions += [{"type": "keyUp", "value": key} for key in held]
        self._act("key", actions)

    def drag(self, *points: tuple[float, float]) -> None:
        """With one point, it clicks."""
        first, *rest = (
            {"type": "pointerMove", "x": int(x), "y": int(y), "duration": 0} for x, y in points
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", [first, down, *rest, up])

    def click(self, selector: str) -> None:
        """Scrolls to it only if it cannot be seen."""
        script = """const target = one(args[0]);
            const middle = () => {
                const box = target.getClientRects()[0];
                return [box.x + box.width / 2, box.y + box.height / 2];
            };
            if (!target.contains(document.elementFromPoint(...middle()))) {
                target.scrollIntoView({block: "center", inline: "end"});
                await drawn();
            }
            return middle();"""
        self.drag(self.run(script, selector))


class Chromium(Browser):
    _COMMANDS = {
        "Navigate": "get",
        "ExecuteScript": "w3cExecuteScript",
        "PerformActions": "actions",
    }

    def __init__(self, folder: Path) -> None:
        webdriver = pytest.importorskip("selenium.webdriver")
        if not shutil.which("chromedriver"):
            pytest.skip("needs chromedriver")
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium") or ""
        flags = """headless disable-gpu disable-quic no-first-run disable-background-networking
            disable-component-update disable-sync""".split()
        flags += [f"user-data-dir={folder}", "host-resolver-rules=MAP * ~NOTFOUND"]
        for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(f"--{flag}")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(service=service, options=options)

    def call(self, command: str, parameters: Json) -> Any:
        return self.driver.execute(self._COMMANDS[command], parameters)["value"]

    def set_screen(self, width: int, dark: bool) -> None:
        size = {"width": width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})

    def errors(self) -> list[str]:
        log = self.driver.get_log("browser")
        return [entry["message"] for entry in log if entry["level"] == "SEVERE"]

    def close(self) -> None:
        self.driver.quit()


class Firefox(Browser):
    _PREFERENCES = {
        "marionette.port": 0,  # any free one, which it writes into the profile
        "network.dns.disabled": True,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "dom.ipc.processPrelaunch.enabled": False,
        "general.smoothScroll": False,
        "privacy.reduceTimerPrecision": False,
    }

    def __init__(self, folder: Path) -> None:
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        if not program:
            pytest.skip("needs firefox")
        lines = (f'user_pref("{k}", {json.dumps(v)});\n' for k, v in self._PREFERENCES.items())
        (folder / "user.js").write_text("".join(lines))
        self.process = subprocess.Popen(
            [program, "--headless", "--marionette", "--no-remote", "--profile", folder],
            # The colour scheme and the console are reached from the browser's own window.
            env={**os.environ, "HOME": str(folder), "MOZ_REMOTE_ALLOW_SYSTEM_ACCESS": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.screen = (0, False)
        try:
            self._connect(folder / "MarionetteActivePort")
        except BaseException:
            self.close()
            raise

    def _connect(self, port: Path) -> None:
        deadline = time.monotonic() + 300
        while not (port.exists() and port.read_text()):
            assert self.process.poll() is None and time.monotonic() < deadline, "no Firefox"
            time.sleep(0.05)
        address = ("127.0.0.1", int(port.read_text()))
        self.stream = socket.create_connection(address, timeout=300).makefile("rwb")
        self._receive()
        self.call("NewSession", {})

    def _receive(self) -> Any:
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def call(self, command: str, parameters: Json) -> Any:
        name = command if ":" in command else f"WebDriver:{command}"
        message = json.dumps([0, 0, name, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert not error, error["message"]
        return result and result.get("value")

    def _in_own_window(self, script: str, *arguments: Any) -> Any:
        self.call("Marionette:SetContext", {"value": "chrome"})
        result = self.call("ExecuteScript", {"script": script, "args": arguments})
        self.call("Marionette:SetContext", {"value": "content"})
        return result

    def set_screen(self, width: int, dark: bool) -> None:
        if self.screen == (width, dark):
            return
        self.screen = (width, dark)
        script = """const [width, height, dark] = arguments;
            Services.prefs.setIntPref("layout.css.prefers-color-scheme.content-override", +!dark);
            const page = gBrowser.selectedBrowser.getBoundingClientRect();
            return [width + outerWidth - page.width, height + outerHeight - page.height];"""
        outer = self._in_own_window(script, width, HEIGHT, dark)
        self.call("SetWindowRect", {"width": round(outer[0]), "height": round(outer[1])})

    def errors(self) -> list[str]:
        script = """const messages = Services.console.getMessageArray();
            Services.console.reset();
            return messages
                .filter((one) => one instanceof Ci.nsIScriptError && !(one.flags & one.warningFlag))
                .filter((one) => one.sourceName.startsWith("file:"))
                .map((one) => one.message);"""
        return list(self._in_own_window(script))

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
