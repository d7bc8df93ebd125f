"""The deployment files, read as their own tools would read them."""

import shlex
from configparser import ConfigParser

import yaml

from tests.servers import ROOT

DOCKER, SYSTEMD = ROOT / "deploy" / "docker", ROOT / "deploy" / "systemd"
SERVICES = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]


def unit(name):
    parser = ConfigParser(interpolation=None)
    parser.read_string((SYSTEMD / name).read_text())
    return parser


def compose_commands():
    """Cephalog's arguments, by service."""
    return {name: service["command"] for name, service in SERVICES.items() if "build" in service}


def systemd_commands():
    commands = {}
    for wanted in [*unit("cephalog.target")["Unit"]["Wants"].split(), "cephalog-migrate.service"]:
        stem, at, instance = wanted.removesuffix(".service").partition("@")
        line = unit(f"{stem}{at}.service")["Service"]["ExecStart"].replace("%i", instance)
        commands[instance or stem.removeprefix("cephalog-")] = shlex.split(line)[1:]
    return commands
