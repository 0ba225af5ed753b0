"""Prints each new verdict of a prachprint server.

    PRACHPRINT_TOKEN=... python3 follow.py https://host:8080/

For a server's own certificate, set SSL_CERT_FILE to a copy of its certificate.pem.
"""

import json
import os
import sys
import urllib.request
from typing import Any


def get(url: str) -> list[dict[str, Any]]:
    request = urllib.request.Request(url)
    if token := os.environ.get("PRACHPRINT_TOKEN"):
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    with urllib.request.urlopen(request, timeout=60) as response:
        bursts: list[dict[str, Any]] = json.load(response)
    return bursts


def follow(server: str) -> None:
    after = max((burst["id"] for burst in get(f"{server}/api/history?limit=1")), default=0)
    while True:
        # The server holds the request until it has a burst, so none is missed or repeated.
        for burst in get(f"{server}/api/bursts?after={after}&wait=true"):
            after = burst["id"]
            verdict = f"{burst['verdict']}, closest {burst['closest']}"
            note = " (simulated)" if burst["simulated"] else ""
            print(f"{after} preamble {burst['preamble']}: {verdict}{note}", flush=True)


if __name__ == "__main__":
    follow(sys.argv[1].rstrip("/") if len(sys.argv) > 1 else "http://127.0.0.1:8080")
