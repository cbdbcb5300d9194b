"""Fill the dynamic fields of pyproject.toml from settings.ini."""

from configparser import ConfigParser

from setuptools import setup

# No default section, so that the keys of [DEFAULT] don't leak into [extras].
settings = ConfigParser(default_section="")
settings.read("settings.ini", encoding="utf-8")
project = settings["DEFAULT"]

setup(
    version=project["version"],
    python_requires=f">={project['min_python']}",
    install_requires=project["requirements"].split(),
    extras_require={name: packages.split() for name, packages in settings["extras"].items()},
)
