"""An OpenAI-compatible server on loopback that says what a test tells it to."""

import json
import math
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(*tokens, finish="stop", prompt_tokens=50):
    """A token is its text, or a dict of the likeliest texts and their probabilities."""
    steps = [step if isinstance(step, dict) else {step: 0.5} for step in tokens]
    tops = [[{"token": t, "logprob": math.log(p)} for t, p in step.items()] for step in steps]
    choice = {
        "message": {"content": "".join(top[0]["token"] for top in tops)},
        "finish_reason": finish,
        "logprobs": {"content": [top[0] | {"top_logprobs": top} for top in tops]},
    }
    return {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens}}


def text_of(body):
    return "".join(part.get("text", "<picture>") for part in body["messages"][0]["content"])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.headers.append(self.headers)
        self.reply({"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.headers.append(self.headers)
        self.server.bodies.append(body)
        script = self.server.script
        step = script.pop(0) if len(script) > 1 else script[0]
        if step != "hang up":
            self.reply(step(body) if callable(step) else step)

    def reply(self, step):
        status, content, headers = step if isinstance(step, tuple) else (200, step, {})
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@contextmanager
def scripted():
    """Replies follow `script`, whose last step repeats."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.models, server.script = ["tiny"], [completion("Hello")]
        server.headers, server.bodies = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
