"""Five learners at once on a real JupyterHub, on loopback, and the memory that each needs.

It follows the recipe in docs/setup.md, on Linux. Run it in an environment that has memsim (not
editable) and jupyterhub, with configurable-http-proxy on the PATH: python benchmarks/hub.py
The lessons are dealt out among the learners, who run them and leave them open.
"""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import requests
import websocket
from jupyter_client.session import Session

from memsim.commands.lessons import lesson_files
from memsim.support.paths import cache_folder

LEARNERS = 5
TOKEN = secrets.token_hex(16)
SIGNED = {"Authorization": f"token {TOKEN}"}
# What a real hub has already: addresses, accounts and home folders.
HUB = """
import os
from jupyterhub.spawner import SimpleLocalProcessSpawner

class Spawner(SimpleLocalProcessSpawner):
    def make_preexec_fn(self, name):
        def become_the_learner():
            os.mkdir(self.home_dir)
            os.chdir(self.home_dir)
            if os.geteuid() == 0:  # root could write to the shared cache
                os.chown(self.home_dir, 60000 + int(name[-1]), -1)
                os.setuid(60000 + int(name[-1]))
        return become_the_learner

c.JupyterHub.spawner_class = Spawner
c.JupyterHub.authenticator_class = "null"
c.SimpleLocalProcessSpawner.home_dir_template = "{folder}/homes/{{username}}"
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.services = [dict(name="teacher", api_token="{token}")]
scopes = ["admin:users", "admin:servers", "access:servers"]
c.JupyterHub.load_roles = [dict(name="teacher", services=["teacher"], scopes=scopes)]
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def call(method, url, **options):
    response = requests.request(method, url, headers=SIGNED, timeout=300, **options)
    response.raise_for_status()
    return response.json() if response.content else None


def wait_for(ready):
    for _ in range(600):
        with suppress(requests.RequestException):
            if found := ready():
                return found
        time.sleep(1)
    raise TimeoutError("the hub did not get ready")


@contextmanager
def hub():
    setup = (Path(__file__).resolve().parents[1] / "docs" / "setup.md").read_text(encoding="utf-8")
    recipe = re.search(r"```python\n(c\.Spawner.*?)```", setup, re.DOTALL)[1]
    ports = [free_port() for _ in range(3)]
    with tempfile.TemporaryDirectory() as name:
        folder, cache = Path(name), f"{name}/cache"
        folder.chmod(0o755)
        (folder / "homes").mkdir()
        fetch = [sys.executable, "-m", "memsim", "fetch", "--from", cache_folder()]
        subprocess.run(fetch, env=os.environ | {"MEMSIM_CACHE": cache, "TIKTOKEN_CACHE_DIR": ""})
        subprocess.run(["chmod", "-R", "a+rX,go-w", cache], check=True)
        config = HUB.format(folder=folder, ports=ports, token=TOKEN)
        config += recipe.replace("/srv/memsim-cache", cache)
        (folder / "jupyterhub_config.py").write_text(config, encoding="utf-8")
        process = subprocess.Popen([sys.executable, "-m", "jupyterhub"], cwd=folder)
        try:
            url = f"http://127.0.0.1:{ports[0]}"
            wait_for(lambda: call("GET", f"{url}/hub/api"))
            yield url
        finally:
            process.terminate()
            process.wait()


def run_lesson(server, name):
    """Run the learner's own copy of a lesson through the hub, and return its kernel's id."""
    path = f"memsim-lessons/{name}"
    cells = call("GET", f"{server}/api/contents/{path}")["content"]["cells"]
    session = {"path": path, "type": "notebook", "kernel": {"name": "python3"}}
    kernel = call("POST", f"{server}/api/sessions", json=session)["kernel"]["id"]
    address = f"ws{server.removeprefix('http')}/api/kernels/{kernel}/channels"
    with closing(websocket.create_connection(address, 900, header=SIGNED)) as channel:
        for code in (cell["source"] for cell in cells if cell["cell_type"] == "code"):
            request = Session().msg("execute_request", {"code": code, "silent": False})
            channel.send(json.dumps(request | {"channel": "shell"}, default=str))
            while True:
                frame = channel.recv()  # a widget's picture comes as bytes
                reply = json.loads(frame) if isinstance(frame, str) else {}
                if reply.get("header", {}).get("msg_type") == "execute_reply":
                    break
            assert reply["content"]["status"] == "ok", (name, reply["content"].get("evalue"))
    return kernel


def learn(url, number):
    """Start one learner's server, and return its process and the lesson in each kernel."""
    user = f"{url}/hub/api/users/learner{number}"
    call("POST", user)
    call("POST", f"{user}/server")
    wait_for(lambda: call("GET", user)["servers"][""]["ready"])
    names = [lesson.name for lesson in lesson_files()[number::LEARNERS]]
    kernels = {run_lesson(f"{url}/user/learner{number}", name): name for name in names}
    return psutil.Process(call("GET", user)["servers"][""]["state"]["pid"]), kernels


def report(number, server, kernels):
    """PSS divides shared pages among the processes that share them, so its figures add up."""
    rows = {"server": server.memory_full_info()}
    for child in server.children():
        for kernel, name in kernels.items():
            if kernel in " ".join(child.cmdline()):
                rows[name] = child.memory_full_info()
    for name, size in rows.items():
        print(f"learner {number}  {name:22} PSS {size.pss / 1e6:4.0f}  RSS {size.rss / 1e6:4.0f}")
    print(f"learner {number}  in all, PSS {sum(size.pss for size in rows.values()) / 1e6:.0f} MB")


if __name__ == "__main__":
    with hub() as url, ThreadPoolExecutor(LEARNERS) as pool:
        learners = list(pool.map(learn, [url] * LEARNERS, range(LEARNERS)))
        for number, learner in enumerate(learners):
            report(number, *learner)
