import os
from argparse import ArgumentParser

from clinic.management import base
from deploy import environment, processes


class ListeningCommand(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="The address to listen on.")

    def claim_address(self, host: str, port: int) -> str:
        """Returns the public address, which the processes started from here inherit."""
        processes.check_port(host, port)
        os.environ["CEPHALOG_URL"] = os.environ.get("CEPHALOG_URL") or f"http://127.0.0.1:{port}"
        if host not in environment.LOOPBACK and os.environ["CEPHALOG_URL"].startswith("http:"):
            self.stderr.write(
                f"Listening on {host} without HTTPS, which is unsafe for real patients. "
                "Set CEPHALOG_URL to the https:// address of a TLS proxy in front."
            )
        return os.environ["CEPHALOG_URL"]
