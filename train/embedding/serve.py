"""Serves a sentence encoder on loopback as an OpenAI-compatible embeddings endpoint.

It is for measuring, not for production: one request at a time, and no key.
"""

import argparse
import json
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer

from .teacher import Teacher


def handler(name: str, teacher: Teacher) -> type[BaseHTTPRequestHandler]:
    """Return a handler of POST /v1/embeddings for one model."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            try:
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                model, texts = request["model"], request["input"]
            except (KeyError, TypeError, ValueError):
                self.send_error(HTTPStatus.BAD_REQUEST, "send JSON with model and input")
                return
            if self.path != "/v1/embeddings" or model != name:
                self.send_error(HTTPStatus.NOT_FOUND, f"only {name} at /v1/embeddings")
                return
            vectors = teacher.encode([texts] if isinstance(texts, str) else texts, max_tokens=256)
            data = [
                {"object": "embedding", "index": i, "embedding": vector}
                for i, vector in enumerate(vectors.tolist())
            ]
            body = json.dumps({"object": "list", "model": name, "data": data}).encode()
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    return Handler


def main() -> None:
    """Serve until interrupted."""
    parser = argparse.ArgumentParser(prog="python -m train.embedding.serve", description=__doc__)
    parser.add_argument("model", help="a mean-pooled model's name on Hugging Face, or its folder")
    parser.add_argument("--port", type=int, default=8089)
    parser.add_argument("--bfloat16", action="store_true", help="faster on recent processors")
    args = parser.parse_args()

    teacher = Teacher(args.model, bfloat16=args.bfloat16)
    with HTTPServer(("127.0.0.1", args.port), handler(args.model, teacher)) as server:
        print(f"Serving {args.model} at http://127.0.0.1:{server.server_port}/v1", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
