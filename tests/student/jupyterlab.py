"""Work in a real JupyterLab through Chromium, as a student does."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

NOTEBOOK = "jupyterapp.shell.currentWidget"
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
    "docmanager-extension/plugin": {"autosave": False},
}


@contextlib.contextmanager
def serving(root, home):
    """Start JupyterLab on loopback in `root`, and yield a function that opens a notebook."""
    for name, values in SETTINGS.items():
        path = home / f"config/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    environment = {
        **{name: value for name, value in os.environ.items() if name != "MPLBACKEND"},
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTER_TOKEN": (token := secrets.token_hex()),
        "IPYTHONDIR": str(home / "ipython"),
    }
    options = [
        *("--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1", "--port=0"),
        *("--LabApp.extension_manager=readonly", "--LabApp.news_url=None"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with (home / "log.txt").open("w") as log:
        command = [sys.executable, "-m", "jupyterlab", *options]
        server = subprocess.Popen(command, cwd=root, env=environment, stdout=log, stderr=log)
    try:
        about = home / f"runtime/jpserver-{server.pid}.json"
        while not (about.exists() and about.read_text().endswith("}")):
            assert server.poll() is None, (home / "log.txt").read_text()
            time.sleep(0.2)
        address = json.loads(about.read_text())["url"]
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

            def new_page():
                page = browser.new_page(viewport={"width": 1200, "height": 800})
                page.set_default_timeout(90_000)
                page.goto(f"{address}lab/workspaces/{secrets.token_hex(4)}?token={token}")
                page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
                return page

            first = new_page()
            yield lambda path, new_window=False: Tab(new_page() if new_window else first, path)
    finally:
        server.terminate()
        server.wait()


class Tab:
    """One open notebook. A cell is named by any text that it holds."""

    def __init__(self, page, path):
        self.page = page
        self.command("docmanager:open", path=path, factory="Notebook")
        page.wait_for_function(f"{NOTEBOOK}?.context?.path === {json.dumps(path)}")
        self.wait()

    def command(self, name, **arguments):
        self.page.evaluate("([n, a]) => { jupyterapp.commands.execute(n, a) }", [name, arguments])

    def wait(self):
        busy = f"{NOTEBOOK}.content.widgets.some(c => c.model.executionState === 'running')"
        idle = f"{NOTEBOOK}.sessionContext.session?.kernel?.status === 'idle' && !{busy}"
        self.page.wait_for_timeout(300)
        self.page.wait_for_function(idle)
        self.page.wait_for_timeout(300)

    def cell(self, text):
        find = f"""text => {{
            const notebook = {NOTEBOOK}.content;
            const has = cell => cell.model.sharedModel.getSource().includes(text);
            notebook.deselectAll();
            notebook.activeCellIndex = notebook.widgets.findLastIndex(has);
            return notebook.widgets.findLast(has).node;
        }}"""
        return self.page.evaluate_handle(find, text).as_element()

    def write(self, text, source):
        self.cell(text)
        change = f"source => {NOTEBOOK}.content.activeCell.model.sharedModel.setSource(source)"
        self.page.evaluate(change, source)

    def start(self, text):
        self.cell(text)
        self.command("notebook:run-cell")

    def run(self, text):
        self.start(text)
        self.wait()
        return self.output(text)

    def output(self, text):
        return self.cell(text).query_selector(".jp-OutputArea").inner_text()

    def menu(self, heading, item):
        self.page.locator(".lm-MenuBar-itemLabel").get_by_text(heading, exact=True).click()
        self.page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()

    def run_all(self):
        self.menu("Run", "Run All Cells")
        self.wait()

    def save_as(self, path):
        """Save a notebook that has unsaved changes under a new name."""
        self.menu("File", "Save Notebook As…")
        self.page.locator(".jp-Dialog input").fill(path)
        self.page.locator(".jp-Dialog .jp-mod-accept").click()
        self.page.locator(".jp-Dialog").get_by_text("Discard").click()  # the old file's changes
        self.page.locator(".jp-Dialog").wait_for(state="detached")
        self.page.locator("#jp-main-dock-panel .jp-Notebook:visible .jp-Cell").first.click()
        self.page.wait_for_function(f"{NOTEBOOK}?.context?.path === {json.dumps(path)}")
        self.wait()

    def interrupt(self):
        self.menu("Kernel", "Interrupt Kernel")
        self.wait()

    def restart(self):
        self.menu("Kernel", "Restart Kernel…")
        self.page.locator(".jp-Dialog .jp-mod-accept").click()
        self.page.wait_for_timeout(2000)
        self.wait()

    def colour(self, text):
        """The colour of the bar beside a cell's output."""
        box = self.cell(text).query_selector(".tex2jax_ignore")
        return box.evaluate("box => box.getAttribute('style').match(/#\\w+/)[0]")

    def has_link(self, text):
        return bool(self.cell(text).query_selector(".jp-OutputArea a[download]"))

    def dismiss_dialogs(self):
        while self.page.locator(".jp-Dialog").count():
            self.page.keyboard.press("Escape")
            self.page.wait_for_timeout(300)

    def photograph(self, text, path):
        self.cell(text).evaluate("node => node.scrollIntoView({block: 'end'})")
        self.page.wait_for_timeout(500)
        self.page.screenshot(path=path)
