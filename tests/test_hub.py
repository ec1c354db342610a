import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

REVISION = "a" * 40
SCRIPT = f"""from exempla.features.hub import hub_file
print(hub_file("maker/model", "weights", "{REVISION}").read_text())"""


@pytest.mark.parametrize("wanted", [None, "Bearer own"], ids=["public", "mirror"])
def test_a_token_is_sent_only_if_it_is_asked_for_and_no_telemetry(tmp_path, wanted):
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, self.headers["User-Agent"]))
            self.send_response(200 if self.headers["Authorization"] == wanted else 401)
            for header in {"ETag": '"1"', "X-Repo-Commit": REVISION, "Content-Length": 2}.items():
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"ok")

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        variables = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_TOKEN": "own",
        }
        printed = subprocess.check_output(
            [sys.executable, "-c", SCRIPT], env=os.environ | variables
        )
        server.shutdown()
    assert printed.split() == [b"ok"]
    assert {path for path, _ in requests} == {f"/maker/model/resolve/{REVISION}/weights"}
    assert all(agent.count(";") == 2 for _, agent in requests)  # The client and Python, no more.
