import os
from argparse import ArgumentParser

from clinic.management import base
from deploy import processes


class ListeningCommand(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="The address to listen on.")

    def claim_address(self, host: str, port: int) -> str:
        """Returns the public address, which the processes started from here inherit."""
        processes.check_port(host, port)
        os.environ["CEPHALOG_URL"] = os.environ.get("CEPHALOG_URL") or f"http://127.0.0.1:{port}"
        return os.environ["CEPHALOG_URL"]
